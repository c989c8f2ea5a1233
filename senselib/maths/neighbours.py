"""The words that a word might mean, and how far a topic moves it among them."""

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.vectors import unit

POOL_WORDS = 20_000  # neighbours are drawn from the most frequent words, so the work grows with V and not with V x V
_EACH_ROUND = 64  # a round figure; the soft mean gives those further off little weight


def neighbours_of(vectors: np.ndarray, rows: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Rows (n, 128) of `pool` (P, d) near the unit `vectors` (n, d), which are themselves the words `rows`.

    The nearest words of "cell" are all biology. With their common direction taken out, the next are "jail" and
    "battery".
    """
    count = min(_EACH_ROUND, len(pool) // 3)
    nearest = _highest(vectors @ pool.T, count, rows[:, None])
    common = unit(pool[nearest].sum(axis=1))
    rest = vectors - np.einsum("nd,nd->n", vectors, common)[:, None] * common
    return np.hstack([nearest, _highest(rest @ pool.T, count, np.column_stack([rows, nearest]))])


@kernel
def _highest(scores: np.ndarray, count: int, barred: np.ndarray) -> np.ndarray:
    """The columns (n, count) of each row's highest scores, leaving out its `barred`. Far quicker than argpartition."""
    columns, best = np.zeros((len(scores), count), np.int64), np.empty(count, np.float32)
    for i in range(len(scores)):
        row, chosen = scores[i], columns[i]
        for column in barred[i]:
            if 0 <= column < len(row):
                row[column] = -np.inf
        best[:] = -np.inf
        for column in range(len(row) if count else 0):
            if row[column] > best[count - 1]:
                at = count - 1
                while at and best[at - 1] < row[column]:
                    best[at], chosen[at] = best[at - 1], chosen[at - 1]
                    at -= 1
                best[at], chosen[at] = row[column], column
    return columns


def drift_among(
    moved: np.ndarray, homes: np.ndarray, neighbours: np.ndarray, pool: np.ndarray, temperature: float = 0.1
) -> np.ndarray:
    """(n, d): the soft mean of each word's nearest `neighbours` as seen from `moved`, less that as seen from `homes`.

    Every word drifts toward its topic, but only an ambiguous one has neighbours far enough apart for this to be long.
    The `temperature` is from `tests.fitting drift`.
    """
    return _drift_among(moved, homes, neighbours, pool, temperature)


@kernel
def _drift_among(
    moved: np.ndarray, homes: np.ndarray, neighbours: np.ndarray, pool: np.ndarray, temperature: float
) -> np.ndarray:
    n, d = homes.shape
    drifts, odds = np.zeros((n, d), np.float32), np.empty((2, neighbours.shape[1]), np.float32)
    for i in range(n):
        after, before, drift = moved[i], homes[i], drifts[i]
        for j in range(neighbours.shape[1]):
            neighbour, a, b = pool[neighbours[i, j]], np.float32(0), np.float32(0)
            for k in range(d):
                a += after[k] * neighbour[k]
                b += before[k] * neighbour[k]
            odds[0, j], odds[1, j] = np.exp(a / temperature), np.exp(b / temperature)
        total_after, total_before = odds[0].sum(), odds[1].sum()
        for j in range(neighbours.shape[1]):
            neighbour, gain = pool[neighbours[i, j]], odds[0, j] / total_after - odds[1, j] / total_before
            for k in range(d):
                drift[k] += gain * neighbour[k]
    return drifts
