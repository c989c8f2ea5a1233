"""Seeded draws that depend on a text alone, so that a sample is the same however the corpus is ordered or divided."""

import hashlib
import heapq
from typing import Generic, TypeVar

import numpy as np

_OVERHEAD = 100  # characters that a document counts for beside its text, so that very short ones are bounded too

T = TypeVar("T")


def digest(text: str) -> int:
    """What a model knows a document by."""
    return int.from_bytes(hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


def draws(digests: np.ndarray, starts: np.ndarray | int, seed: int) -> np.ndarray:
    """A number in [0, 1) for each place in a document, by the finaliser of SplitMix64."""
    steps = np.array(starts, np.uint64, ndmin=1) + np.uint64(seed << 32)
    state = np.asarray(digests, np.int64).view(np.uint64) + steps * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        state = (state ^ (state >> shift)) * np.uint64(factor)
    return (state >> 11) / 2.0**53


class Sample(Generic[T]):
    """Of the documents that it is shown, about so many `characters`: those with the highest digests, each text once."""

    def __init__(self, characters: int) -> None:
        self._room, self._size = characters, 0
        self._kept: dict[int, tuple[str, T]] = {}
        self._digests: list[int] = []
        self.seen = 0  # characters

    def add(self, text: str, facts: T) -> None:
        self.seen += len(text) + _OVERHEAD
        if (key := digest(text)) in self._kept:
            return
        self._kept[key] = text, facts
        heapq.heappush(self._digests, key)
        self._size += len(text) + _OVERHEAD
        while self._size - (first := len(self._kept[self._digests[0]][0]) + _OVERHEAD) >= self._room:
            del self._kept[heapq.heappop(self._digests)]
            self._size -= first

    @property
    def share(self) -> float:
        """Of all that it was shown, unless only copies were left out."""
        return self._size / self.seen if self._size >= self._room else 1.0

    def documents(self) -> list[tuple[str, T]]:
        return [self._kept[key] for key in sorted(self._kept)]
