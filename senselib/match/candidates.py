"""Spans of texts with their candidates: the one form that a mention has from the finder to the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.vectors import offsets_of, spans


@dataclass(frozen=True)
class Candidates:
    """Spans, which may overlap, sorted by text, then start, then the longer first.

    Span i has the candidates offsets[i]:offsets[i + 1]. A span and one of its candidates are a pair. Each step of
    linking adds named columns: of `spans`, which always have `text`, `start` and `end`, or of `pairs`.
    """

    offsets: np.ndarray
    spans: Mapping[str, np.ndarray]
    pairs: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def at(cls, text: np.ndarray, start: np.ndarray, end: np.ndarray, **columns: np.ndarray) -> "Candidates":
        """Spans with no candidates. Offsets are code points into each span's own text."""
        return cls(np.zeros(len(text) + 1, np.int64), {"text": text, "start": start, "end": end} | columns)

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """End to end, with the columns of the first."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            offsets_of(np.concatenate([part.sizes for part in parts])),
            {name: np.concatenate([part[name] for part in parts]) for name in parts[0].spans},
            {name: np.concatenate([part[name] for part in parts]) for name in parts[0].pairs},
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, column: str) -> np.ndarray:
        return self.spans[column] if column in self.spans else self.pairs[column]

    text = property(lambda self: self.spans["text"])
    start = property(lambda self: self.spans["start"])
    end = property(lambda self: self.spans["end"])

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def owners(self) -> np.ndarray:
        """The span of each pair."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def assign(self, **columns: np.ndarray) -> "Candidates":
        return Candidates(self.offsets, {**self.spans, **columns}, self.pairs)

    def with_pairs(self, offsets: np.ndarray, **columns: np.ndarray) -> "Candidates":
        """The same spans with other candidates."""
        return Candidates(offsets, self.spans, columns)

    def take(self, which: np.ndarray | slice) -> "Candidates":
        """Some of the spans, by a mask, by their numbers or by a slice."""
        starts, sizes = self.offsets[:-1][which], self.sizes[which]
        offsets = offsets_of(sizes)
        pairs = slice(starts[0], starts[0] + offsets[-1]) if isinstance(which, slice) and len(starts) else None
        chosen = pairs or spans(starts, sizes)
        return Candidates(offsets, _rows(self.spans, which), _rows(self.pairs, chosen))

    def where(self, kept: np.ndarray) -> "Candidates":
        """The pairs that a mask keeps, and the spans that have any."""
        sizes = np.bincount(self.owners[kept], minlength=len(self))
        return Candidates(offsets_of(sizes[sizes > 0]), _rows(self.spans, sizes > 0), _rows(self.pairs, kept))

    def in_order(self) -> "Candidates":
        return self.take(np.lexsort((-self.end, place(self.text, self.start))))

    def merged(self) -> "Candidates":
        """In order, with one span for those that are alike. It has the first one's columns, and the pairs of all."""
        found = self.in_order()
        is_first = (np.diff(place(found.text, found.start), prepend=-1) != 0) | (np.diff(found.end, prepend=-1) != 0)
        return Candidates(found.offsets[np.append(is_first, True)], _rows(found.spans, is_first), found.pairs)

    def triples(self) -> list[tuple[int, int, int]]:
        """Each span's text, start and end."""
        return list(zip(self.text.tolist(), self.start.tolist(), self.end.tolist(), strict=True))

    def are_whole(self, texts: Sequence[str]) -> np.ndarray:
        """Which spans are all of their text."""
        return self.end - self.start == np.fromiter(map(len, texts), np.int64, len(texts))[self.text]

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each span, the greatest of its pairs' values."""
        return np.maximum.reduceat(values, self.offsets[:-1])

    def index_of(self, text: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Which of these spans each of the others is, or -1."""
        if not len(self):
            return np.full(len(text), -1)
        starts = place(self.text, self.start)
        keys = place(np.searchsorted(starts, starts), 0) - self.end
        at = np.searchsorted(keys, place(np.searchsorted(starts, place(text, start)), 0) - end).clip(max=len(self) - 1)
        return np.where((starts[at] == place(text, start)) & (self.end[at] == end), at, -1)

    def reach(self, places: np.ndarray) -> np.ndarray:
        """For each `place`, the furthest end of the spans that start before it, or -1."""
        furthest = np.append(-1, np.maximum.accumulate(place(self.text, self.end)))
        return furthest[np.searchsorted(place(self.text, self.start), places)]

    def longest(self, preferred: np.ndarray | None = None) -> np.ndarray:
        """Which spans to keep so that none overlap: the `preferred` first, then the longest, then the leftmost."""
        starts, ends = place(self.text, self.start), place(self.text, self.end)
        turns = starts - ends if preferred is None else starts - ends - place(preferred, 0)
        return _take_in_turn(starts, ends, turns)


def _rows(columns: Mapping[str, np.ndarray], which: np.ndarray | slice) -> dict[str, np.ndarray]:
    return {name: column[which] for name, column in columns.items()}


def place(text: np.ndarray, point: np.ndarray | int) -> np.ndarray:
    """One number that sorts as (text, point) does."""
    return (np.asarray(text, np.int64) << 32) + point


@kernel
def _take_in_turn(starts: np.ndarray, ends: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Each run of spans that overlap is settled by itself. A span that is kept marks the starts that it covers."""
    kept, covered, first = np.zeros(len(starts), np.bool_), np.zeros(len(starts), np.bool_), 0
    while first < len(starts):
        last, reach = first + 1, ends[first]
        while last < len(starts) and starts[last] < reach:
            last, reach = last + 1, max(reach, ends[last])
        if last == first + 1:
            kept[first] = True
        else:
            for span in first + np.argsort(turns[first:last], kind="mergesort"):
                low = at = first + np.searchsorted(starts[first:last], starts[span])
                while at < last and starts[at] < ends[span] and not covered[at]:
                    at += 1
                if at == last or starts[at] >= ends[span]:
                    kept[span] = True
                    covered[low:at] = True
        first = last
    return kept
