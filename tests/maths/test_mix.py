from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from senselib.maths.mix import exact_mix, soft_mix
from senselib.maths.profiles import priors_of
from senselib.maths.vectors import unit


def problem(seed, senses, dimensions):
    random = np.random.default_rng(seed)
    differences = random.normal(size=(senses, dimensions)) + random.uniform(0, 0.7)
    return differences @ differences.T, random.uniform(0.3, 4, senses)


def loss(gram, weights, mix):
    return mix @ gram @ mix / (mix**2 / weights).sum()


def lowest_over_supports(gram, weights):
    a, lowest = gram * np.sqrt(np.outer(weights, weights)), np.inf
    for size in range(1, len(a) + 1):
        for support in combinations(range(len(a)), size):
            values, vectors = np.linalg.eigh(a[np.ix_(support, support)])
            lowest = values[(vectors >= 0).all(axis=0) | (vectors <= 0).all(axis=0)].min(initial=lowest)
    return lowest


@pytest.mark.parametrize("senses", range(1, 14))
@pytest.mark.parametrize("dimensions", [3, 20])
def test_search_reaches_the_optimum_of_support_enumeration(senses, dimensions):
    for seed in range(12 if senses < 9 else 3):
        gram, weights = problem(seed, senses, dimensions)
        found = loss(gram, weights, exact_mix(gram, weights))
        assert found == pytest.approx(lowest_over_supports(gram, weights), abs=1e-7)


def test_senses_on_one_side_of_the_lemma_give_a_vertex():
    assert exact_mix(np.array([[2.0, 1], [1, 1]]), np.array([1.0, 3])).tolist() == [1, 0]


def test_priors_follow_counts_and_without_them_fit_and_degree():
    offsets, fit, degrees = np.array([0, 2, 4, 6]), np.array([0, 0, 0.1, 0.5, 0, 0]), np.array([9, 1, 3, 3, 1, 9])
    mix = priors_of(offsets, fit, degrees, np.array([1, 5, 0, 0, 0, 0]))
    assert mix[:2] == pytest.approx([0.25, 0.75])
    assert 0 < mix[2] < mix[3]
    assert 0 < mix[4] < mix[5]


def test_the_soft_mix_is_the_optimum_and_overcomes_a_wrong_prior():
    profiles = unit(np.random.default_rng(0).normal(size=(3, 20)).astype(np.float32))
    lemma, prior = unit(profiles[0] + profiles[2]), np.array([0.5, 0.45, 0.05])

    def cost(logits):
        p = softmax(logits)
        return p @ np.log(p / prior) - 20 * unit(p @ profiles) @ lemma

    found = soft_mix(np.array([0, 3]), lemma[None], profiles, prior)
    assert found == pytest.approx(softmax(minimize(cost, np.zeros(3)).x), abs=1e-3)
    assert found[2] > 2 * found[1]
