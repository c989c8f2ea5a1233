"""One topic's vectors, from its own space to the global one: anchors, rotation and shrinking."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from senselib.maths.anchors import anchor_scores, procrustes
from senselib.maths.drift import shrink, topic_direction, typical_drift
from senselib.maths.vectors import unit

LEAST_SHARED_WORDS = 4  # of which half become anchors


class TopicWords(NamedTuple):
    vectors: np.ndarray  # (V, d) unit, in the topic's space
    global_vectors: np.ndarray  # (V, d) unit, or zeros for a word that has none
    starts: np.ndarray | None  # (V, d) in the topic's space, where a warm start began
    counts: np.ndarray  # (V,) in the topic
    shares: np.ndarray  # (V,) of the whole corpus


class Aligned(NamedTuple):
    vectors: np.ndarray  # (V, d)
    noise: np.ndarray  # (V,) the squared distance of a typical word with that count from its global vector
    anchors: np.ndarray  # rows, the most stable first
    error: float  # the anchors' mean squared distance from their global vectors
    rotation: np.ndarray  # (d, d)
    direction: np.ndarray  # (d,)
    shift: np.ndarray  # (d,)


def align_topic(
    words: TopicWords,
    most_anchors: int,
    random: np.random.Generator | None = None,
    drift_among_neighbours: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> Aligned | None:
    """None if too few words have a global vector. With `random`, anchors are drawn by chance.

    Vectors are shrunk only if there is a drift_among_neighbours(moved, homes), which takes and gives arrays (V, d).
    """
    has_global = words.global_vectors.any(axis=1, keepdims=True)
    shared = np.flatnonzero(has_global)
    if len(shared) < LEAST_SHARED_WORDS:
        return None
    scores = (
        random.random(len(shared)) if random else anchor_scores(words.vectors[shared], words.global_vectors[shared])
    )
    anchors = shared[np.argsort(scores, kind="stable")[: min(most_anchors, len(shared) // 2)]]
    rotation = procrustes(words.vectors[anchors], words.global_vectors[anchors]).astype(np.float32)
    vectors = words.vectors @ rotation
    error = float(np.square(vectors[anchors] - words.global_vectors[anchors]).sum(axis=1).mean())

    # A word's home is its global vector, or the best stand-in. Its drift counts from its warm start if it had one,
    # since given vectors differ from the corpus's in ways that have nothing to do with the topic.
    if words.starts is None:
        homes = origins = np.where(has_global, words.global_vectors, vectors)
    else:
        origins = words.starts @ rotation
        homes = np.where(has_global, words.global_vectors, origins)
    direction = topic_direction(homes, words.counts, words.shares)
    if drift_among_neighbours:
        drifts = vectors - origins
        vectors = shrink(homes, drifts, words.counts, direction, drift_among_neighbours(unit(homes + drifts), homes))
    shift = (vectors - homes).mean(axis=0)
    noise = typical_drift(vectors - homes - shift, words.counts)
    return Aligned(vectors, noise, anchors, error, rotation, direction, shift)
