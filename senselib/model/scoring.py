"""Score: named features times the model's weights, for each candidate and for "none"."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from senselib.errors import InputError
from senselib.maths.contexts import softmax
from senselib.model.candidates import SenseSource
from senselib.model.features import Features, NetworkFeatures
from senselib.model.induced_features import InducedFeatures
from senselib.model.induced_senses import InducedSenses
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.model.schema import NETWORK, TOPICS
from senselib.model.weights import Weights, weights_of

# The encoder settles which sense is meant more often than whether any is.
_NONE_IN_DOUBT = 0.25


@dataclass(frozen=True)
class Evidence:
    """Each term is a feature times its weight. Explaining an answer is printing them."""

    features: Features
    weights: Weights  # each a number, or one for each pair
    none_weights: Weights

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

    @property
    def scores(self) -> np.ndarray:
        return np.sum([*self.terms.values()], axis=0)

    @property
    def none_scores(self) -> np.ndarray:
        """A model that has learnt nothing of "none" never refuses."""
        return np.sum([*self.none_terms.values()], axis=0) if self.none_terms else np.full(len(self.mentions), -np.inf)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Of each candidate, given that the mention means one of them."""
        return softmax(self.scores, self.mentions.offsets)

    @cached_property
    def none(self) -> np.ndarray:
        return expit(self.none_scores)

    @property
    def doubt(self) -> np.ndarray:
        """For each mention, roughly the chance that a closer reading would change its answer."""
        other_sense = 1 - np.maximum.reduceat(self.probabilities, self.mentions.offsets[:-1])
        if not (isinstance(self.features, NetworkFeatures) and "seen" in self.none_weights):
            return other_sense
        # Where contexts say nothing of "none", neither does the encoder.
        return np.maximum(other_sense, _NONE_IN_DOUBT * self.features.none_seen * np.minimum(self.none, 1 - self.none))

    def _weighted(self, weights: Weights, prefix: str) -> dict[str, np.ndarray]:
        if unknown := [name for name in weights if not hasattr(type(self.features), prefix + name)]:
            raise InputError(f"The model scores by {', '.join(unknown)}, which this senselib lacks. Upgrade it.")
        return {name: weight * getattr(self.features, prefix + name) for name, weight in weights.items()}


def score(source: SenseSource, mentions: Mentions, refusing: bool = True, without: Collection[str] = ()) -> Evidence:
    """Unless `refusing`, "none" is not scored. `without` names features of the network's senses to leave out."""
    manifest = source.space.folder.manifest
    weights = weights_of(manifest)
    if isinstance(source, InducedSenses):
        learnt = source.is_learnt and "induced" in weights
        return Evidence(InducedFeatures(source, mentions), weights["induced" if learnt else TOPICS], {})
    assert isinstance(source, NetworkSenses)

    def of_senses(group: Weights) -> Weights:
        usual = {name: weight for name, weight in group[NETWORK].items() if name not in without}
        if "bare" in group and features.is_bare.any():
            return _where(features.is_bare, usual | group["bare"], usual)
        return usual

    features = NetworkFeatures(source, mentions)
    static = Evidence(features, of_senses(weights), weights["none"] if refusing else {})
    if "encoded" not in weights:
        return static
    # The encoder is a thousand times as slow, so it reads only what word vectors leave in doubt.
    doubtful = features.doubtful = static.doubt > manifest["settings"]["encoder"]["doubt"]
    return Evidence(
        features,
        _where(doubtful[mentions.owners], of_senses(weights["encoded"]), static.weights),
        _where(doubtful, weights["encoded"]["none"], static.none_weights) if refusing else {},
    )


def _where(chosen: np.ndarray, weights: Weights, others: Weights) -> Weights:
    return {name: np.where(chosen, weights.get(name, 0), others.get(name, 0)) for name in others | weights}
