"""Disambiguating with the senses that the topic method induced."""

import numpy as np
import pyarrow.compute as pc

from senselib.maths.vectors import unit
from senselib.model.candidates import NO_SENSES, SenseSource
from senselib.model.schema import TOPICS
from senselib.model.space import Targets
from senselib.model.topic_space import TopicSpace

_SMOOTHING = 0.02  # keeps a sense in play when the context has none of its topics


class InducedSenses(SenseSource):
    def __init__(self, topics: TopicSpace) -> None:
        columns = ["sense_id", "lemma", "weight", "topics", "vector"]
        table = topics.folder.read("senses", columns, pc.field("source") == TOPICS)
        super().__init__(topics.space, table.append_column("key", table["lemma"]), unit(topics.folder.vectors(table)))
        self._topics = topics
        members = table["topics"].combine_chunks()
        self._has_topic = np.zeros((len(table), len(topics.topics)), bool)
        self._has_topic[pc.list_parent_indices(members), np.searchsorted(topics.topics, members.flatten())] = True

    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        if key in analyzer.function_words and not lemma:
            return NO_SENSES
        spellings = (key, analyzer.base(key)) if lemma else (analyzer.word(key), key, analyzer.base(key))
        return next((senses for senses in map(self.senses_of, spellings) if len(senses)), NO_SENSES)

    def _log_priors(self, targets: Targets, target: np.ndarray, senses: np.ndarray) -> np.ndarray:
        """A component's share is the summed posterior of its topics."""
        shares = (self._topics.around(targets)[target] * self._has_topic[senses]).sum(axis=1)
        return np.log(shares + _SMOOTHING * self.weights[senses])
