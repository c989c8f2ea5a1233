"""How many links are right, from the model's probabilities and a random audit of some.

A concept's links tend to be right or wrong together. So each concept has a share right, drawn from a Beta around the
model's mean probability for it. The audit tells how far those probabilities are out in all, and how far concepts
differ, and then corrects the concepts that it has rows of.
"""

import numpy as np
from scipy import sparse, stats
from scipy.special import expit, logit, softmax

_SHIFTS, _SHIFT_SPREAD = np.linspace(-5, 5, 101), 1.5  # of the log odds
_CONCENTRATIONS = np.array([0.25, 0.5, 1, 2, 4])  # of the Beta; even a large audit must leave room for a bad term
_DRAWS, _TAIL = 40, 0.025


def _beta(chances: np.ndarray, shift: float, concentration: float) -> tuple[np.ndarray, np.ndarray]:
    mean = expit(logit(chances.clip(0.02, 0.98)) + shift)
    return concentration * mean, concentration * (1 - mean)


def _draws(chances: np.ndarray, audited: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(draws, 2): shifts and concentrations, at even steps through their posterior."""
    seen, grid = audited > 0, np.array([(shift, each) for shift in _SHIFTS for each in _CONCENTRATIONS])
    fits = [stats.betabinom.logpmf(right[seen], audited[seen], *_beta(chances[seen], *point)).sum() for point in grid]
    posterior = softmax(np.array(fits) - (grid[:, 0] / _SHIFT_SPREAD) ** 2 / 2)
    return grid[np.searchsorted(np.cumsum(posterior), (np.arange(_DRAWS) + 0.5) / _DRAWS)]


def right_links(
    concepts: np.ndarray,
    links: np.ndarray,
    expected: np.ndarray,
    audited: np.ndarray,
    right: np.ndarray,
    sums: sparse.csr_matrix,
) -> np.ndarray:
    """(3, rows): the estimate and the ends of its 95% interval, for each row of `sums` (rows, cells).

    A cell has `links` of one of the `concepts`, whose probabilities add up to `expected`. Of those `audited`, so many
    were `right`. A row sums cells of different concepts.
    """
    in_all, of_concept, seen, seen_right = (np.bincount(concepts, each) for each in (links, expected, audited, right))
    chances, rest = of_concept / in_all.clip(1), (links - audited).astype(float)
    mean, square = np.zeros((2, sums.shape[0]))
    for point in _draws(chances, seen, seen_right):
        a, b = _beta(chances, *point)
        share, weight = ((a + seen_right) / (a + b + seen))[concepts], (a + b + seen)[concepts]
        total = sums @ (rest * share)
        mean += total / _DRAWS
        square += (total**2 + sums @ (rest * share * (1 - share) * (weight + rest) / (weight + 1))) / _DRAWS
    # The sum's share of the unaudited links is taken to be the Beta that has its mean and variance.
    known, unknown = sums @ right, sums @ rest
    share = (mean / unknown.clip(1)).clip(1e-6, 1 - 1e-6)
    weight = (share * (1 - share) * unknown**2 / (square - mean**2).clip(1e-9) - 1).clip(1e-3, 1e6)
    low, high = (unknown * stats.beta.ppf(end, weight * share, weight * (1 - share)) for end in (_TAIL, 1 - _TAIL))
    return known + np.array([mean, np.floor(np.minimum(low, mean)), np.ceil(np.maximum(high, mean))])
