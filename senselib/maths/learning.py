"""Learning one term's senses from its uses, held to what the network says of them.

Shapes: n uses, m senses and d dimensions. Uses are unit vectors, without the mean of all uses.
`python -m tests.fitting learning` tries other values of the constants.
"""

from dataclasses import dataclass

import numpy as np

from senselib.maths.vectors import unit

UNLABELLED, NIL = -2, -1


@dataclass(frozen=True)
class Regularisation:
    """How firmly learning keeps to the network."""

    sharpness: float = 10.0  # of a cosine against a log share
    rounds: int = 3  # more would let a rare sense grow into a common one's uses
    anchor: float = 1.0  # the anchor's weight in a centroid, beside 1 for endless uses
    uses: float = 10.0  # this many uses count for half of endless ones
    relatives: float = 2.0  # this many uses of relatives count for half
    prior: float = 0.1  # the prior keeps this weight beside the uses' 1, however many there are


TAXONOMY = Regularisation()
WORDNET = Regularisation(
    sharpness=8.0, rounds=4, anchor=2.0
)  # its senses are fine, and a context tells them apart less well
_TOPIC_PRIOR = 10  # uses


@dataclass(frozen=True)
class Senses:
    centroids: list[np.ndarray]  # (m, d) in each space
    shares: np.ndarray  # (m,)
    responsibilities: np.ndarray  # (n, m); a row's sum falls short of 1 by the chance of "none"


def sampling_chances(counts: np.ndarray, candidates: np.ndarray, most: int, budget: int) -> np.ndarray:
    """The chance (terms,) of keeping a use, so that a term keeps `most` at most, and all terms `budget`.

    Where the budget is short, each term gets the same number for each of its `candidates`.
    """
    each = float(most)
    while (kept := np.minimum(counts, np.minimum(each * candidates, most))).sum() > budget and each > 1e-3:
        each *= 0.9
    return kept / np.maximum(counts, 1) * (budget > 0)


def anchors_of(
    profiles: np.ndarray, sums: np.ndarray, counts: np.ndarray, regularisation: Regularisation
) -> np.ndarray:
    """Unit `profiles` (m, d), drawn toward the `sums` of `counts` (m,) uses of each sense's unambiguous relatives."""
    return unit(profiles + unit(sums) * (counts / (counts + regularisation.relatives))[:, None].astype(np.float32))


def learn_senses(
    spaces: list[tuple[np.ndarray, np.ndarray]],
    cues: np.ndarray,
    meant: np.ndarray,
    prior: np.ndarray,
    regularisation: Regularisation,
) -> Senses:
    """Expectation maximisation of each sense's centroid and share.

    Each of `spaces` is the uses (n, d) and the anchors (m, d). `cues` (n, m) are log odds from spelling and grammar, or
    -inf where a sense is no candidate. `meant` (n,) is the chance that a use means any of the senses. `prior` (m,) sums
    to 1. An anchor never loosens: the uses would lead a rare sense off to half of a common one.
    """
    centroids, shares = [anchors for _, anchors in spaces], prior
    for _ in range(regularisation.rounds if len(prior) > 1 else 1):
        cosines = sum(uses @ centroid.T for (uses, _), centroid in zip(spaces, centroids, strict=True))
        scores = regularisation.sharpness * cosines + np.log(shares) + cues
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        guessed = meant[:, None] * odds / odds.sum(axis=1, keepdims=True)
        masses, weights = guessed.sum(axis=0), guessed.astype(np.float32)
        seen = (masses / (masses + regularisation.uses))[:, None]
        centroids = [
            unit(seen * unit(weights.T @ uses) + regularisation.anchor * anchors).astype(np.float32)
            for uses, anchors in spaces
        ]
        shares = share_of(masses, prior, len(prior) + regularisation.prior * guessed.sum())
    return Senses(centroids, shares, guessed)


def topic_ratios(topics: np.ndarray, responsibilities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(K, m + 1): in each of the `topics` (n,), the log ratio of a sense's share, and last of the odds of none."""
    counts = np.zeros((topics.max() + 1, len(shares)))
    np.add.at(counts, topics, responsibilities)
    meant, sizes = counts.sum(axis=1), np.bincount(topics)
    either = np.column_stack([meant, np.maximum(sizes - meant, 0)])
    overall = share_of(either.sum(axis=0), np.full(2, 0.5), 2)
    odds = np.log(share_of(either, overall, _TOPIC_PRIOR) / overall)
    return np.column_stack([np.log(share_of(counts, shares, _TOPIC_PRIOR) / shares), odds[:, 1] - odds[:, 0]])


def share_of(counts: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Shares (..., m) from `counts` (..., m), as if `strength` more uses had followed the prior."""
    return (counts + strength * prior) / (counts.sum(axis=-1, keepdims=True) + strength)
