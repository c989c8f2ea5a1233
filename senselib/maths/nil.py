"""Signs that a use means none of its term's senses.

One context is too noisy to judge by, so a term's uses are clustered. A cluster that is tight, yet far from every sense,
is a meaning that the network lacks. Shapes: n uses, m senses, k clusters and d dimensions.
"""

from dataclasses import dataclass

import numpy as np

from senselib.maths.contexts import softmax
from senselib.maths.vectors import spherical_kmeans, unit

# Three to five clusters, and a hard or a soft choice among them, did about equally well on CoarseWSD's training set.
_MOST_CLUSTERS, _USES_A_CLUSTER, _ROUNDS, _SHARPNESS = 4, 15, 8, 20.0
_TRUSTED_USES = 8  # a cluster of this many counts for half
_LONG_WORD, _SHORT_WORD = 10, 4  # letters
_MANY_PHRASES = 100
_OWN_FIELD = 0.15  # CRAFT has 0.13 for CL and 0.21 for UBERON; CoarseWSD has 0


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


def signs_of_nil(
    offsets: np.ndarray,
    cosines: np.ndarray,
    trust: np.ndarray,
    fit: np.ndarray,
    coherence: np.ndarray,
    own_fit: np.ndarray,
    short: np.ndarray,
    field: float,
) -> dict[str, np.ndarray]:
    """Features (n,) of each use, all 0 for a term that was never seen: without evidence a match stands.

    Use i has the entries offsets[i]:offsets[i + 1] of the next four arrays, one for each cluster of its term.
    `own_fit` (n,) is its own cosine with the nearest sense.
    """
    owners = np.repeat(np.arange(len(own_fit)), np.diff(offsets))
    weights = softmax(_SHARPNESS * cosines, offsets) * trust
    seen, cluster_fit, tight = (np.bincount(owners, weights * values, len(own_fit)) for values in (1, fit, coherence))
    signs = {"seen": seen, "cluster_fit": cluster_fit, "coherence": tight}
    signs |= {"own_fit": seen * own_fit, "short_word": seen * short}
    # In the network's own field a context says little, and only a base rate is left.
    at_home = min(field / _OWN_FIELD, 1)
    return {name: (1 - at_home) * values for name, values in signs.items()} | {"field": at_home * seen}


def shortness(tokens: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """From 1 for a short word, which tends to have other meanings, to 0 for a long one or a phrase."""
    return (tokens == 1) * np.clip((_LONG_WORD - letters) / (_LONG_WORD - _SHORT_WORD), 0, 1)


def field_of(counts: np.ndarray, is_phrase: np.ndarray) -> float:
    """How far a corpus is about the network's own field, from the `counts` of the terms that it has.

    Phrases hardly match by accident. Where many different ones make up much of the matches, single words are likely to
    be meant too, though their contexts say little: in a corpus on mice, "liver" keeps the same company as any organ.
    """
    return float(counts[is_phrase].sum() / max(counts.sum(), 1) * is_phrase.sum() / (is_phrase.sum() + _MANY_PHRASES))
