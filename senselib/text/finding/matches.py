"""Matches, and settling their overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.vectors import offsets_of, spans


@dataclass(frozen=True)
class Matches:
    """Where texts spell labels, sorted by text, then start, then longer first. They may overlap."""

    text: np.ndarray
    start: np.ndarray  # code points into the match's own text
    end: np.ndarray
    definition: np.ndarray  # for an abbreviation that its text defines, the match of the long form; else -1
    offsets: np.ndarray  # match i has the candidates offsets[i]:offsets[i + 1], those spelt most exactly first
    labels: np.ndarray  # this and the rest have one entry for each candidate
    inflected: np.ndarray
    recased: np.ndarray  # the case differs from the label's in a way that says something

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def owners(self) -> np.ndarray:
        """The match of each candidate."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @classmethod
    def join(cls, parts: Sequence["Matches"]) -> "Matches":
        """Parts end to end, of which none has definitions."""
        names = ("text", "start", "end", "definition", "labels", "inflected", "recased")
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])), **arrays)

    def candidates_of(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The offsets that these matches would have by themselves, and where their candidates are."""
        sizes = np.diff(self.offsets)[which]
        return offsets_of(sizes), spans(self.offsets[which], sizes)

    def with_candidates(self, kept: np.ndarray) -> "Matches":
        """The same matches with only some of their candidates."""
        offsets = offsets_of(np.bincount(self.owners[kept], minlength=len(self)))
        labels, inflected, recased = self.labels[kept], self.inflected[kept], self.recased[kept]
        return replace(self, offsets=offsets, labels=labels, inflected=inflected, recased=recased)

    def take(self, which: np.ndarray) -> "Matches":
        """These matches by themselves, so that none is an abbreviation of another."""
        offsets, pairs = self.candidates_of(which)
        spans = self.text[which], self.start[which], self.end[which]
        return Matches(
            *spans, np.full(len(which), -1), offsets, self.labels[pairs], self.inflected[pairs], self.recased[pairs]
        )


def place(text: np.ndarray, point: np.ndarray | int) -> np.ndarray:
    """One number that sorts as (text, point) does."""
    return (np.asarray(text, np.int64) << 32) + point


def longest(text: np.ndarray, start: np.ndarray, end: np.ndarray, rank: np.ndarray | None = None) -> np.ndarray:
    """Which spans to keep so that none overlap: the highest `rank` first, then the longest, then the leftmost."""
    # Two spans overlap if one covers the other's start, so only the starts need to be marked as taken.
    starts, first = np.unique(place(text, start), return_inverse=True)
    last = np.searchsorted(starts, place(text, end))
    ranks = [first, np.subtract(start, end, dtype=np.int64)]
    if rank is not None:
        ranks.append(np.negative(rank, dtype=np.int64))
    return _take_in_turn(np.lexsort(ranks), first, last)


@kernel
def _take_in_turn(order: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    kept, taken = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_)
    for span in order:
        at = first[span]
        while at < last[span] and not taken[at]:
            at += 1
        if at == last[span]:
            kept[span] = True
            taken[first[span] : at] = True
    return kept
