"""Many short texts, such as labels or glosses, searched for many phrases at once, whatever their case and number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.match.inflection import listed_base, singulars
from senselib.maths.vectors import offsets_of
from senselib.text import english
from senselib.text.tokens import cut, fold

MOST_WORDS = 4  # of a phrase
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(1 << 18)
def stem(word: str, language: str) -> str:
    """One form for a folded noun and its plural."""
    if language != "en":
        return listed_base(word, language)
    return word if word in english.GRAMMAR_WORDS else next(iter(singulars(word)), word)


@dataclass(frozen=True)
class Wordings:
    """A phrase's key is a hash of its stems."""

    stems: np.ndarray  # the distinct ones
    word: np.ndarray  # for each token, an index into `stems`
    offsets: np.ndarray  # text i has the tokens offsets[i]:offsets[i + 1]

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Wordings":
        found = cut("\n".join(texts))
        numbers, stems = pd.factorize(np.array([stem(fold(token), language) for token in found.written], object))
        offsets = np.searchsorted(found.start, offsets_of([len(text) + 1 for text in texts]))
        return cls(stems, numbers[found.token], offsets)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def _hashes(self) -> np.ndarray:
        return pd.util.hash_array(self.stems)[self.word]

    def keys(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """The key of each text's words[start:stop]. `stop` is not negative."""
        first = self.offsets[:-1] + (start if start >= 0 else np.maximum(self.lengths + start, 0))
        ends = self.offsets[1:] if stop is None else np.minimum(self.offsets[1:], self.offsets[:-1] + stop)
        keys = np.zeros(len(first), np.uint64)
        for step in range((ends - first).max(initial=0)):
            going = first + step < ends
            keys[going] = keys[going] * _MULTIPLIER + self._hashes[first[going] + step]
        return keys

    def holding(self, keys: np.ndarray, opens: bool | None = None, closes: bool | None = None) -> sparse.csr_matrix:
        """(keys, texts): 1 where the text has the phrase. It may be asked to open the text or not, or to close it."""
        numbers, distinct = pd.factorize(keys)
        wanted, pairs = pd.Index(distinct), []
        for run, text, is_first, is_last in self._runs():
            number = wanted.get_indexer(run)
            fits = (number >= 0) & (opens is None or is_first == opens) & (closes is None or is_last == closes)
            pairs.append([number[fits], text[fits]])
        number, text = np.hstack(pairs)
        return ones(number, text, (len(distinct), len(self.lengths)))[numbers]

    def _runs(self) -> Iterator[tuple[np.ndarray, ...]]:
        text, first = np.repeat(np.arange(len(self.lengths)), self.lengths), np.arange(len(self.word))
        keys = np.zeros(len(first), np.uint64)
        for length in range(1, MOST_WORDS + 1):
            inside = first + length <= self.offsets[text + 1]
            text, first = text[inside], first[inside]
            keys = keys[inside] * _MULTIPLIER + self._hashes[first + length - 1]
            yield keys, text, first == self.offsets[text], first + length == self.offsets[text + 1]

    def stemmed(self) -> list[str]:
        return [" ".join(stems) for stems in np.split(self.stems[self.word], self.offsets[1:-1])]

    def bags(self) -> sparse.csr_matrix:
        """(texts, stems): 1 where the text has the word."""
        texts = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return ones(texts, self.word, (len(self.lengths), len(self.stems)))


def ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()
