"""Score: named features times the model's weights, for each candidate and for "none"."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from senselib.errors import InputError
from senselib.maths.contexts import softmax
from senselib.model.candidates import SenseSource
from senselib.model.features import Features, InducedFeatures, NetworkFeatures
from senselib.model.induced_senses import InducedSenses
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.model.schema import NETWORK, TOPICS
from senselib.model.weights import weights_of


@dataclass(frozen=True)
class Evidence:
    """Each term is a feature times its weight. Explaining an answer is printing them."""

    features: Features
    weights: dict[str, float]
    none_weights: dict[str, float]

    @property
    def mentions(self) -> Mentions:
        return self.features.mentions

    @cached_property
    def terms(self) -> dict[str, np.ndarray]:
        """For each pair of mention and candidate."""
        return self._weighted(self.weights, "")

    @cached_property
    def none_terms(self) -> dict[str, np.ndarray]:
        """For each mention: the log odds that it means none of its candidates."""
        return self._weighted(self.none_weights, "none_")

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Of each candidate, given that the mention means one of them."""
        return softmax(np.sum([*self.terms.values()], axis=0), self.mentions.offsets)

    @cached_property
    def none(self) -> np.ndarray:
        """The probability of "none". A model that has learnt nothing of it never refuses."""
        if not self.none_terms:
            return np.zeros(len(self.mentions))
        return expit(np.sum([*self.none_terms.values()], axis=0))

    def _weighted(self, weights: dict[str, float], prefix: str) -> dict[str, np.ndarray]:
        if unknown := [name for name in weights if not hasattr(type(self.features), prefix + name)]:
            raise InputError(f"The model scores by {', '.join(unknown)}, which this senselib lacks. Upgrade it.")
        return {name: weight * getattr(self.features, prefix + name) for name, weight in weights.items()}


def score(source: SenseSource, mentions: Mentions) -> Evidence:
    weights = weights_of(source.space.folder.manifest)
    if isinstance(source, InducedSenses):
        return Evidence(InducedFeatures(source, mentions), weights[TOPICS], {})
    assert isinstance(source, NetworkSenses)
    return Evidence(NetworkFeatures(source, mentions), weights[NETWORK], weights["none"])
