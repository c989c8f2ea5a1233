import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from senselib.maths.closed_form import Neighbourhoods, senses_for_mix, solve_lemmas


def lemma_problem(seed, senses=3, dimensions=4):
    random = np.random.default_rng(seed)
    centroids, weights = random.normal(size=(senses, dimensions)), random.uniform(0.5, 3, senses)
    return centroids, weights, random.normal(size=dimensions).astype(np.float32), random.dirichlet(np.ones(senses))


def solve(centroids, weights, lemma, prior=None):
    weights, search = np.array(weights, float), prior is None
    prior = np.full(len(weights), 1 / len(weights)) if search else np.array(prior)
    sums = (np.array(centroids) * weights[:, None]).astype(np.float32)
    return solve_lemmas(np.array([0, len(weights)]), np.array([lemma], np.float32), sums, weights, prior, search)


@pytest.mark.parametrize("seed", range(4))
def test_closed_form_equals_a_general_constrained_solver(seed):
    _, _, lemma, mix = lemma_problem(seed)
    random = np.random.default_rng(seed)
    neighbours, weights = random.normal(size=(3, 5, 4)), random.uniform(0.1, 2, (3, 5))
    general = minimize(
        lambda s: (weights * np.square(s.reshape(3, 1, 4) - neighbours).sum(axis=2)).sum(),
        np.zeros(12),
        constraints={"type": "eq", "fun": lambda s: mix @ s.reshape(3, 4) - lemma},
        method="SLSQP",
        tol=1e-12,
    )
    totals = weights.sum(axis=1)
    centroids = np.einsum("jk,jkd->jd", weights, neighbours) / totals[:, None]
    assert_allclose(senses_for_mix(centroids, totals, lemma, mix).ravel(), general.x, atol=1e-5)


def test_a_sense_with_no_share_is_its_centroid_and_one_with_all_is_the_lemma():
    centroids, weights, lemma, _ = lemma_problem(0)
    senses = senses_for_mix(centroids, weights, lemma, np.array([0.0, 1, 0]))
    assert_allclose(senses, [centroids[0], lemma, centroids[2]], atol=1e-12)


def test_centroids_that_already_meet_the_constraint_stay():
    centroids, weights, _, mix = lemma_problem(1)
    assert_allclose(senses_for_mix(centroids, weights, (mix @ centroids).astype(np.float32), mix), centroids, atol=1e-6)


def test_rock_lies_on_the_line_between_its_senses_nearer_the_heavier():
    neighbours = np.array([[0, 3], [1, 4], [0.5, 2], [6, 3], [7, 4], [6.5, 2]], np.float32)  # cliff ... punk
    around = Neighbourhoods.around(np.zeros((2, 2), np.float32), 0)
    around.add(np.repeat(np.int32([0, 1]), 3), np.arange(6, dtype=np.int32), np.ones(6, np.float32), neighbours)
    assert_allclose(around.sums / around.weights[:, None], [[0.5, 3], [6.5, 3]])
    rock = np.array([5, 1])
    (stone, music), _ = solve(around.sums / 3, around.weights, rock, [0.2, 0.8])
    assert_allclose(stone - rock, -4 * (music - rock), atol=1e-5)
    assert around.objective(np.stack([stone, music]))[1] == pytest.approx(np.square(neighbours[3:] - music).sum(), 1e-4)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 14), st.integers(2, 8), st.booleans(), st.floats(0, 0.6))
def test_the_mix_of_the_senses_is_the_lemma(seed, count, dimensions, search, lonely):
    centroids, weights, lemma, prior = lemma_problem(seed, count, dimensions)
    weights[np.random.default_rng(seed).random(count) < lonely] = 0
    senses, mix = solve(centroids, weights, lemma, None if search else prior)
    assert mix.min() >= 0
    assert mix.sum() == pytest.approx(1)
    assert_allclose(mix @ senses, lemma, atol=1e-4)


def test_a_sense_without_neighbours_is_the_lemma_and_the_search_gives_it_nothing():
    senses, mix = solve([[2, 0], [0, 2], [0, 0]], [1, 1, 0], [1, 1])
    assert_allclose(mix, [0.5, 0.5, 0])
    assert_allclose(senses, [[2, 0], [0, 2], [1, 1]], atol=1e-6)


def test_senses_of_a_lemma_without_a_vector_are_their_centroids():
    senses, mix = solve([[2, 0], [0, 2], [0, 0]], [3, 1, 0], [0, 0])
    assert_allclose(senses, [[2, 0], [0, 2], [0, 0]])
    assert_allclose(mix, 1 / 3)
