"""The senses that the topic method induced, as candidates."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.model.arrays import to_matrix
from senselib.model.candidates import NO_SENSES, SenseSource
from senselib.model.encoding import MentionEncoding
from senselib.model.lazy import LazyMatrix
from senselib.model.schema import TOPICS
from senselib.model.topic_space import TopicSpace
from senselib.text.analyzer import Analyzer

_SMOOTHING = 0.02  # keeps a component in play when the context has none of its topics


def spellings_of(analyzer: Analyzer, key: str) -> tuple[str, ...]:
    """The words that a token may count as, the likeliest first."""
    return analyzer.word(key), key, analyzer.base(key)


class InducedSenses(SenseSource):
    def __init__(self, topics: TopicSpace, senses: pa.Table) -> None:
        self.rows = np.flatnonzero(pc.equal(senses["source"], TOPICS).to_numpy())  # in `senses`
        self._table = senses.take(self.rows)
        super().__init__(topics.space, self._table)
        self.topics = topics
        self.weights = self._table["weight"].to_numpy()
        self.vectors = LazyMatrix(topics.folder, "senses", "vector", topics.folder.dimensions, unit_rows=True)
        self._folder = topics.folder
        self.is_learnt = self._folder.has("induced_background")  # else the senses are the GMM's components

    @cached_property
    def learnt_rows(self) -> np.ndarray:
        """Each sense's row of `induced_centroids`, or -1."""
        listed = self._folder.read("induced_centroids", ["sense_id"])["sense_id"].combine_chunks()
        return pc.index_in(self.sense_ids, listed).fill_null(-1).to_numpy()

    @cached_property
    def by_topic(self) -> np.ndarray:
        """(senses, K): p(sense | topic), as counted from uses. A component of the GMM has its topics to itself."""
        members, count = self._table["topics"].combine_chunks(), len(self.topics.topics)
        shares = np.repeat(_SMOOTHING * self.weights[:, None], count, axis=1)
        shares[pc.list_parent_indices(members), np.searchsorted(self.topics.topics, members.flatten())] += 1
        counted = to_matrix(self._folder.read("induced_centroids", ["by_topic"])["by_topic"], count)
        shares[self.learnt_rows >= 0] = counted[self.learnt_rows[self.learnt_rows >= 0]]
        return shares

    @cached_property
    def background(self) -> dict[str, np.ndarray]:
        """The mean of all uses, in each space."""
        (row,) = self._folder.read("induced_background").to_pylist()
        return {space: np.array(vector, np.float32) for space, vector in row.items()}

    @cached_property
    def centroids(self) -> LazyMatrix:
        return LazyMatrix(self._folder, "induced_centroids", "centroid", self._folder.dimensions)

    @cached_property
    def encoded(self) -> tuple[np.ndarray, np.ndarray]:
        """The centroids in the encoder's space, and each sense's row among them or -1."""
        width = len(self.background["encoded"])
        table = self._folder.read("induced_centroids", ["sense_id", "encoded"], pc.field("encoded").is_valid())
        rows = pc.index_in(self.sense_ids, table["sense_id"].combine_chunks()).fill_null(-1).to_numpy()
        return to_matrix(table["encoded"], width), rows

    @cached_property
    def encoding(self) -> MentionEncoding:
        return MentionEncoding(self._folder)

    @property
    def concept_ids(self) -> pa.Array:
        return self._table["concept_id"].combine_chunks()

    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        if key in analyzer.function_words and not lemma:
            return NO_SENSES
        spellings = (key, analyzer.base(key)) if lemma else spellings_of(analyzer, key)
        return next((senses for senses in map(self.senses_of, spellings) if len(senses)), NO_SENSES)
