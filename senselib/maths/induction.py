"""One word's senses from its uses: cut them into pieces, then merge the pieces that mean the same.

Any word's contexts fall into clusters, since it is used of many subjects. What marks another meaning is that other
words could stand in its place. Shapes: n uses, k senses and d dimensions. Uses are unit vectors, without the mean of
all uses. `python -m tests.fitting induction` and `lineage` try other values of the constants.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from senselib.maths.contexts import WIDE
from senselib.maths.vectors import spherical_kmeans, unit

LEAST_USES = 8  # of a sense
ENCODED_SHARE = 0.5  # of a cosine, for a word that the encoder has read
_MOST_PIECES, _USES_A_PIECE, _LEAST_SHARE = 16, 10, 0.03
_ROUNDS = 4
_TEMPERATURE = 0.05  # a neighbour whose cosine is 0.1 higher counts seven times as much
_ENOUGH_PASSAGES, _CAUTION, _MOST_CAUTION = 10_000, 0.2, 0.35


@dataclass(frozen=True)
class Splitting:
    sharpness: float = 20.0  # of a cosine against a log share
    pull: float = 0.7  # of a context on the choice of substitutes, beside 1 for the word
    margin: float = 0.15  # two senses' substitutes are this much less alike than each fits its own contexts
    alike: float = 0.55  # and the mean of the cosines of their contexts and of their substitutes is below this
    gap: float = 0.3  # and within this of the word's two most distinct senses, or else they are shades of one
    inertia: float = 0.1  # earlier senses give way only to evidence that is this much clearer

    def stricter(self, by: float) -> "Splitting":
        return replace(self, margin=self.margin + by, alike=self.alike - by, gap=self.gap - by)

    def for_corpus(self, passages: int, tokens: int) -> "Splitting":
        """Vectors from a few long passages know which words shared one, so each subject seems to have substitutes."""
        caution = np.clip(_CAUTION * np.log(_ENOUGH_PASSAGES / passages), 0, _MOST_CAUTION)
        return replace(self, margin=self.margin + float(caution) * min(1, tokens / passages / (2 * WIDE)))


class Word(NamedTuple):
    vector: np.ndarray  # (d,) unit
    neighbours: np.ndarray  # (m, d) unit
    uses: np.ndarray  # (n, d), in a random order
    encoded: np.ndarray | None  # (n, width), the same as the encoder read them
    components: np.ndarray  # (n,) the GMM's component for each use's topic
    earlier: np.ndarray | None = None  # (k, d) the centroids of its senses in the previous model


class Senses(NamedTuple):
    """The commonest first."""

    members: np.ndarray  # (n,) each use's sense
    centroids: np.ndarray  # (k, d) unit
    encoded: np.ndarray | None  # (k, width) unit
    vectors: np.ndarray  # (k, d) unit, among the words' vectors
    typicality: np.ndarray  # (n,) how much nearer a use is to its sense than to the others


def induce(word: Word, most: int, splitting: Splitting = Splitting()) -> Senses:
    """At `most` that many senses. Earlier ones stay, unless they have lost their uses or more are plainly there."""
    joint = word.uses
    if word.encoded is not None:
        shares = np.sqrt([1 - ENCODED_SHARE, ENCODED_SHARE], dtype=np.float32)
        joint = np.hstack([shares[0] * word.uses, shares[1] * word.encoded])
    if word.earlier is None:
        members = _afresh(word, joint, most, splitting)
    else:
        members = _renumbered((word.uses @ word.earlier.T).argmax(axis=1))
        members = _merged(word, members, most, splitting.stricter(-splitting.inertia))
        members = max(members, _afresh(word, joint, most, splitting.stricter(splitting.inertia)), key=np.max)
    members = np.argsort(np.argsort(-np.bincount(members), kind="stable"))[members]
    belongs = _one_hot(members)
    centroids, cosines = unit(belongs.T @ word.uses), joint @ unit(belongs.T @ joint).T
    typicality = (cosines * belongs).sum(axis=1) - (cosines * (1 - belongs)).max(axis=1)
    encoded = None if word.encoded is None else unit(belongs.T @ word.encoded)
    return Senses(members, centroids, encoded, sense_vectors(word, centroids), typicality)


def substitutes(word: Word, centroids: np.ndarray, pull: float) -> np.ndarray:
    """(k, d) unit: the soft mean of the word's neighbours, favouring those that fit each of the `centroids` (k, d)."""
    scores = (word.vector + np.float32(pull) * centroids) @ word.neighbours.T / np.float32(_TEMPERATURE)
    return unit(np.exp(scores - scores.max(axis=1, keepdims=True, initial=0)) @ word.neighbours)


def sense_vectors(
    word: Word, centroids: np.ndarray, pull: float = 0.7, substitute_weight: float = 0.5, context_weight: float = 0.2
) -> np.ndarray:
    """(k, d) unit: the word's vector, drawn toward each sense's substitutes and, if there are several, its contexts."""
    context_weight *= len(centroids) > 1
    return unit(word.vector + substitute_weight * substitutes(word, centroids, pull) + context_weight * centroids)


def _afresh(word: Word, joint: np.ndarray, most: int, splitting: Splitting) -> np.ndarray:
    members = _reassigned(joint, _pieces(joint, word.components), 1.5 * splitting.sharpness)
    members = _merged(word, members, most, splitting)
    return (
        _merged(word, _reassigned(joint, members, splitting.sharpness), most, splitting) if members.any() else members
    )


def _one_hot(members: np.ndarray) -> np.ndarray:
    return np.eye(members.max() + 1, dtype=np.float32)[members]


def _renumbered(members: np.ndarray) -> np.ndarray:
    return np.unique(members, return_inverse=True)[1]


def _pieces(uses: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Spherical k-means, starting from the mean of each component and from the first uses."""
    count, seeds = min(_MOST_PIECES, max(2, len(uses) // _USES_A_PIECE)), _one_hot(_renumbered(components))
    centroids = np.vstack([unit(seeds.T @ uses), uses[:count]])[: max(count, seeds.shape[1])]
    return _renumbered(spherical_kmeans(uses, centroids, 2 * _ROUNDS)[0])


def _reassigned(uses: np.ndarray, members: np.ndarray, sharpness: float) -> np.ndarray:
    """Expectation maximisation in which a use has no part in the centroid that it is compared with.

    In hundreds of dimensions a use would otherwise always stay with a small cluster, of whose mean it is so much.
    """
    shares = _one_hot(members)
    for _ in range(_ROUNDS):
        sums = shares.T @ uses
        products = uses @ sums.T
        squares = np.square(sums).sum(axis=1) - 2 * shares * products + np.square(shares)
        scores = sharpness * (products - shares) / np.sqrt(np.maximum(squares, 0.01)) + np.log(shares.sum(axis=0))
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
        shares = odds / odds.sum(axis=1, keepdims=True)
    return _renumbered(shares.argmax(axis=1))


def _sameness(word: Word, centroids: np.ndarray, large: np.ndarray, splitting: Splitting) -> np.ndarray:
    """(k, k): above 0 for the pairs of clusters that are one sense. `large` (k,) are those that could be senses."""
    others, fits = substitutes(word, centroids, splitting.pull), (centroids @ word.neighbours.T).max(axis=1, initial=0)
    of_substitutes = others @ others.T
    likeness = (centroids @ centroids.T + of_substitutes) / 2
    alike = min(splitting.alike, likeness[large][:, large].min(initial=1) + splitting.gap)
    return np.maximum(likeness - alike, of_substitutes - np.minimum.outer(fits, fits) + splitting.margin)


def _merged(word: Word, members: np.ndarray, most: int, splitting: Splitting) -> np.ndarray:
    """Joins the two clusters that are most alike, until all differ, none is tiny, and at `most` so many are left."""
    sums, sizes = _one_hot(members).T @ word.uses, np.bincount(members)
    least = max(LEAST_USES, _LEAST_SHARE * len(members))
    while len(sizes) > 1:
        sameness = _sameness(word, unit(sums), sizes >= least, splitting)
        np.fill_diagonal(sameness, -np.inf)
        a, b = divmod(int(sameness.argmax()), len(sizes))
        if sameness[a, b] < 0:
            if sizes.min() < least:
                a = int(sizes.argmin())
                b = int(sameness[a].argmax())
            elif len(sizes) <= most:
                break
        sums[b], sizes[b] = sums[b] + sums[a], sizes[b] + sizes[a]
        sums, sizes = np.delete(sums, a, axis=0), np.delete(sizes, a)
        members = np.where(members == a, b, members)
        members = members - (members > a)
    return members
