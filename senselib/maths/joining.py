"""One lemma's network senses against its topic vectors."""

import numpy as np
from scipy.special import softmax

from senselib.maths.learning import Regularisation, learn_senses, share_of
from senselib.maths.vectors import unit

# Round figures, not fitted: no data set labels induced senses. The `discover` benchmark measures their novelty.
_TOPIC_IN_PROBE = 0.5  # the topic counts half as much as the word
_LEAST_COSINE = 0.5  # below this an induced sense gets no label
_EXPLAINED = 0.6  # above this cosine with some profile, it is not novel at all
_ESTIMATE_USES = 3  # an estimated mix counts as this many uses


def topic_mixes(
    profiles: np.ndarray,
    mix: np.ndarray,
    directions: np.ndarray,
    drifts: np.ndarray,
    topic_sharpness: float = 4.0,
    drift_sharpness: float = 10.0,
) -> np.ndarray:
    """The mix in each topic (k, m). A sense gains if its profile (m, d) lies toward the topic and the word's drift.

    The sharpnesses are set above their fit on general prose (about 2 and 2, by `tests.fitting joining`), so that a
    specialised topic can overrule the counts.
    """
    evidence = (topic_sharpness * directions + drift_sharpness * drifts) @ profiles.T
    return softmax(np.log(mix) + evidence, axis=1)


def counted_mixes(
    profiles: np.ndarray,
    mix: np.ndarray,
    uses: np.ndarray,
    in_topic: np.ndarray,
    estimates: np.ndarray,
    regularisation: Regularisation,
) -> np.ndarray:
    """The mix in each topic (k, m), from the senses of the `uses` (n, d) that are `in_topic` (k, n).

    The `estimates` (k, m) decide only where a topic has hardly any uses.
    """
    no_cues = np.zeros((len(uses), len(mix)))
    senses = learn_senses([(uses, profiles)], no_cues, np.ones(len(uses)), mix / mix.sum(), regularisation)
    return share_of(in_topic @ senses.responsibilities, estimates, _ESTIMATE_USES)


def match(
    profiles: np.ndarray, mixes: np.ndarray, vectors: np.ndarray, directions: np.ndarray, counts: np.ndarray
) -> tuple[int | None, float]:
    """For one induced sense, given by its topics: the likeliest network sense if that is near, and the novelty.

    A sense is novel if it is far from every profile and belongs to its topics, as a name or an adverb does not.
    """
    word, topic = unit(counts @ vectors), unit(counts @ directions)
    cosines = profiles @ unit(word + _TOPIC_IN_PROBE * topic)
    best = int(np.argmax(counts @ mixes))
    novelty = max(0, _EXPLAINED - (profiles @ word).max()) * max(0, word @ topic)
    return best if cosines[best] >= _LEAST_COSINE else None, float(novelty)
