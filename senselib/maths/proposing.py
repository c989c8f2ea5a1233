"""What belongs with some known members: terms with a network's labels, and senses with a class.

Shapes: n items, f features and d dimensions.
"""

import numpy as np
from scipy import sparse

from senselib.maths.regression import fit_classes
from senselib.maths.vectors import unit

_PRODUCTS_AT_ONCE = 1 << 23
_SHRINKAGE = 1.0  # `python -m tests.fitting suggesting` tries others
_FREE_BIAS = 10.0  # a prior variance that hardly holds it
_SAMPLE, _FEW = 20_000, 10


def membership(features: np.ndarray, known: np.ndarray, prior: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """Weights (f + 1,), the bias last, of a logistic regression of `known` (n,) on `features` (n, f).

    Items that are not known count as outsiders. Those that are members all the same still score highest among them
    (Elkan and Noto 2008). Each weight is held to its `prior` (f,) by a penalty of `holds` (f,), so that a handful of
    known members changes little.
    """
    mean = features.mean(axis=0)
    inputs, base = np.column_stack([features - mean, np.ones(len(known))]), np.log((known.sum() + 1) / (len(known) + 1))
    start = np.append(prior, base)
    # Two classes have a vector of weights each, whose difference has twice the variance.
    variance = np.append(1 / holds, _FREE_BIAS) / 2
    outside, inside = fit_classes(inputs, np.column_stack([0 * known, inputs @ start]), known, variance, 1e-7)
    weights = start + inside - outside
    return np.append(weights[:-1], weights[-1] - mean @ weights[:-1])


def nearest(left: np.ndarray, right: np.ndarray, count: int) -> sparse.csr_matrix:
    """(left, right): each row's `count` largest products, if positive. Both sides are dense, or both sparse."""
    count, blocks, rows = min(count, right.shape[0]), [], 1 + _PRODUCTS_AT_ONCE // right.shape[0]
    columns = sparse.csr_matrix(right.T) if sparse.issparse(right) else right.T
    for start in range(0, left.shape[0], rows):
        products = left[start : start + rows] @ columns
        products = products.toarray() if sparse.issparse(products) else products
        best = np.argpartition(-products, count - 1, axis=1)[:, :count]
        values, bounds = np.take_along_axis(products, best, axis=1).clip(min=0), np.arange(len(best) + 1) * count
        blocks.append(sparse.csr_matrix((values.ravel(), best.ravel(), bounds), products.shape))
    return sparse.vstack(blocks, "csr")


def whitened(vectors: np.ndarray, shrinkage: float = _SHRINKAGE) -> np.ndarray:
    """Unit `vectors` (n, d) in a space where the directions that many of them share count for less. Zeros stay zeros.

    A cosine with the mean of a class's members is there a linear discriminant of the class against all the rest. The
    covariance is shrunk by `shrinkage` times its mean eigenvalue.
    """
    present = np.count_nonzero(vectors, axis=1) > 0
    sample = unit(vectors[np.flatnonzero(present)[:: 1 + present.sum() // _SAMPLE]])
    mean = sample.sum(axis=0) / (len(sample) + _FEW)  # the mean of a few vectors is their meaning, and must stay
    values, axes = np.linalg.eigh((sample - mean).T @ (sample - mean))
    weights = 1 / np.sqrt(
        values / max(values.mean(), 1e-9) + shrinkage * (1 + _FEW * len(values) / max(len(sample), 1))
    )
    transform = (axes * weights).astype(np.float32)
    return unit(unit(vectors) @ transform - (mean @ transform).astype(np.float32)) * present[:, None]


def class_scores(vectors: np.ndarray, members: np.ndarray, concepts: np.ndarray) -> np.ndarray:
    """Each unit vector's (n, d) cosine with the mean of the rows `members`, whose `concepts` each count once."""
    concept = np.unique(concepts, return_inverse=True)[1]
    return vectors @ unit((1 / np.bincount(concept)[concept]).astype(np.float32) @ vectors[members])
