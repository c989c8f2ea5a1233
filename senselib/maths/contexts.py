"""Comparing the words around a token with the profiles of its senses."""

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.vectors import unit

NEAR, WIDE = 5, 100  # tokens on each side
_NEAR_IN_USE = 0.3  # the wide context holds the near one already


@kernel
def context_vectors(vectors: np.ndarray, rarities: np.ndarray, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(2, t, d): the near and the wide context of each target, of unit length, or zeros if it has no known word.

    `rows` are the tokens' words, or -1. Each row of `places` (t, 4) gives the target's first token and its end, and the
    same for its text. A word counts by its rarity and by 1 / sqrt(distance); the target's own word does not count.
    """
    d = vectors.shape[1]
    contexts = np.zeros((2, len(places), d), np.float32)
    for target in range(len(places)):
        start, end, text_start, text_end = places[target]
        near, wide = contexts[0, target], contexts[1, target]
        own = rows[start] if start < end else -1
        for at in range(max(text_start, start - WIDE), min(text_end, end + WIDE)):
            row, distance = rows[at], max(start - at, at - end + 1)
            if row >= 0 and distance > 0 and row != own:
                weight, vector = rarities[row] / np.sqrt(np.float32(distance)), vectors[row]
                total = near if distance <= NEAR else wide
                for k in range(d):
                    total[k] += weight * vector[k]
        near_square = wide_square = np.float32(1e-30)
        for k in range(d):
            wide[k] += near[k]
            near_square += near[k] * near[k]
            wide_square += wide[k] * wide[k]
        near_scale, wide_scale = np.float32(1 / np.sqrt(near_square)), np.float32(1 / np.sqrt(wide_square))
        for k in range(d):
            near[k] *= near_scale
            wide[k] *= wide_scale
    return contexts


def use_vectors(contexts: np.ndarray) -> np.ndarray:
    """One unit vector (t, d) for each use, from its two `contexts` (2, t, d). Senses are learnt from these."""
    return unit(np.float32(_NEAR_IN_USE) * contexts[0] + contexts[1])


def centred(uses: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Unit `uses` (t, d) without the mean of all uses, which says only what the corpus is about. Zeros stay zeros."""
    return unit(uses - background * uses.any(axis=1, keepdims=True))


@kernel
def paired_products(left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
    """left[i] . right[j] for each pair of rows (i, j), or 0 where j is -1."""
    products = np.zeros(len(left_rows))
    for at in range(len(left_rows)):
        if right_rows[at] >= 0:
            a, b, product = left[left_rows[at]], right[right_rows[at]], np.float32(0)
            for k in range(len(a)):
                product += a[k] * b[k]
            products[at] = product
    return products


def mean_of_others(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each value (n,), the mean of the others in its group, shrunk toward 0 as if by one more."""
    group = np.unique(groups, return_inverse=True)[1]
    return (np.bincount(group, values)[group] - values) / np.bincount(group)[group]


def softmax(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Probabilities within each run offsets[i]:offsets[i + 1]. Runs may be empty."""
    sizes = np.diff(offsets)
    starts, sizes = offsets[:-1][sizes > 0], sizes[sizes > 0]
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
