"""The senses that the topic method induced, as candidates."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.learnt import ByTerm
from senselib.link.lexicon import Lexicon
from senselib.match.candidates import Candidates
from senselib.maths.vectors import spans
from senselib.store.schema import TOPICS
from senselib.store.tables import LazyMatrix, shared_property
from senselib.vectors.topics import TopicSpace

_SMOOTHING = 0.02  # keeps a component in play when the context has none of its topics


class InducedLexicon(Lexicon):
    """Each sense is its own concept, and a word of the space leads to its senses."""

    background_table = "induced_background"

    def __init__(self, topics: TopicSpace) -> None:
        super().__init__(topics.space, use_counts=False)
        self.topics = topics

    @shared_property
    def _table(self) -> pa.Table:
        names = ["sense_id", "concept_id", "key", "lemma", "written", "pos", "other_labels", "weight", "topics"]
        table = self.tables.read("senses", [*names, "source"])
        return table.append_column("row", [np.arange(len(table))]).filter(pc.field("source") == TOPICS).combine_chunks()

    @cached_property
    def concepts(self) -> np.ndarray:
        return np.arange(len(self))

    @cached_property
    def profiles(self) -> LazyMatrix:
        return LazyMatrix(self.tables, "senses", "vector", unit_rows=True)

    def profile_rows(self, senses: np.ndarray) -> np.ndarray:
        return np.where(senses < 0, -1, self._table["row"].to_numpy()[senses])

    @cached_property
    def learnt(self) -> ByTerm:
        senses = pc.index_in(self.tables.read("induced_centroids", ["sense_id"])["sense_id"], self.sense_ids).to_numpy()
        return ByTerm(self.tables, "induced_centroids", self.terms[senses], senses)

    def by_topic(self, senses: np.ndarray) -> np.ndarray:
        """(n, K): p(sense | topic), as counted from uses. A component of the GMM has its topics to itself."""
        members, topics = self._table["topics"].take(senses), self.topics.topics
        shares = np.repeat(_SMOOTHING * self._table["weight"].to_numpy()[senses, None], len(topics), axis=1)
        shares[pc.list_parent_indices(members), np.searchsorted(topics, pc.list_flatten(members))] += 1
        counted, rows = self.learnt.vectors("by_topic", self.learnt.rows(self.terms[senses], senses), len(topics))
        shares[rows >= 0] = counted[rows[rows >= 0]]
        return shares

    def having(self, senses: np.ndarray, pos: str | None) -> np.ndarray:
        return np.ones(len(senses), bool)

    @shared_property
    def _by_word(self) -> np.ndarray:
        """(2, senses): the rows of their words in order, and the senses. Function words are left out."""
        keys, space = self._table["key"].to_pylist(), self.space
        words = np.array([-1 if key in space.analyzer.function_words else space.index.row_of_key(key) for key in keys])
        order = np.argsort(words, kind="stable")
        return np.stack([words[order], order])

    def of_words(self, words: Candidates) -> Candidates:
        """The spans whose `word` has senses, with those."""
        first, last = (np.searchsorted(self._by_word[0], words["word"], side) for side in ("left", "right"))
        return self._with_senses(words, last - first, self._by_word[1, spans(first, last - first)])
