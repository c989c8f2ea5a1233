"""The two papers' pictures of one word, as points in a plane."""

import numpy as np

_SCALE = 100  # coordinates are whole numbers, to keep the page small


def derivation(weights: np.ndarray, senses: np.ndarray, centroids: np.ndarray, shown: np.ndarray) -> dict[str, list]:
    """A lemma, which is the mix of its senses (m, d), and those `shown` with their centroids."""
    points = _plane(np.vstack([weights @ senses, senses[shown], centroids[shown]]))
    return {"lemma": points[0], "senses": points[1 : 1 + len(shown)], "centroids": points[1 + len(shown) :]}


def alignment(before: np.ndarray, after: np.ndarray) -> dict[str, list]:
    """A word's topic vectors (k, d), as each topic's own space had them and as aligned."""
    return {"before": _plane(before), "after": _plane(after)}


def _plane(points: np.ndarray) -> list[list[int]]:
    """The first two principal components. A linear map keeps the lemma a mix of its senses."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    coordinates = axes[:, :-3:-1] * np.sqrt(variances[:-3:-1].clip(0))
    return (_SCALE * coordinates).round().astype(int).tolist()
