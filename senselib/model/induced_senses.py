"""The senses that the topic method induced, as candidates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.model.candidates import NO_SENSES, SenseSource
from senselib.model.lazy import LazyMatrix
from senselib.model.schema import TOPICS
from senselib.model.topic_space import TopicSpace


class InducedSenses(SenseSource):
    def __init__(self, topics: TopicSpace, senses: pa.Table) -> None:
        self.rows = np.flatnonzero(pc.equal(senses["source"], TOPICS).to_numpy())  # in `senses`
        self._table = senses.take(self.rows)
        super().__init__(topics.space, self._table)
        self.topics = topics
        self.weights = self._table["weight"].to_numpy()
        self.vectors = LazyMatrix(topics.folder, "senses", "vector", topics.folder.dimensions, unit_rows=True)
        members = self._table["topics"].combine_chunks()
        self.has_topic = np.zeros((len(self.rows), len(topics.topics)), bool)
        self.has_topic[pc.list_parent_indices(members), np.searchsorted(topics.topics, members.flatten())] = True

    @property
    def concept_ids(self) -> pa.Array:
        return self._table["concept_id"].combine_chunks()

    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        if key in analyzer.function_words and not lemma:
            return NO_SENSES
        spellings = (key, analyzer.base(key)) if lemma else (analyzer.word(key), key, analyzer.base(key))
        return next((senses for senses in map(self.senses_of, spellings) if len(senses)), NO_SENSES)
