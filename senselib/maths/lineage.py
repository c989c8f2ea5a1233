"""How a word's new vector follows its old one, and which of its new senses descend from which of its old ones."""

import numpy as np

from senselib.maths.vectors import unit

# Of two vectors that may stand for one meaning. A topic in common is a second witness.
LEAST_COSINE, LEAST_IN_ONE_TOPIC = 0.8, 0.7


def pooled(new: np.ndarray, new_counts: np.ndarray, old: np.ndarray, old_counts: np.ndarray) -> np.ndarray:
    """Unit vectors (n, d): the mean of two trainings in one space, each weighted by the uses (n,) that it saw.

    Much of what differs between two trainings is chance, which the mean damps. A word whose uses have multiplied still
    goes where the new text takes it.
    """
    share = (old_counts / (old_counts + new_counts))[:, None].astype(np.float32)
    return unit((1 - share) * unit(new) + share * unit(old))


def descent(old: np.ndarray, new: np.ndarray, share_a_topic: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which pairs (m, n) are kept, split and merged, from unit vectors (m, d) and (n, d) in one space.

    A pair is kept if each is the other's nearest, and nearer than any other sense of its own model: all senses of a
    word lie near the word's vector, so a cosine alone would hand a lost sense's id to a new one. Every other sense
    goes to the nearest that is close to it or shares a topic with it, if that one gets two or more.
    """
    cosines = old @ new.T
    close = cosines >= np.where(share_a_topic, LEAST_IN_ONE_TOPIC, LEAST_COSINE)
    distinct = cosines > np.maximum.outer(_nearest_sibling(old), _nearest_sibling(new))
    kept = _best(cosines, 0) & _best(cosines, 1) & close & distinct

    related = close | share_a_topic
    nearness = np.where(related, cosines, -np.inf)
    split = _best(nearness, 0) & related & ~kept.any(axis=0)
    merged = _best(nearness, 1) & related & ~kept.any(axis=1, keepdims=True)
    split &= (split | kept).sum(axis=1, keepdims=True) > 1
    merged &= ((merged | kept).sum(axis=0) > 1) & ~split
    return kept, split, merged


def _best(values: np.ndarray, axis: int) -> np.ndarray:
    """True at the first greatest value along an axis."""
    best = np.zeros(values.shape, bool)
    if values.size:
        np.put_along_axis(best, values.argmax(axis, keepdims=True), True, axis)
    return best


def _nearest_sibling(vectors: np.ndarray) -> np.ndarray:
    return (vectors @ vectors.T).max(axis=1, initial=-1, where=~np.eye(len(vectors), dtype=bool))
