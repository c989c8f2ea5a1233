"""Comparing the words around a token with the profiles of its senses."""

import numpy as np

from senselib.maths.compiled import kernel

NEAR, WIDE = 5, 100  # tokens on each side
# How much the cosine with each window counts against the log prior. Fitted with the constants in `profiles`.
NEAR_SHARPNESS, WIDE_SHARPNESS = 3.2, 4.8


@kernel
def context_vectors(vectors: np.ndarray, rarities: np.ndarray, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A vector (t, d) for each target, whose dot product with a unit profile is the evidence for that sense.

    `rows` are the tokens' words, or -1. Each row of `places` (t, 4) gives the target's first token and its end, and the
    same for its text. A word counts by its rarity and by 1 / sqrt(distance); the target's own word does not count.
    """
    d = vectors.shape[1]
    contexts = np.zeros((len(places), d), np.float32)
    near, wide = np.empty(d, np.float32), np.empty(d, np.float32)
    for target in range(len(places)):
        start, end, text_start, text_end = places[target]
        near[:] = 0
        wide[:] = 0
        for at in range(max(text_start, start - WIDE), min(text_end, end + WIDE)):
            row, distance = rows[at], max(start - at, at - end + 1)
            if row >= 0 and distance > 0 and row != rows[start]:
                weight, vector = rarities[row] / np.sqrt(np.float32(distance)), vectors[row]
                total = near if distance <= NEAR else wide
                for k in range(d):
                    total[k] += weight * vector[k]
        near_square = wide_square = np.float32(1e-30)
        for k in range(d):
            wide[k] += near[k]
            near_square += near[k] * near[k]
            wide_square += wide[k] * wide[k]
        near_scale = np.float32(NEAR_SHARPNESS / np.sqrt(near_square))
        wide_scale = np.float32(WIDE_SHARPNESS / np.sqrt(wide_square))
        for k in range(d):
            contexts[target, k] = near_scale * near[k] + wide_scale * wide[k]
    return contexts


@kernel
def evidence(contexts: np.ndarray, profiles: np.ndarray, offsets: np.ndarray, senses: np.ndarray) -> np.ndarray:
    """contexts[i] . profiles[j] for each candidate j in senses[offsets[i]:offsets[i + 1]]."""
    products = np.empty(len(senses))
    for target in range(len(contexts)):
        for at in range(offsets[target], offsets[target + 1]):
            context, profile, product = contexts[target], profiles[senses[at]], np.float32(0)
            for k in range(len(context)):
                product += context[k] * profile[k]
            products[at] = product
    return products


def softmax(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Probabilities within each run offsets[i]:offsets[i + 1]. Runs may be empty."""
    sizes = np.diff(offsets)
    starts, sizes = offsets[:-1][sizes > 0], sizes[sizes > 0]
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes)
