"""How a word's new vector follows its old one, and which of its new senses descend from which of its old ones."""

from typing import NamedTuple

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


class Senses(NamedTuple):
    """Two unit vectors (m, d) for each."""

    vectors: np.ndarray
    centroids: np.ndarray  # of their contexts, or zeros if the word had too few uses

    def take(self, rows: np.ndarray) -> "Senses":
        return Senses(self.vectors[rows], self.centroids[rows])


def descent(old: Senses, new: Senses, share_a_topic: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which pairs (m, n) are kept, split and merged, of one word's senses in one space.

    A pair is kept if each is the other's nearest, and they are close and distinct. Every other sense goes to the
    nearest that is close to it or shares a topic with it, if that one gets two or more.
    """
    cosines = old.vectors @ new.vectors.T
    close = cosines >= np.where(share_a_topic, LEAST_IN_ONE_TOPIC, LEAST_COSINE)
    kept = _best(cosines, 0) & _best(cosines, 1) & close & _distinct(old, new)

    related = close | share_a_topic
    nearness = np.where(related, cosines, -np.inf)
    split = _best(nearness, 0) & related & ~kept.any(axis=0)
    merged = _best(nearness, 1) & related & ~kept.any(axis=1, keepdims=True)
    split &= (split | kept).sum(axis=1, keepdims=True) > 1
    merged &= ((merged | kept).sum(axis=0) > 1) & ~split
    return kept, split, merged


def _distinct(old: Senses, new: Senses) -> np.ndarray:
    """The pairs that are nearer than either is to another sense of its own model.

    All senses of a word lie near the word's vector, so a cosine alone would hand a lost sense's id to a new one. Where
    that vector has drifted further than its senses lie apart, their contexts can still show it, if plainly.
    """
    by_vector, by_context = (
        np.maximum.outer(_nearest_sibling(before), _nearest_sibling(after))
        for before, after in zip(old, new, strict=True)
    )
    return (old.vectors @ new.vectors.T > by_vector) | (old.centroids @ new.centroids.T > (1 + by_context) / 2)


def _best(values: np.ndarray, axis: int) -> np.ndarray:
    """True at the first greatest value along an axis."""
    best = np.zeros(values.shape, bool)
    if values.size:
        np.put_along_axis(best, values.argmax(axis, keepdims=True), True, axis)
    return best


def _nearest_sibling(vectors: np.ndarray) -> np.ndarray:
    return (vectors @ vectors.T).max(axis=1, initial=-1, where=~np.eye(len(vectors), dtype=bool))
