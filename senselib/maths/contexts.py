"""Comparing the words around a token with the profiles of its senses."""

import numpy as np

from senselib.maths.compiled import kernel, ordered_kernel
from senselib.maths.lanes import LANES, load, multiply_add, spread, store
from senselib.maths.vectors import unit

NEAR, WIDE = 5, 100  # tokens on each side
_NEAR_IN_USE = 0.3  # the wide context holds the near one already
_TOGETHER = 4  # targets that share one pass over their words' vectors
_NEARNESS = (1 / np.sqrt(np.arange(WIDE + 1).clip(1))).astype(np.float32)


@kernel
def context_vectors(vectors: np.ndarray, rarities: np.ndarray, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(2, t, d): the near and the wide context of each target, of unit length, or zeros if it has no known word.

    `rows` are the tokens' words, or -1. Each row of `places` (t, 4) gives the target's first token and its end, and the
    same for its text. A word counts by its rarity and by 1 / sqrt(distance); the target's own word does not count.
    """
    contexts = np.empty((2, len(places), vectors.shape[1]), np.float32)
    sums, first = np.empty((2, _TOGETHER, vectors.shape[1]), np.float32), 0
    while first < len(places):
        last = first + 1
        while last < min(first + _TOGETHER, len(places)) and 0 <= places[last, 0] - places[first, 0] <= WIDE:
            last += 1
        for window, (nearest, farthest) in enumerate(((1, NEAR), (NEAR + 1, WIDE))):
            words, weights = _weigh(rarities, rows, places[first:last], nearest, farthest)
            _add_up(vectors, words, weights, sums[window])
        for target in range(first, last):
            _normalise(sums[0, target - first], sums[1, target - first], contexts[0, target], contexts[1, target])
        first = last
    return contexts


@kernel
def _weigh(
    rarities: np.ndarray, rows: np.ndarray, places: np.ndarray, nearest: int, farthest: int
) -> tuple[np.ndarray, np.ndarray]:
    """The known words (n,) around a few targets, and their weights (n, 4) for each, which are 0 out of its range."""
    low, high = max(0, places[0, 0] - farthest), min(len(rows), places[:, 1].max() + farthest)
    known = low + np.flatnonzero(rows[low:high] >= 0)
    words, weights = rows[known], np.zeros((len(known), _TOGETHER), np.float32)
    for target in range(len(places)):
        start, end, text_start, text_end = places[target]
        own = rows[start] if start < end else -1
        for i, at in enumerate(known):
            distance = max(start - at, at - end + 1)
            if nearest <= distance <= farthest and text_start <= at < text_end and words[i] != own:
                weights[i, target] = rarities[words[i]] * _NEARNESS[distance]
    return words, weights


@ordered_kernel
def _add_up(vectors: np.ndarray, words: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    """sums = weights.T @ vectors[words], added in order, so that no target's sum depends on the others."""
    d = vectors.shape[1]
    if d < 2 * LANES:
        sums[:] = 0
        for i in range(len(words)):
            for target in range(_TOGETHER):
                for k in range(d):
                    sums[target, k] += weights[i, target] * vectors[words[i], k]
        return
    for step in range(0, d, 2 * LANES):
        k = min(step, d - 2 * LANES)  # the last stretch overlaps the one before
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = spread(np.float32(0))
        for i in range(len(words)):
            a, b = load(vectors, words[i] * d + k), load(vectors, words[i] * d + k + LANES)
            w0, w1, w2, w3 = spread(weights[i, 0]), spread(weights[i, 1]), spread(weights[i, 2]), spread(weights[i, 3])
            a0, b0 = multiply_add(w0, a, a0), multiply_add(w0, b, b0)
            a1, b1 = multiply_add(w1, a, a1), multiply_add(w1, b, b1)
            a2, b2 = multiply_add(w2, a, a2), multiply_add(w2, b, b2)
            a3, b3 = multiply_add(w3, a, a3), multiply_add(w3, b, b3)
        for target, (a, b) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
            store(sums, target * d + k, a)
            store(sums, target * d + k + LANES, b)


@kernel
def _normalise(inner: np.ndarray, outer: np.ndarray, near: np.ndarray, wide: np.ndarray) -> None:
    near_square = wide_square = np.float32(1e-30)
    for k in range(len(inner)):
        near_square += inner[k] ** 2
        wide_square += (inner[k] + outer[k]) ** 2
    near_scale, wide_scale = np.float32(1 / np.sqrt(near_square)), np.float32(1 / np.sqrt(wide_square))
    for k in range(len(inner)):
        near[k], wide[k] = inner[k] * near_scale, (inner[k] + outer[k]) * wide_scale


def use_vectors(contexts: np.ndarray) -> np.ndarray:
    """One unit vector (t, d) for each use, from its two `contexts` (2, t, d). Senses are learnt from these."""
    return unit(np.float32(_NEAR_IN_USE) * contexts[0] + contexts[1])


def centred(uses: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Unit `uses` (t, d) without the mean of all uses, which says only what the corpus is about. Zeros stay zeros."""
    moved = uses - background
    moved[np.einsum("td,td->t", uses, uses) == 0] = 0
    return unit(moved)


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


def cosine_with_sum(with_a: np.ndarray, with_b: np.ndarray, between: np.ndarray) -> np.ndarray:
    """The cosine with a + b, from those with the unit vectors a and b and the one `between` them."""
    return (with_a + with_b) / np.sqrt(np.maximum(2 + 2 * between, 1e-6))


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
