import numpy as np

from senselib.maths.neighbours import drift_among, neighbours_of
from senselib.maths.vectors import unit

AXES = np.eye(32, dtype=np.float32)


def clusters(*sizes):
    """Words scattered around the first few axes."""
    centres = np.repeat(AXES[: len(sizes)], sizes, axis=0)
    return unit(centres + np.random.default_rng(0).normal(0, 0.05, centres.shape).astype(np.float32))


def test_the_second_round_finds_a_rare_meaning_and_no_word_is_its_own_neighbour():
    pool = clusters(150, 20, 150)
    pool[0] = unit(AXES[0] + 0.3 * AXES[1])
    (found,) = neighbours_of(pool[:1], np.array([0]), pool)
    assert found[:64].tolist() == np.argsort(-pool @ pool[0])[1:65].tolist()
    assert set(range(150, 170)) <= set(found[64:])
    assert len({0, *found}) == 129


def test_the_same_pull_of_a_topic_moves_an_ambiguous_word_and_not_a_plain_one():
    pool, world = clusters(40, 40, 200), np.stack([unit(AXES[0] + AXES[1]), AXES[2]])
    drifts = drift_among(unit(world + 0.4 * AXES[1]), world, neighbours_of(world, np.array([-1, -1]), pool), pool)
    assert drifts[0, 1] > 0.3 > -0.3 > drifts[0, 0]
    assert np.linalg.norm(drifts[1]) < 0.05
