"""The one analyzer that serves building and tagging: tokens, base forms, multiwords and sentences."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import simplemma

from senselib.text.tokens import PUNCTUATION, SENTENCE_ENDS, TOKEN, fold

MAX_SENTENCE_WORDS = 1_000  # a longer sentence is cut up, because gensim ignores words past its own limit
_CACHED_TOKENS = 500_000

# WordNet lists these as nouns ("a" the vitamin, "in" the inch), which running text hardly ever means.
_ENGLISH_FUNCTION_WORDS = """
    a about above after all also am an and any are as at be been before being both but by can could did do does each
    for from had has have he her here him his how i if in into is it its may me might more most must my no nor not of
    off on one only or our out over shall she should so some such than that the their them then there these they this
    those to too under up us very was we were what when where which while who whom why will with would you your
    's 're 've 'll 'd 'm
"""


class Analyzer:
    """Turns text into the words of a model.

    `lemmas` are the keys of the network's lemmas. With `lemmatise`, a form that is not itself a lemma becomes its base
    form; with `multiwords`, a run of tokens that spells a lemma becomes one word.
    """

    def __init__(
        self, language: str, lemmas: Iterable[str] = (), lemmatise: bool = True, multiwords: bool = True
    ) -> None:
        self.language = language
        self.lemmas = frozenset(lemmas)
        self.lemmatise = lemmatise
        self.multiwords = multiwords
        self.function_words = frozenset(_ENGLISH_FUNCTION_WORDS.split() if language == "en" else ())
        self.fold = lru_cache(_CACHED_TOKENS)(fold)
        self.base = lru_cache(_CACHED_TOKENS)(self._base)
        self.word = lru_cache(_CACHED_TOKENS)(self._word)

    def __reduce__(self) -> tuple:
        return Analyzer, (self.language, self.lemmas, self.lemmatise, self.multiwords)

    def _base(self, form: str) -> str:
        if self.language == "none" or not form.isalpha():
            return form
        base = fold(simplemma.lemmatize(form, lang=self.language))
        return base if base.isalpha() else form

    def _word(self, form: str) -> str:
        return self.base(form) if self.lemmatise and form not in self.lemmas else form

    def forms(self, text: str) -> list[str]:
        """The folded tokens of a text, punctuation included."""
        return list(map(self.fold, TOKEN.findall(text)))

    @cached_property
    def _longest(self) -> dict[tuple[str, str], int]:
        """The length of the longest multiword that opens with each pair of base forms."""
        longest: dict[tuple[str, str], int] = {}
        for lemma in self.lemmas:
            parts = lemma.split("_")
            if len(parts) > 1 and not self.function_words.issuperset(parts):
                opening = self.base(parts[0]), self.base(parts[1])
                longest[opening] = max(longest.get(opening, 0), len(parts))
        return longest

    def find_multiwords(self, forms: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """(start, end, lemma) of each multiword, leftmost and longest first. Its first or last token may inflect."""
        if not (longest := self._longest):
            return
        bases = list(map(self.base, forms))
        free = 0
        for start in [at for at, opening in enumerate(zip(bases, bases[1:], strict=False)) if opening in longest]:
            if start < free:
                continue
            for end in range(min(start + longest[bases[start], bases[start + 1]], len(forms)), start + 1, -1):
                first, *middle, last = forms[start:end]
                spellings = ((first, last), (first, bases[end - 1]), (bases[start], last))
                keys = ("_".join((head, *middle, tail)) for head, tail in spellings)
                if lemma := next((key for key in keys if key in self.lemmas), None):
                    yield start, end, lemma
                    free = end
                    break

    def sentences(self, text: str | Sequence[str]) -> Iterator[list[str]]:
        """The words of each sentence of a text, or of a ready-made list of tokens."""
        forms = self.forms(text if isinstance(text, str) else " ".join(filter(None, text)))
        words = list(map(self.word, forms))
        for start, end, lemma in self.find_multiwords(forms) if self.multiwords else ():
            words[start:end] = [lemma] + [","] * (end - start - 1)  # placeholders keep later positions right
        start = 0
        for end in [*(at for at, word in enumerate(words) if word in SENTENCE_ENDS), len(words)]:
            sentence = [word for word in words[start:end] if word not in PUNCTUATION]
            for cut in range(0, len(sentence), MAX_SENTENCE_WORDS):
                yield sentence[cut : cut + MAX_SENTENCE_WORDS]
            start = end
