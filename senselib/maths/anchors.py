"""Aligning a topic's space with the global one (Briakou et al. 2019)."""

import numpy as np

_ROWS_AT_ONCE = 8192


def anchor_scores(topic: np.ndarray, target: np.ndarray) -> np.ndarray:
    """How far each word's similarities to all words differ between two spaces: |X x_i - Y y_i|^2, shape (V,).

    X = `topic` and Y = `target`, the global space, are unit rows (V, d) of the same words. Expanding the square
    avoids any V x V matrix: the score is z_i' [[X'X, -X'Y], [-Y'X, Y'Y]] z_i with z_i = (x_i, y_i).
    The terms nearly cancel, hence float64.
    """
    d = topic.shape[1]
    pieces = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(topic), _ROWS_AT_ONCE)]
    gram = np.zeros((d + target.shape[1],) * 2)
    for piece in pieces:
        z = np.hstack([topic[piece], target[piece]], dtype=np.float64)
        gram += z.T @ z
    gram[:d, d:] *= -1
    gram[d:, :d] *= -1
    scores = np.empty(len(topic))
    for piece in pieces:
        z = np.hstack([topic[piece], target[piece]], dtype=np.float64)
        scores[piece] = np.einsum("vd,vd->v", z @ gram, z)
    return scores


def procrustes(topic: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The rotation R (d, d) that minimises |topic @ R - target|^2 over the anchors' rows (A, d).

    With fewer anchors than dimensions many rotations do; the faint identity picks the one that turns least.
    """
    cross = topic.astype(np.float64).T @ target
    left, _, right = np.linalg.svd(cross + 1e-7 * np.eye(len(cross)))
    return left @ right
