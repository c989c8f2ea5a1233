"""One lemma's network senses against its topic vectors."""

import numpy as np
from scipy.special import softmax

from senselib.maths.vectors import unit

# Round figures, of the size that a fit on SemCor suggests.
_TOPIC_SHARPNESS, _DRIFT_SHARPNESS = 4.0, 10.0
_TOPIC_IN_PROBE = 0.5
LEAST_COSINE = 0.5  # below this an induced sense gets no label
_EXPLAINED = 0.6  # above this cosine with some profile, it is not novel at all


def topic_mixes(profiles: np.ndarray, mix: np.ndarray, directions: np.ndarray, drifts: np.ndarray) -> np.ndarray:
    """The mix in each topic (k, m). A sense gains if its profile (m, d) lies toward the topic and the word's drift."""
    evidence = (_TOPIC_SHARPNESS * directions + _DRIFT_SHARPNESS * drifts) @ profiles.T
    return softmax(np.log(mix) + evidence, axis=1)


def match(
    profiles: np.ndarray, mixes: np.ndarray, vectors: np.ndarray, directions: np.ndarray, counts: np.ndarray
) -> tuple[int, float, float]:
    """For one induced sense, given by its topics: the likeliest network sense, its cosine, and the novelty.

    A sense is novel if it is far from every profile and belongs to its topics, as a name or an adverb does not.
    """
    word, topic = unit(counts @ vectors), unit(counts @ directions)
    cosines = profiles @ unit(word + _TOPIC_IN_PROBE * topic)
    best = int(np.argmax(counts @ mixes))
    novelty = max(0, _EXPLAINED - (profiles @ word).max()) * max(0, word @ topic)
    return best, float(cosines[best]), float(novelty)
