"""The similarity of two words in their contexts."""

from dataclasses import dataclass

import numpy as np

from senselib.maths.vectors import cosine, unit
from senselib.model.parts import Parts
from senselib.model.schema import NETWORK
from senselib.model.space import Targets

# Chosen on the even-numbered SCWS pairs and WiC's training set.
_WORD, _SENSE, _CONTEXT = 1.0, 0.7, 0.2
_PRIOR_WEIGHT = 0.5  # two uses should match because their contexts agree, not because both fall back on the prior


@dataclass(frozen=True)
class Use:
    """Three unit vectors for one use of a word. Each is zeros if the model has none."""

    word: np.ndarray
    sense: np.ndarray
    context: np.ndarray


def use_of(parts: Parts, target: Targets) -> Use:
    space = parts.space
    word = sense = context = np.zeros(parts.folder.dimensions, np.float32)
    if not len(target.start):
        return Use(word, sense, context)
    row = space.row_of(target.keys[0])
    if row >= 0:
        word = sense = space.vectors[row]
    scores = parts.network.score(target, _PRIOR_WEIGHT) if NETWORK in parts.folder.sources else None
    if scores and len(scores.senses):
        sense = unit(scores.probabilities @ parts.network.profiles[scores.senses])
    elif row >= 0 and parts.folder.has("topics"):
        sense = unit(parts.topics.around(target)[0] @ parts.topics.word_vectors(row))
    return Use(word if row >= 0 else sense, sense, unit(space.contexts(target)[0]))


def similarity(a: Use, b: Use) -> float:
    """A weighted mean of three cosines: of the words, of their expected senses, and of their contexts."""
    total = _WORD * cosine(a.word, b.word) + _SENSE * cosine(a.sense, b.sense) + _CONTEXT * cosine(a.context, b.context)
    return float(total / (_WORD + _SENSE + _CONTEXT))
