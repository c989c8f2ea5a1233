"""A score beside its baseline, with a paired bootstrap interval for the difference."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import bootstrap, spearmanr
from sklearn.metrics import f1_score, roc_auc_score

RESAMPLES = 1000

Row = dict[str, Any]
Results = dict[str, list]  # tables of rows by name, `results` among them, and the `notes` that explain them
Metric = Callable[[np.ndarray, np.ndarray], float]


def spearman(gold: np.ndarray, answers: np.ndarray) -> float:
    """0 if either side is constant."""
    return float(spearmanr(gold, answers).statistic) if np.ptp(gold) and np.ptp(answers) else 0.0


def accuracy(gold: np.ndarray, answers: np.ndarray) -> float:
    return float(np.mean(gold == answers))


def mean_credit(_: np.ndarray, credit: np.ndarray) -> float:
    return float(np.mean(credit))


def ratio(_: np.ndarray, counts: np.ndarray) -> float:
    """Each item (n, 2) adds to a numerator and a denominator, as a document does to precision."""
    above, below = counts.sum(axis=0)
    return float(above / below) if below else 0.0


def macro_f1(gold: np.ndarray, answers: np.ndarray) -> float:
    return float(f1_score(gold, answers, average="macro"))


def compare(metric: Metric, gold: np.ndarray, answers: np.ndarray, baseline: np.ndarray, covered: np.ndarray) -> Row:
    """Percentages. Every item is scored; `covered` says for which the model had what it needed."""

    def difference(drawn: np.ndarray) -> float:
        return metric(gold[drawn], answers[drawn]) - metric(gold[drawn], baseline[drawn])

    score, base = metric(gold, answers), metric(gold, baseline)
    interval = score - base, score - base
    if len(gold) > 1:
        items, random = np.arange(len(gold)), np.random.default_rng(0)
        drawn = bootstrap([items], difference, n_resamples=RESAMPLES, batch=50, method="percentile", rng=random)
        interval = drawn.confidence_interval
    return {
        "score": percent(score),
        "baseline": percent(base),
        "difference": percent(score - base),
        "interval": [percent(bound) for bound in interval],
        "items": len(gold),
        "coverage": percent(np.mean(covered)),
    }


def calibration_error(probabilities: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The gap between mean probability and share right in bins of equal width, averaged by their sizes."""
    in_bin = np.minimum(probabilities * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(in_bin, probabilities - right)).sum() / len(right))


def auc(probabilities: np.ndarray, right: np.ndarray) -> float | None:
    """The chance that a right answer is held likelier than a wrong one, if there are both."""
    return round(float(roc_auc_score(right, probabilities)), 3) if right.min() != right.max() else None


def percent(share: float | np.floating) -> float:
    return round(100 * float(share), 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
