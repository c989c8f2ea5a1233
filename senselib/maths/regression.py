"""Logistic regression under a Gaussian prior: the fit behind corrections, proposed terms and shipped weights."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator

from senselib.maths.contexts import softmax


def fit_softmax(
    design: np.ndarray | LinearOperator,
    offsets: np.ndarray,
    right: np.ndarray,
    variance: float | np.ndarray,
    fixed: np.ndarray | float = 0.0,
    shares: np.ndarray | float = 1.0,
    tolerance: float = 1e-9,
) -> np.ndarray:
    """The weights w (k,) under which choices scored by `fixed` + `design` @ w are likeliest to be `right`.

    Choice i is among the options offsets[i]:offsets[i + 1], and counts by its entry in `shares`. `design` is
    (options, k). A `fixed` score of -inf rules an option out. The prior of each weight has mean 0 and this `variance`.
    """
    sizes, scales = np.diff(offsets), np.sqrt(np.broadcast_to(variance, design.shape[1]))
    shares = np.broadcast_to(shares, len(sizes))

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(fixed + design @ (steps * scales), offsets)
        of_right = np.maximum(np.add.reduceat(chances * right, offsets[:-1]), 1e-300)
        errors = chances * (1 - right / np.repeat(of_right, sizes)) * np.repeat(shares, sizes)
        return steps @ steps / 2 - np.log(of_right) @ shares, steps + scales * (design.T @ errors)

    options = {"ftol": tolerance, "maxiter": 500}
    return scales * minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options).x


def fit_classes(
    inputs: np.ndarray, scores: np.ndarray, answers: np.ndarray, variance: np.ndarray, tolerance: float = 1e-4
) -> np.ndarray:
    """(m, d): for each class, weights on the `inputs` (n, d) that correct its `scores` (n, m) toward `answers` (n,)."""
    (count, classes), inputs = scores.shape, inputs.astype(np.float32)
    design = LinearOperator(
        (scores.size, classes * inputs.shape[1]),
        matvec=lambda weights: (inputs @ weights.reshape(classes, -1).T.astype(np.float32)).ravel(),
        rmatvec=lambda errors: (errors.reshape(count, classes).T.astype(np.float32) @ inputs).ravel(),
        dtype=np.float32,
    )
    right, offsets = (answers[:, None] == np.arange(classes)).ravel(), classes * np.arange(count + 1)
    return fit_softmax(design, offsets, right, np.tile(variance, classes), scores.ravel(), 1, tolerance).reshape(
        classes, -1
    )
