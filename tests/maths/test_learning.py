import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from senselib.maths.contexts import mean_of_others
from senselib.maths.learning import TAXONOMY, anchors_of, learn_senses, sampling_chances, topic_ratios
from senselib.maths.nil import cluster, field_of, nearest_clusters, overlaps
from senselib.maths.teaching import BIAS_VARIANCE, corrections
from senselib.maths.vectors import unit

AXES = np.eye(30, dtype=np.float32)


def uses_of(*counts, seed=0):
    """Noisy uses of meaning i around axis i, in a random order, and their meanings."""
    random = np.random.default_rng(seed)
    meanings = random.permutation(np.repeat(np.arange(len(counts)), counts))
    return unit(AXES[meanings] + random.normal(0, 0.2, (len(meanings), 30))).astype(np.float32), meanings


def learn(uses, anchors, prior=(0.5, 0.5), meant=None):
    meant = np.ones(len(uses)) if meant is None else meant
    return learn_senses([(uses, anchors)], np.zeros((len(uses), 2)), meant, np.array(prior), TAXONOMY)


VAGUE = unit(AXES[:2] + 1.5 * AXES[10:12])  # glosses that are mostly about something else


def test_uses_draw_centroids_from_the_glosses_toward_the_meanings():
    uses, meanings = uses_of(240, 60)
    learnt = learn(uses, VAGUE)
    assert (learnt.centroids[0].diagonal() > VAGUE.diagonal() + 0.1).all()
    assert learnt.shares == pytest.approx([0.8, 0.2], abs=0.05)
    assert (learnt.responsibilities.argmax(axis=1) == meanings).mean() > 0.97


def test_many_uses_overrule_the_prior_and_a_few_do_not():
    many, few = (learn(uses_of(0, count)[0], VAGUE, prior=(0.95, 0.05)).shares[1] for count in (300, 1))
    assert few < 0.5 < 0.8 < many


def test_a_sense_that_is_never_used_does_not_take_half_of_another():
    learnt = learn(uses_of(300)[0], VAGUE)
    assert learnt.responsibilities[:, 1].mean() < 0.05
    assert learnt.centroids[0][1] @ VAGUE[1] > 0.95


def test_uses_that_mean_none_teach_nothing():
    uses, meanings = uses_of(50, 50, 200)
    by_chance = learn(uses, VAGUE, meant=(meanings < 2) * 1.0)
    without = learn(uses[meanings < 2], VAGUE)
    assert by_chance.centroids[0] == pytest.approx(without.centroids[0], abs=1e-4)
    assert by_chance.shares == pytest.approx(without.shares)


def test_relatives_move_an_anchor_as_far_as_there_are_many():
    counts = np.array([0, 1, 100])
    anchors = anchors_of(AXES[[0, 0, 0]], AXES[[1, 1, 1]] * counts[:, None], counts, TAXONOMY)
    assert 0 == anchors[0, 1] < anchors[1, 1] < anchors[2, 1]


def test_the_sample_is_bounded_for_each_term_and_for_all():
    counts, candidates = np.array([10**9, 10**5, 3]), np.array([1, 4, 1])
    assert sampling_chances(counts, candidates, 600, 10**6) * counts == pytest.approx([600, 600, 3])
    short = sampling_chances(counts, candidates, 600, 200) * counts
    assert 150 < short.sum() <= 200
    assert short[1:] == pytest.approx([4 * short[0], 3])
    assert not sampling_chances(counts, candidates, 600, 0).any()


def test_a_topic_ratios_toward_its_own_sense_and_toward_none():
    topics = np.repeat([0, 1, 2], 100)
    ratios = topic_ratios(topics, np.array([[1.0, 0], [0, 1], [0, 0]])[topics], np.array([0.5, 0.5]))
    assert (np.sign(ratios[:2, :2]) == [[1, -1], [-1, 1]]).all()
    assert (np.sign(ratios[:, 2]) == [-1, -1, 1]).all()


def test_a_meaning_that_no_sense_has_fits_badly():
    uses, meanings = uses_of(100, 0, 100)
    clusters, count = cluster(uses, VAGUE), len(uses)
    offsets = np.arange(count + 1) * len(clusters.fit)
    nearness = nearest_clusters((uses @ clusters.centroids.T).ravel(), offsets).reshape(count, -1)
    fit = nearness @ (clusters.trust * clusters.fit)
    assert np.percentile(fit[meanings == 2], 95) < 0.15 < 0.35 < np.percentile(fit[meanings == 0], 5)


def test_a_terms_company_is_compared_with_that_of_other_concepts():
    concepts = sparse.identity(10, format="csr")
    own, other, none = overlaps(
        sparse.csr_matrix(np.eye(10)[[0, 1, 0]] * [[1], [1], [0]]), concepts[[0, 0, 0]], concepts
    )
    assert own > 1.5 > none == other == 0


def test_a_corpus_is_in_the_field_if_many_different_phrases_match():
    is_phrase = np.arange(1000) < 500
    one_phrase = field_of(np.array([500, 500]), is_phrase[[0, -1]])
    assert one_phrase < 0.01 < 0.4 < field_of(np.ones(1000), is_phrase)


def corrected(scores, contexts, answers, at):
    weights = corrections(contexts, scores, answers, BIAS_VARIANCE)
    return softmax(scores[0] + at @ weights[:, :-1].T + weights[:, -1], axis=1)[:, 1]


def test_a_correction_teaches_similar_contexts_more_than_others():
    wrong = np.tile([2.0, 0], (5, 1))
    similar, other = corrected(wrong, AXES[[0] * 5], np.ones(5, int), AXES[:2])
    assert similar > 0.75 > other


def test_examples_that_were_already_right_change_little():
    right = np.tile([0, 5.0], (5, 1))
    assert corrected(right, AXES[:5], np.ones(5, int), AXES) == pytest.approx(softmax(right[0])[1], abs=0.002)


def test_a_mention_hears_the_others_of_its_document_but_not_itself():
    assert mean_of_others(np.array([3.0, 6, 9, 5]), np.array([7, 7, 7, 2])) == pytest.approx([5, 4, 3, 0])
