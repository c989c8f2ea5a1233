"""The known word that a mistyped one stands for."""

from collections.abc import Mapping

from senselib.text.frequencies import frequencies_in

_LETTERS = range(5, 30)  # a shorter word is one slip from too many others
_REAL_WORD = 1e-6  # a word that is commoner in the general language was meant


class Typos:
    """Two words are a slip apart if they are alike once each has lost at most one letter."""

    def __init__(self, counts: Mapping[str, int], language: str) -> None:
        self._known, self._language = counts, language
        rising = (word for word in sorted(counts, key=counts.__getitem__) if _may_slip(word))
        self._commonest = {shorter: word for word in rising for shorter in _shortened(word)}

    def mended(self, word: str) -> str:
        if word in self._known or not _may_slip(word) or frequencies_in(self._language).get(word, 0) > _REAL_WORD:
            return word
        near = (known for known in map(self._commonest.get, _shortened(word)) if known and known[0] == word[0])
        return max(near, key=self._known.__getitem__, default=word)


def _may_slip(word: str) -> bool:
    return len(word) in _LETTERS and word.isalpha()


def _shortened(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]
