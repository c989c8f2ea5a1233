import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import ortho_group

from senselib.maths.anchors import anchor_scores, procrustes
from senselib.maths.drift import shrink
from senselib.maths.vectors import unit


def unit_rows(seed, words=400, dimensions=12):
    return unit(np.random.default_rng(seed).normal(size=(words, dimensions)))


def test_anchor_scores_equal_the_dense_formula(monkeypatch):
    monkeypatch.setattr("senselib.maths.anchors._ROWS_AT_ONCE", 150)
    x, y = unit_rows(0), unit_rows(1)
    assert_allclose(anchor_scores(x, y), np.square(x @ x.T - y @ y.T).sum(axis=1))


def test_a_planted_rotation_is_recovered_and_drifting_words_are_no_anchors():
    world, rotation = unit_rows(0), ortho_group.rvs(12, random_state=0)
    topic = unit(world + 0.005 * unit_rows(1)) @ rotation.T
    topic[:40] = unit_rows(2, 40)
    anchors = np.argsort(anchor_scores(topic, world))[:200]
    assert anchors.min() >= 40
    assert_allclose(procrustes(topic[anchors], world[anchors]), rotation, atol=2e-3)


def test_too_few_anchors_leave_aligned_spaces_alone():
    assert_allclose(procrustes(unit_rows(0)[:3], unit_rows(0)[:3]), np.eye(12), atol=1e-6)


def test_shrinking_evens_out_counts_but_keeps_a_word_that_drifts_more_than_its_peers():
    world, counts = unit_rows(0, dimensions=200), np.repeat([20, 2000], 200)
    drifts = unit_rows(1, dimensions=200) * counts[:, None] / 2000
    drifts[0] *= 3
    distances = np.linalg.norm(
        shrink(world, drifts, counts, np.zeros(200), np.zeros(200), own_weight=0.1) - world, axis=1
    )
    assert_allclose(distances, [0.3] + [0.1] * 399, rtol=0.1)
