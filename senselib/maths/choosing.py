"""Choosing the mentions to label: those whose labels would settle the most doubt.

Shapes: n mentions and d dimensions. `python -m tests.fitting reviewing` tries other values of the constants.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

WITNESSES = 300  # of one term: the mentions that stand for all its others


@dataclass(frozen=True)
class Settling:
    """What a label is taken to be worth."""

    shared: float = 0.01  # how far it settles a use of its term in a context that is nothing like its own
    nearness: float = 2.0  # the power of the cosine, for the rest
    surprise: float = 0.5  # the power of its own doubt, since a label that the model expects teaches little


SETTLING = Settling()


def thinned(terms: np.ndarray, draws: np.ndarray, totals: np.ndarray, each: int, most: int) -> np.ndarray:
    """The mentions with the lowest `draws`, in order of term and draw: `each` of a term and `most` in all, at most.

    Where `most` is short, a term's share follows its entry in `totals`.
    """
    order = np.lexsort((draws, terms))
    rank = np.arange(len(order)) - np.searchsorted(terms[order], terms[order])
    order, rank = order[rank < each], rank[rank < each]
    return order[np.sort(np.argsort((rank + 1) / totals[terms[order]], kind="stable")[:most])]


def most_settling(
    terms: np.ndarray,
    uses: np.ndarray,
    doubt: np.ndarray,
    totals: np.ndarray,
    count: int,
    settling: Settling = SETTLING,
) -> dict[int, float]:
    """`count` mentions and their worth, the best first. Each is chosen as if those before it had been labelled.

    The mentions come as `thinned` leaves them, with their unit `uses` (n, d) and their `doubt` (n,) above 0. `totals`
    has the doubt of all the uses of each term, sampled or not.
    """
    numbers, starts, sizes = np.unique(terms, return_index=True, return_counts=True)
    turns = (
        _in_turn(start, uses[start : start + size], doubt[start : start + size], totals[term], settling)
        for term, start, size in zip(numbers.tolist(), starts.tolist(), sizes.tolist(), strict=True)
    )
    return {at: -float(negated) for negated, at in islice(heapq.merge(*turns), count)}


def _in_turn(
    first: int, uses: np.ndarray, doubt: np.ndarray, total: float, settling: Settling
) -> Iterator[tuple[float, int]]:
    """(-worth, mention) for one term. Worth only falls, so the terms' turns can be merged."""

    def settled_by(others: np.ndarray) -> np.ndarray:
        return settling.shared + (1 - settling.shared) * np.clip(uses @ others.T, 0, 1) ** settling.nearness

    reach, at_stake = settled_by(uses[:WITNESSES]), doubt[:WITNESSES] * total / doubt[:WITNESSES].sum()
    unsettled, taken = np.ones(len(uses)), np.zeros(len(uses), bool)
    for _ in range(len(uses)):
        worth = doubt**settling.surprise * unsettled * (reach @ (at_stake * unsettled[:WITNESSES]).astype(np.float32))
        best = int(np.argmax(np.where(taken, -1, worth)))
        yield -worth[best], first + best
        taken[best] = True
        unsettled *= 1 - settled_by(uses[best])
