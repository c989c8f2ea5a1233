"""A score beside its baseline, with a paired bootstrap interval for the difference."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import rankdata

_RESAMPLES = 1000

Row = dict[str, Any]
Results = tuple[list[Row], list[str]]
Metric = Callable[[np.ndarray, np.ndarray], float]


def spearman(gold: np.ndarray, answers: np.ndarray) -> float:
    """0 if either side is constant."""
    a, b = (rankdata(values) - (len(gold) + 1) / 2 for values in (gold, answers))
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))


def accuracy(gold: np.ndarray, answers: np.ndarray) -> float:
    return float(np.mean(gold == answers))


def mean_credit(_: np.ndarray, credit: np.ndarray) -> float:
    return float(np.mean(credit))


def macro_f1(gold: np.ndarray, answers: np.ndarray) -> float:
    classes = max(gold.max(), answers.max()) + 1
    right, true, said = (np.bincount(labels, minlength=classes) for labels in (gold[gold == answers], gold, answers))
    seen = true + said > 0
    return float(np.mean(2 * right[seen] / (true + said)[seen]))


def compare(metric: Metric, gold: np.ndarray, answers: np.ndarray, baseline: np.ndarray, covered: np.ndarray) -> Row:
    """Percentages. Every item is scored; `covered` says for which the model had what it needed."""
    random = np.random.default_rng(0)
    samples = (random.integers(len(gold), size=len(gold)) for _ in range(_RESAMPLES))
    differences = [metric(gold[drawn], answers[drawn]) - metric(gold[drawn], baseline[drawn]) for drawn in samples]
    score, base = metric(gold, answers), metric(gold, baseline)
    return {
        "score": percent(score),
        "baseline": percent(base),
        "difference": percent(score - base),
        "interval": [percent(bound) for bound in np.quantile(differences, [0.025, 0.975])],
        "items": len(gold),
        "coverage": percent(np.mean(covered)),
    }


def percent(share: float | np.floating) -> float:
    return round(100 * float(share), 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
