"""A word's page: its senses, their nearest words, their mix in each topic, and the two papers' pictures."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.model import Model
from senselib.report import pictures
from senselib.report.choosing import worth_seeing
from senselib.store.schema import NETWORK
from senselib.text.tokens import key_of

_COLUMNS = ["sense_id", "key", "lemma", "written", "source", "pos", "concept_id", "gloss", "weight", "topics"]
_NEIGHBOURS = 5
_PICTURED_SENSES = 6
_MOST_EXAMPLES = 4000
_LEAST_PERCENT = 3  # of a topic's uses; senses with less are shown together


class Words:
    """The words that the user `named`, those worth seeing, and those that other parts of the report link to."""

    def __init__(self, model: Model, named: Sequence[str], linked_to: Sequence[str]) -> None:
        self._model = model
        senses = model.senses.select(["key", "source", "weight", "hidden"]).to_pandas()
        senses = senses[~senses["hidden"].eq(True)]
        of_named = [key for word in named for key in model.senses["key"].take(model.rows_of_word(word)).to_pylist()]
        of_links = [key for word in linked_to for key in (word, key_of(word))]
        keys = pd.Index([*of_named, *worth_seeing(model, senses), *of_links]).unique()
        senses = senses.assign(page=keys.get_indexer(senses["key"])).query("page >= 0")
        senses = senses.sort_values(["page", "source", "weight"], ascending=[True, True, False], kind="stable")

        # From here on, senses are numbered in this order.
        table = model.senses.take(senses.index.to_numpy())
        self._ids, self._rows = table["sense_id"].combine_chunks(), table.select(_COLUMNS).to_pylist()
        self._vectors = model.sense_vectors[senses.index.to_numpy()]
        self._near = model.space.nearest_words(self._vectors, _NEIGHBOURS, table["lemma"].to_pylist())
        self._page_of = senses["page"].to_numpy()
        self.concept_ids = {concept for row in self._rows if (concept := _concept_of(row))}
        self._senses = list(map(self._sense, range(len(self._rows))))
        self.pages = [self._page(page, own) for page, own in senses.groupby("page").indices.items()]
        self._is_asked_for = senses["key"].isin([*of_named, *of_links]).to_numpy()

    def add_examples(self) -> list[dict[str, Any]]:
        """Give induced senses the places of typical uses, first those that are named or linked to. Returns them all."""
        rows, sense, _ = self._read("induced_examples", ["document", "start", "end"])
        kept = np.argsort(~self._is_asked_for[sense], kind="stable")[:_MOST_EXAMPLES]
        examples = rows.take(kept).drop_columns("sense_id").rename_columns(["id", "start", "end"]).to_pylist()
        for number, example in zip(sense[kept], examples, strict=True):
            self._senses[number].setdefault("examples", []).append(example)
        return examples

    def _read(self, table: str, columns: list[str]) -> tuple[pa.Table, np.ndarray, dict[int, np.ndarray]]:
        """A table's rows for the senses held, the number of each one's sense, and the rows of each page."""
        rows = self._model.tables.read(table, ["sense_id", *columns], pc.field("sense_id").isin(self._ids))
        sense = pc.index_in(rows["sense_id"], self._ids).to_numpy()
        return rows, sense, pd.Series(sense).groupby(self._page_of[sense]).indices

    def _page(self, page: int, own: np.ndarray) -> dict[str, Any]:
        """A sense is referred to by its place in `senses`."""
        first = self._rows[own[0]]
        return {
            "word": first["key"] if first["key"].isalnum() else first["written"].replace("_", " "),
            "senses": [self._senses[number] for number in own],
            "mix": self._mix(page, own[0]),
            "derivation": self._derivation(own),
            "alignment": self._alignment(page, own[0]),
        }

    def _sense(self, number: int) -> dict[str, Any]:
        row = self._rows[number]
        sense = {"id": row["sense_id"], "share": round(row["weight"], 3), "near": self._near[number]}
        if row["source"] != NETWORK:
            return sense | {"concept": _concept_of(row), "topics": row["topics"] or []}
        return sense | {"concept": _concept_of(row), "pos": row["pos"], "gloss": row["gloss"]}

    @cached_property
    def _mixes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, np.ndarray]]:
        rows, sense, pages = self._read("topic_mixes", ["topic", "count"])
        return sense, rows["topic"].to_numpy(), rows["count"].to_numpy(), pages

    def _mix(self, page: int, first: int) -> list[list[int]]:
        """For each topic, most uses first: the topic, the word's uses, then sense, percent, ..., largest first."""
        senses, topics, counts, pages = self._mixes
        if (rows := pages.get(page)) is None or not np.ptp(senses[rows]):
            return []
        names, topic = np.unique(topics[rows], return_inverse=True)
        matrix = np.zeros((len(names), senses[rows].max() - first + 1))
        matrix[topic, senses[rows] - first] = counts[rows]
        uses, order = matrix.sum(axis=1), np.argsort(-matrix, axis=1, kind="stable")
        percent = (100 * np.take_along_axis(matrix, order, 1) / uses[:, None]).round().astype(int)
        pairs, shown = np.dstack([order, percent]), (percent >= _LEAST_PERCENT).sum(axis=1).clip(1)
        return [
            [int(names[at]), round(uses[at]), *pairs[at, : shown[at]].ravel().tolist()]
            for at in np.argsort(-uses, kind="stable")
        ]

    @cached_property
    def _centroids(self) -> np.ndarray:
        rows, sense, _ = self._read("profiles", ["centroid"])
        centroids = np.zeros_like(self._vectors)
        centroids[sense] = self._model.tables.vectors(rows, "centroid")
        return centroids

    def _derivation(self, own: np.ndarray) -> dict[str, list] | None:
        """Of the heaviest sense's lemma: cased vectors make two of Turkey and turkey."""
        lemma = self._rows[own[0]]["lemma"]
        senses = own[[self._rows[at]["source"] == NETWORK and self._rows[at]["lemma"] == lemma for at in own]]
        shown = np.flatnonzero(self._centroids[senses].any(axis=1))[:_PICTURED_SENSES]
        if len(senses) < 2 or not len(shown):
            return None
        weights = np.array([self._rows[at]["weight"] for at in senses])
        points = pictures.derivation(weights, self._vectors[senses], self._centroids[senses], shown)
        return points | {"of": (senses[shown] - own[0]).tolist()}

    @cached_property
    def _topic_vectors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, np.ndarray]]:
        """Rows of sense, topic and count; the vectors before and after alignment; and the rows of each page."""
        folder = self._model.folder
        rows, sense, pages = self._read("topic_vectors", ["topic", "count", "vector"])
        topics, after = rows["topic"].to_numpy(), folder.vectors(rows)
        before, alignments = np.empty_like(after), folder.read("alignments", ["topic", "rotation"])
        for topic, rotation in zip(alignments["topic"].to_pylist(), alignments["rotation"].to_numpy(), strict=True):
            before[topics == topic] = after[topics == topic] @ rotation.reshape(folder.dimensions, -1).T
        return np.column_stack([sense, topics, rows["count"].to_numpy()]), before, after, pages

    def _alignment(self, page: int, first: int) -> dict[str, list] | None:
        facts, before, after, pages = self._topic_vectors
        # With one induced sense there is nothing to see.
        if (rows := pages.get(page)) is None or not np.ptp(facts[rows, 0]):
            return None
        return pictures.alignment(before[rows], after[rows]) | {"of": (facts[rows] - [first, 0, 0]).tolist()}


def _concept_of(sense: dict[str, Any]) -> str | None:
    """A network sense that names none is its own. An induced sense has that of the network sense most like it."""
    return sense["concept_id"] or (sense["sense_id"] if sense["source"] == NETWORK else None)
