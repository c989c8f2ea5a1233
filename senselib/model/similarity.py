"""The similarity of two words in their contexts."""

from dataclasses import dataclass, replace

import numpy as np

from senselib.maths.vectors import cosine, unit
from senselib.model.parts import Parts
from senselib.model.schema import NETWORK, TOPICS
from senselib.model.scoring import score
from senselib.model.space import Targets
from senselib.model.weights import Weights, weights_of

_BEFORE_CONTEXT = ("prior", "share", "name_in_lower_case", "common_word_capitalised", "verb_cue")
# WiC's sentences are largely WordNet's own illustrations, so a similarity that read them could not be measured fairly.
_UNREAD = ("illustrations", "encoded_illustrations")


@dataclass(frozen=True)
class Use:
    """Three unit vectors for one use of a word. Each is zeros if the model has none."""

    word: np.ndarray
    sense: np.ndarray
    context: np.ndarray


def similarity_weights(parts: Parts) -> Weights:
    return weights_of(parts.folder.manifest)["similarity"]


def induced_prototypes(parts: Parts, target: Targets) -> tuple[np.ndarray, np.ndarray] | None:
    """The vectors (m, d) and probabilities (m,) of one target's senses, if the model induced senses from uses."""
    if not (parts.folder.has("induced_background") and len(mentions := parts.induced.mentions(target))):
        return None
    return parts.induced.vectors[parts.induced.rows[mentions.senses]], score(parts.induced, mentions).probabilities


def use_of(parts: Parts, target: Targets, weights: Weights | None = None) -> Use:
    space = parts.space
    word = sense = context = np.zeros(parts.folder.dimensions, np.float32)
    if not len(target.start):
        return Use(word, sense, context)
    row = space.row_of(target.keys[0])
    if row >= 0:
        word = sense = space.vectors[row]
    if NETWORK in parts.folder.sources and len(mentions := parts.network.mentions(target)):
        evidence = score(parts.network, mentions, without=_UNREAD)
        # Two uses should match because their contexts agree, not because both fall back on the prior.
        damping = (weights or similarity_weights(parts))["prior"]
        damped = {name: weight * damping for name, weight in evidence.weights.items() if name in _BEFORE_CONTEXT}
        probabilities = replace(evidence, weights=evidence.weights | damped).probabilities
        sense = unit(probabilities @ parts.network.profiles[mentions.senses])
    elif row >= 0 and parts.folder.has("topics"):
        sense = unit(parts.topics.around(target)[0] @ parts.topics.word_vectors(row))
        if induced := induced_prototypes(parts, target):
            sense = unit(sense + unit(induced[1] @ induced[0]))
    near, wide = space.contexts(target)[:, 0]
    windows = weights_of(parts.folder.manifest)[TOPICS]
    return Use(word if row >= 0 else sense, sense, unit(windows["near"] * near + windows["wide"] * wide))


def similarity(a: Use, b: Use, weights: Weights) -> float:
    """A weighted mean of three cosines: of the words, of their expected senses, and of their contexts."""
    cosines = {name: cosine(vector, vars(b)[name]) for name, vector in vars(a).items()}
    return float(np.average([*cosines.values()], weights=[weights[name] for name in cosines]))
