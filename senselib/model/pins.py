"""Labelled mentions at their own places. A document is known by its text, so that no id is needed to obey them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senselib.maths.vectors import spans
from senselib.model.folder import ModelFolder


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


@dataclass(frozen=True)
class Pinned:
    """The labelled mentions of some texts."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    sense: np.ndarray  # or -1 for none
    listed: np.ndarray  # else it is a none that holds only for a match of its very span, and hides no other
    row: np.ndarray  # in `examples`

    def at(self, text: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Which of these each span is, or -1."""
        found = np.full(len(text), -1)
        known = {
            span: at
            for at, span in enumerate(zip(self.text.tolist(), self.start.tolist(), self.end.tolist(), strict=True))
        }
        which = np.flatnonzero(np.isin(text, self.text))
        asked = zip(text[which].tolist(), start[which].tolist(), end[which].tolist(), strict=True)
        found[which] = [known.get(span, -1) for span in asked]
        return found


class Pins:
    def __init__(self, folder: ModelFolder) -> None:
        table = folder.read("examples", ["digest", "start", "end", "sense", "listed"])
        self._digests, *self._columns = (column.to_numpy() for column in table.columns)  # stored in order of digest

    def of(self, texts: Sequence[str]) -> Pinned:
        return self.of_digests(np.array(list(map(digest, texts)) if len(self._digests) else [], np.int64))

    def of_digests(self, digests: np.ndarray) -> Pinned:
        first, last = (np.searchsorted(self._digests, digests, side) for side in ("left", "right"))
        rows = spans(first, last - first)
        start, end, sense, listed = (column[rows] for column in self._columns)
        return Pinned(np.repeat(np.arange(len(digests)), last - first), start, end, sense, listed, rows)
