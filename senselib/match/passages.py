"""Reading any number of texts, of any length, in bounded memory."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from senselib.match.addresses import find_addresses
from senselib.match.letters import SEPARATOR, capitals, read_letters, word_edges
from senselib.maths.vectors import offsets_of, spans

_CHARACTERS = 250_000  # few enough for a passage's arrays to stay in the processor's cache
_MARGIN = 4_000  # read on both sides of a cut, so that only a longer mention could be lost to it


class _Window(NamedTuple):
    """Matches that start in text[start:end] are found by reading text[origin:end + margin]."""

    row: int
    origin: int
    start: int
    end: int


class Passage:
    """Short texts, or a stretch of a long one, read as one string.

    `firsts` are the letters at which its matches may start, and `closes` says before which letters they may end.
    """

    def __init__(self, texts: Sequence[str], windows: list[_Window]) -> None:
        pieces = [texts[row][origin : end + _MARGIN] for row, origin, _, end in windows]
        self._text = SEPARATOR.join(pieces)
        self._offsets = offsets_of([len(piece) + 1 for piece in pieces])[:-1]
        self._rows, origins, starts, ends = np.array(windows, np.int64).reshape(-1, 4).T
        self._shifts = origins - self._offsets
        self.letters = read_letters(self._text)
        self.capitals = capitals(self.letters)

        opens, self.closes = word_edges(self.letters)
        first, last = self._letters_at(find_addresses(self._text)).reshape(-1, 2).T
        in_address = spans(first + 1, np.maximum(last - first - 1, 0))
        opens[in_address] = self.closes[in_address] = False
        firsts = np.flatnonzero(opens)
        low, high = np.searchsorted(firsts, self._letters_at([starts - self._shifts, ends - self._shifts]))
        self.firsts = firsts[spans(low, high - low)]

    def _letters_at(self, points: list) -> np.ndarray:
        return np.searchsorted(self.letters.start, np.array(points, np.int32))

    def written(self, first: int, last: int) -> str:
        return self._text[self.letters.start[first] : self.letters.end[last - 1]]

    def locate(self, first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The text, start and end of runs of letters."""
        start, end = self.letters.start[first], self.letters.end[last - 1]
        window = np.searchsorted(self._offsets, start, "right") - 1
        return self._rows[window], start + self._shifts[window], end + self._shifts[window]


def passages(texts: Sequence[str]) -> Iterator[Passage]:
    """At least one passage."""
    windows: list[_Window] = []
    size = 0
    for row, text in enumerate(texts):
        for start in range(0, len(text), _CHARACTERS):
            if size >= _CHARACTERS:
                yield Passage(texts, windows)
                windows, size = [], 0
            end = min(start + _CHARACTERS, len(text))
            windows.append(_Window(row, max(0, start - _MARGIN), start, end))
            size += end - start
    yield Passage(texts, windows)
