"""The network's concepts as the report holds them: their hierarchy, their terms and how often each is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.link.model import Model
from senselib.maths.vectors import offsets_of

HELD_WHOLE = 100_000  # concepts
MOST_USED = 25_000  # are held of a larger network, with those above them and those that the page refers to
_TOPICS_SHOWN = 5


@dataclass(frozen=True)
class Counts:
    """Arrays have a row for each concept."""

    basis: str | None  # counted, sampled or estimated; None if the model has no counts
    own: np.ndarray
    topics: list[str]
    by_topic: sparse.csr_matrix


class Concepts:
    """Concepts are numbered by their rows in `table`."""

    def __init__(self, model: Model) -> None:
        self._model, network = model, model.lexicon
        self.table = model.tables.read("concepts").combine_chunks()
        self.ids: pa.Array = self.table["concept_id"].combine_chunks()
        self.of_sense = network.concept_rows

    def __len__(self) -> int:
        return len(self.table)

    def rows(self, ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
        return pc.index_in(ids, self.ids).fill_null(-1).to_numpy()

    def _pairs(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Each concept beside each of its `parents` or `ancestors`."""
        lists = self.table[column].combine_chunks()
        return pc.list_parent_indices(lists).to_numpy(), self.rows(lists.flatten())

    def estimated_counts(self) -> Counts:
        """As the build learnt them, for the corpus that it was given."""
        folder = self._model.folder
        learnt = folder.read("learnt", ["sense", "uses"])
        own = np.bincount(self.of_sense[learnt["sense"].to_numpy()], learnt["uses"].to_numpy(), len(self))
        topics, mixes = folder.read("topics", ["topic", "name"]), folder.read("topic_mixes")
        senses = pc.index_in(mixes["sense_id"], self._model.lexicon.sense_ids).to_numpy()
        places = self.of_sense[senses], np.searchsorted(topics["topic"].to_numpy(), mixes["topic"].to_numpy())
        by_topic = sparse.csr_matrix((mixes["count"].to_numpy(), places), (len(self), len(topics)))
        return Counts("estimated" if len(learnt) else None, own, topics["name"].to_pylist(), by_topic)

    def describe(self, counts: Counts, wanted: Sequence[str]) -> dict[str, Any]:
        """Columns of the concepts that the page holds, which include those `wanted`. `parents` are rows of these."""
        lower, higher = self._pairs("ancestors")
        with_descendants = counts.own + np.bincount(higher, counts.own[lower], len(self))
        is_held = np.full(len(self), len(self) <= HELD_WHOLE)
        is_held[np.argsort(-counts.own, kind="stable")[:MOST_USED]] = True
        is_held[self.rows(pa.array(wanted, pa.string()))] = True
        is_held[higher[is_held[lower]]] = True
        held, number = np.flatnonzero(is_held), np.cumsum(is_held) - 1

        children, parents = self._pairs("parents")
        labels = self._model.lexicon.labels
        of_label = self.of_sense[labels["sense"].to_numpy()]
        shown = np.flatnonzero(~labels["hidden"].fill_null(False).to_numpy() & is_held[of_label])
        terms = [term.replace("_", " ") for term in labels["written"].take(shown).to_pylist()]
        glosses = self.table["gloss"].fill_null("")
        return {
            "total": len(self),
            "glossed": int(pc.sum(pc.not_equal(glosses, "")).as_py()),
            "used": int(np.count_nonzero(counts.own.round())),
            "basis": counts.basis,
            "topics": counts.topics,
            "id": self.ids.take(held).to_pylist(),
            "label": self.table["label"].take(held).to_pylist(),
            "gloss": glosses.take(held).to_pylist(),
            "terms": _lists(number[of_label[shown]], np.array(terms, object), len(held)),
            "parents": _lists(number[children[is_held[children]]], number[parents[is_held[children]]], len(held)),
            "own": counts.own[held].round().astype(int).tolist(),
            "all": with_descendants[held].round().astype(int).tolist(),
            "shares": _largest_shares(counts.by_topic[held]),
        }


def _lists(owners: np.ndarray, values: np.ndarray, count: int) -> list[list]:
    """The values of each owner, in their order."""
    ordered = values[np.argsort(owners, kind="stable")].tolist()
    return [ordered[start:end] for start, end in pairwise(offsets_of(np.bincount(owners, minlength=count)).tolist())]


def _largest_shares(counts: sparse.csr_matrix) -> list[list[int]]:
    """For each row: topic, percent, topic, percent, ..., largest first."""
    cells = counts.tocoo()
    percent = (100 * cells.data / np.bincount(cells.row, cells.data)[cells.row].clip(1e-9)).round().astype(int)
    order = np.lexsort((-cells.data, cells.row))
    rank = np.arange(len(order)) - np.searchsorted(cells.row[order], cells.row[order])
    kept = order[(rank < _TOPICS_SHOWN) & (percent[order] > 0)]
    return _lists(cells.row[kept].repeat(2), np.column_stack([cells.col[kept], percent[kept]]).ravel(), counts.shape[0])
