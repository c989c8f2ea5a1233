"""Correcting a term's scores from labelled examples."""

import numpy as np

from senselib.maths.regression import fit_classes
from senselib.maths.vectors import unit

# Prior variances, from `python -m tests.fitting learning`. Corrections are chosen for being wrong, so they say less of
# how common a sense is than documents that are labelled in full.
CONTEXT_VARIANCE, ENCODED_VARIANCE = 2.0, 32.0
BIAS_VARIANCE, COMPLETE_BIAS_VARIANCE = 1.5, 8.0


def without_common_part(encoded: np.ndarray) -> np.ndarray:
    """One word's encoded uses (n, width), less the direction that they share.

    Weights along it would be a second bias, which the mentions that the encoder does not read would go without.
    """
    common = unit(encoded.sum(axis=0))
    return encoded - np.outer(encoded @ common, common)


def corrections(
    contexts: np.ndarray,
    scores: np.ndarray,
    answers: np.ndarray,
    bias_variance: float,
    variance: float | np.ndarray = CONTEXT_VARIANCE,
) -> np.ndarray:
    """(m, d + 1): for each class, weights on the `contexts` (n, d) and then a bias, to be added to its score.

    This is logistic regression on `answers` (n,) that starts from the model's own `scores` (n, m), in which -inf rules
    a class out. The prior is that nothing needs correcting, so an example that is already right changes little.
    `variance` is that of the prior, for all columns or for each.
    """
    variances = np.append(np.full(contexts.shape[1], variance), bias_variance)
    return fit_classes(np.column_stack([contexts, np.ones(len(contexts))]), scores, answers, variances).astype("f4")
