"""Labelled mentions at their own places. A document is known by its text, so that no id is needed to obey them."""

from collections.abc import Sequence

import numpy as np

from senselib.match.candidates import Candidates
from senselib.maths.vectors import spans
from senselib.store.tables import Tables
from senselib.text.sampling import digest


class Examples:
    def __init__(self, tables: Tables) -> None:
        table = tables.read("examples", ["digest", "start", "end", "sense", "listed"])
        self._digests, *self._columns = (column.to_numpy() for column in table.columns)  # stored in order of digest

    def of(self, texts: Sequence[str]) -> Candidates:
        """Each with its `answer`, a sense or NIL, and its row as `example`. One that is not `listed` hides no match."""
        return self.of_digests(np.array(list(map(digest, texts)) if len(self._digests) else [], np.int64))

    def of_digests(self, digests: np.ndarray) -> Candidates:
        first, last = (np.searchsorted(self._digests, digests, side) for side in ("left", "right"))
        rows, text = spans(first, last - first), np.repeat(np.arange(len(digests)), last - first)
        start, end, sense, listed = (column[rows] for column in self._columns)
        return Candidates.at(text, start, end, answer=sense, listed=listed, example=rows).in_order()
