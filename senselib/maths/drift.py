"""How words drift from their global vectors within one topic."""

import numpy as np

from senselib.maths.profiles import rarity
from senselib.maths.vectors import unit

_BAND_WORDS = 200  # enough for a steady median, and few enough to be of like frequency


def typical_drift(drifts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each word (V,), the median squared length of the drifts (V, d) of words about as frequent.

    Most words have one meaning, so this is how far estimation error alone moves a topic vector.
    """
    squares, typical = np.square(drifts).sum(axis=1), np.empty(len(drifts), np.float32)
    for band in np.array_split(np.argsort(counts, kind="stable"), max(1, len(counts) // _BAND_WORDS)):
        typical[band] = np.median(squares[band])
    return np.maximum(typical, 1e-12)


def topic_direction(homes: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A unit vector (d,) toward the words (V, d) whose `counts` in the topic exceed their `shares` of the corpus."""
    excess = counts / counts.sum() - shares / shares.sum()
    return unit((excess * rarity(shares)).astype(np.float32) @ homes)


def shrink(
    homes: np.ndarray,
    drifts: np.ndarray,
    counts: np.ndarray,
    direction: np.ndarray,
    among_neighbours: np.ndarray,
    own_weight: float = 0.2,
    topic_weight: float = 0.05,
    neighbour_weight: float = 0.5,
) -> np.ndarray:
    """Unit topic vectors (V, d) that keep little of their `drifts` from `homes` but the part `among_neighbours`.

    Training moves a frequent word far and a rare one hardly at all, which says more about counts than about meaning, so
    the rest is scaled to one typical length. On the even-numbered SCWS pairs, the weights score within 0.3 of the best
    that `tests.fitting drift` finds.
    """
    scaled = drifts / np.sqrt(typical_drift(drifts, counts))[:, None]
    return unit(homes + own_weight * scaled + topic_weight * direction + neighbour_weight * among_neighbours)


def widest_shift(vectors: np.ndarray, affinities: np.ndarray, trust: np.ndarray) -> tuple[float, int, int]:
    """The score and the two topics between which a word's vectors (k, d) differ most.

    The distance counts as far as the word is at home in both topics (`affinities`, summing to 1) and seen often enough
    there (`trust`, 0 to 1). Any word looks strange in a topic that it only strays into.
    """
    products = vectors @ vectors.T
    distances = np.sqrt(np.maximum(0, np.add.outer(products.diagonal(), products.diagonal()) - 2 * products))
    weights = np.sqrt(np.minimum(affinities * len(affinities), 2) / 2) * trust
    scores = distances * np.minimum.outer(weights, weights)
    a, b = divmod(int(scores.argmax()), len(scores))
    return float(scores[a, b]), a, b
