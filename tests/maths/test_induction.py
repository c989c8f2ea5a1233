import numpy as np
import pytest
from numpy.testing import assert_allclose

from senselib.maths.induction import Splitting, Word, induce
from senselib.maths.joining import counted_mixes
from senselib.maths.learning import TAXONOMY
from senselib.maths.vectors import unit

AXES = np.eye(60, dtype=np.float32)
SUBJECTS = np.random.default_rng(0).permutation(np.repeat([0, 1], [90, 30]))


def around(means, noise, seed=1):
    return unit(means + noise * unit(np.random.default_rng(seed).standard_normal(means.shape, np.float32)))


def word(meanings, components=0 * SUBJECTS, noise=1.5, encoded=None):
    """Used of two subjects. With two meanings each has its own neighbours; with one, all neighbours serve both."""
    fields = np.repeat(AXES[:2] + AXES[2:4] if meanings == 2 else [AXES[:4].sum(axis=0)] * 2, 10, axis=0)
    return Word(unit(AXES[:4].sum(axis=0)), around(fields, 0.3), around(AXES[SUBJECTS], noise), encoded, components)


@pytest.mark.parametrize("components", [0 * SUBJECTS, SUBJECTS, np.arange(120) % 4], ids=["one", "right", "wrong"])
def test_two_meanings_are_found_whatever_the_gmm_said(components):
    senses = induce(word(2, components), 5)
    assert (senses.members == SUBJECTS).all()
    assert (senses.vectors[:, 2:4].argmax(axis=1) == [0, 1]).all()
    assert_allclose(np.linalg.norm(senses.vectors, axis=1), 1, rtol=1e-5)


def test_one_meaning_in_two_subjects_is_one_sense():
    assert not induce(word(1, SUBJECTS), 5).members.any()


def test_the_limit_holds_and_a_few_stray_uses_are_no_sense():
    assert not induce(word(2), 1).members.any()
    few = np.flatnonzero((SUBJECTS == 0) | (np.cumsum(SUBJECTS) <= 4))
    assert not induce(word(2)._replace(uses=word(2).uses[few], components=SUBJECTS[few]), 5).members.any()


def test_an_encoder_places_the_uses_that_word_vectors_leave_in_doubt():
    plain, encoded = (induce(word(2, noise=3.5, encoded=each), 5) for each in (None, around(AXES[SUBJECTS], 1, seed=2)))
    assert np.mean(plain.members == SUBJECTS) < np.mean(encoded.members == SUBJECTS) == 1


def test_earlier_senses_stay_where_the_evidence_is_close_and_give_way_where_it_is_plain():
    def senses(meanings, earlier, **changes):
        return induce(word(meanings)._replace(earlier=earlier), 5, Splitting(**changes)).members.max() + 1

    too_strict = next(alike for alike in np.arange(0.5, -1, -0.05) if senses(2, None, alike=alike) == 1)
    assert senses(2, AXES[:2], alike=too_strict) == 2
    assert (senses(2, AXES[:1]), senses(1, AXES[:2]), senses(2, AXES[[0, 1, 7]])) == (2, 1, 2)


def test_a_small_corpus_asks_for_more_and_a_tiny_one_still_splits_plain_meanings():
    tiny, small, large, huge = (Splitting().for_corpus(count, 999 * count) for count in (1, 5_000, 10**5, 10**9))
    assert tiny.margin > small.margin > large.margin
    assert Splitting().for_corpus(5_000, 100_000).margin == pytest.approx(large.margin, abs=0.02)  # of sentences
    assert large == huge == Splitting()
    assert induce(word(2), 5, tiny).members.max() == 1


def test_identical_uses_and_a_word_without_neighbours_keep_one_sense():
    assert not induce(word(2)._replace(uses=AXES[0 * SUBJECTS]), 5).members.any()
    assert not induce(word(2)._replace(neighbours=AXES[:0]), 5).members.any()


def test_a_topics_mix_follows_its_uses_and_an_empty_topic_keeps_its_estimate():
    in_topic, estimates = np.stack([SUBJECTS == 0, SUBJECTS == 1, SUBJECTS == 2]), np.array([[0.2, 0.8]] * 3)
    mixes = counted_mixes(AXES[:2], np.full(2, 0.5), word(2).uses, in_topic, estimates, TAXONOMY)
    assert_allclose(mixes[:, 0], [(90 + 0.6) / 93, 0.6 / 33, 0.2], atol=0.03)
