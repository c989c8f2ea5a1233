"""The features of induced senses."""

from functools import cached_property

import numpy as np

from senselib.maths.contexts import centred, paired_products, use_vectors
from senselib.maths.induction import ENCODED_SHARE
from senselib.model.features import Features
from senselib.model.induced_senses import InducedSenses
from senselib.model.mentions import Mentions


class InducedFeatures(Features):
    def __init__(self, source: InducedSenses, mentions: Mentions) -> None:
        super().__init__(source, mentions)
        self.source = source

    @cached_property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.source.rows[self.senses]
        return self.source.vectors.holding(rows), rows

    @property
    def prior(self) -> np.ndarray:
        """The sense's share of each topic, weighted by the topics' posterior."""
        posteriors = self.source.topics.around(self.targets)[self.owners]
        return np.log((posteriors * self.source.by_topic[self.senses]).sum(axis=1))

    @property
    def uses(self) -> np.ndarray:
        """The cosine with the centroid of the sense's uses, as far as the encoder does not speak instead."""
        rows = self.source.learnt_rows[self.senses]
        vectors = centred(use_vectors(self.contexts), self.source.background["static"])
        cosines = paired_products(vectors, self.owners, self.source.centroids.holding(rows), rows)
        return cosines * (1 - ENCODED_SHARE * (self.source.encoded[1][self.senses] >= 0))

    @property
    def encoded_uses(self) -> np.ndarray:
        """The same in the encoder's space. It reads only the words that it read in the build."""
        centroids, rows = self.source.encoded[0], self.source.encoded[1][self.senses]
        chosen = np.bincount(self.owners, rows >= 0, len(self.mentions)) > 0
        if not chosen.any():
            return np.zeros(len(rows))
        vectors = use_vectors(self.source.encoding.contexts(self.targets, chosen))
        vectors = centred(vectors, self.source.background["encoded"])
        return ENCODED_SHARE * paired_products(vectors, self.owners, centroids, rows)
