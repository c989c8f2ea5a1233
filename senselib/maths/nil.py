"""Signs that a use means none of its term's senses.

One context is too noisy to judge by, so a term's uses are clustered. A cluster that is tight, yet far from every sense,
is a meaning that the network lacks. So is a term whose uses keep the company of other concepts as much as of its own.
Shapes: n uses, m senses, k clusters and d dimensions.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from senselib.maths.contexts import softmax
from senselib.maths.vectors import spherical_kmeans, unit

# Three to five clusters, and a hard or a soft choice among them, did about equally well on CoarseWSD's training set.
_MOST_CLUSTERS, _USES_A_CLUSTER, _ROUNDS, _SHARPNESS = 4, 15, 8, 20.0
_TRUSTED_USES = 8  # a cluster of this many counts for half
_LONG_WORD, _SHORT_WORD = 10, 4  # letters
_FIT_TO_COHERENCE = 1.5  # of 1, 1.5, 2 and 3, the best on the tuning sets
_MANY_PHRASES = 100
_HALF_AWAY = 0.05  # corpora of a taxonomy's own field have 0.07 to 0.46


@dataclass(frozen=True)
class Clusters:
    centroids: np.ndarray  # (k, d)
    trust: np.ndarray  # (k,)
    fit: np.ndarray  # (k,) the cosine with the nearest sense
    coherence: np.ndarray  # (k,) the length of the members' mean
    members: np.ndarray  # (n,) each use's cluster


def cluster(uses: np.ndarray, anchors: np.ndarray) -> Clusters:
    """Spherical k-means of the `uses` (n, d), starting from the first: they come in a random order."""
    count = min(_MOST_CLUSTERS, 1 + len(uses) // _USES_A_CLUSTER)
    members, sums = spherical_kmeans(uses, uses[:count], _ROUNDS if count > 1 else 1)
    centroids, sizes = unit(sums), np.bincount(members, minlength=count)
    coherence = np.linalg.norm(sums, axis=1) / (sizes + 2)  # two more, lest a lone use look tight
    return Clusters(centroids, sizes / (sizes + _TRUSTED_USES), (centroids @ anchors.T).max(axis=1), coherence, members)


def nearest_clusters(cosines: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How far each cluster speaks for a use. Use i has cosines[offsets[i]:offsets[i + 1]] with those of its term."""
    return softmax(_SHARPNESS * cosines, offsets)


def straying(coherence: np.ndarray, fit: np.ndarray) -> np.ndarray:
    """How much more a cluster's uses are like each other than like any of the senses."""
    return coherence - _FIT_TO_COHERENCE * fit


def overlaps(company: sparse.csr_matrix, own: sparse.csr_matrix, others: sparse.csr_matrix) -> np.ndarray:
    """(n,): how far the words around a term are those of a concept, as a damped z-score among `others` (k, V).

    `company` and `own` are (n, V), a row for each pair of term and concept. All rows are unit TF-IDF vectors.
    """
    cosines, rest = np.ravel(company.multiply(own).sum(axis=1)), (company @ others.T).toarray()
    # A concept that has few words shares none, which is no evidence against it.
    return np.arcsinh(np.maximum(cosines - rest.mean(axis=1), 0) / (rest.std(axis=1) + 1e-3))


def shortness(tokens: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """From 1 for a short word, which tends to have other meanings, to 0 for a long one or a phrase."""
    return (tokens == 1) * np.clip((_LONG_WORD - letters) / (_LONG_WORD - _SHORT_WORD), 0, 1)


def field_of(counts: np.ndarray, is_phrase: np.ndarray) -> float:
    """How far a corpus is about the network's own field, from the `counts` of the terms that it has.

    Phrases hardly match by accident. Where many different ones make up much of the matches, single words are likely to
    be meant too, though their contexts say little: in a corpus on mice, "liver" keeps the same company as any organ.
    """
    return float(counts[is_phrase].sum() / max(counts.sum(), 1) * is_phrase.sum() / (is_phrase.sum() + _MANY_PHRASES))


def away_from(field: float) -> float:
    """From 1 for a corpus on other matters, toward 0 for one on the network's own `field`."""
    return _HALF_AWAY / (_HALF_AWAY + field)
