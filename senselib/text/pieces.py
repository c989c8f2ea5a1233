"""Names as bags of words, and words as their pieces: runs of letters, whatever their case and accents."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from senselib.maths.vectors import offsets_of
from senselib.text.tokens import cut, fold

_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")  # where one sign says as much as three
_LONGEST_WORD = 200


def word_bags(texts: Sequence[str], stem: Callable[[str], str]) -> tuple[list[str], sparse.csr_matrix]:
    """The distinct stems of the words, and (texts, words) with 1 where a text has the word."""
    found = cut("\n".join(texts))
    numbers, words = pd.factorize(
        np.array([_plain(stem(fold(word[:_LONGEST_WORD]))) for word in found.written], object)
    )
    offsets = np.searchsorted(found.start, offsets_of([len(text) + 1 for text in texts]))
    bags = sparse.csr_matrix(
        (np.ones(len(found.token), np.float32), numbers[found.token], offsets), (len(texts), len(words))
    )
    bags.sum_duplicates()
    return words.tolist(), bags.sign()


def _plain(word: str) -> str:
    word = word.casefold()
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", word)))


def pieces_of(word: str) -> list[str]:
    """The whole word first. `<` and `>` mark its ends."""
    marked, sizes = f"<{word}>", (1, 2) if not word.isascii() and _IDEOGRAPHIC.search(word) else (3, 4, 5)
    runs = (marked[at : at + size] for size in sizes for at in range(len(marked) - size + 1))
    return [piece for piece in dict.fromkeys([marked, *runs]) if piece not in "<>"]
