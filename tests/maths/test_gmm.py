import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture

from senselib.maths.gmm import components, expectation_maximisation


@pytest.mark.parametrize("seed", range(5))
def test_em_equals_scikit_learn_from_the_same_start(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(20, 4)) + np.repeat([0, 2.0], 10)[:, None]
    start = (np.arange(20) >= 8).astype(int)
    groups = [points[start == component] for component in (0, 1)]
    reference = GaussianMixture(
        2,
        covariance_type="spherical",
        reg_covar=0.05,
        tol=1e-10,
        max_iter=1000,
        weights_init=[0.4, 0.6],
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=[1 / (group.var(axis=0).mean() + 0.05) for group in groups],
    ).fit(points)
    likelihood, shares = expectation_maximisation(cdist(points, points, "sqeuclidean"), np.eye(2)[start], 4, 0.05)
    assert likelihood == pytest.approx(reference.score(points) * 20, abs=1e-3)
    assert_allclose(shares, reference.predict_proba(points), atol=2e-3)


def test_the_evidence_chooses_the_number_of_components():
    random = np.random.default_rng(0)
    truth = [[0] * 20, [0, 0], [0], [0, 1] * 5, [0, 0, 0, 1], [0, 1, 2] * 4]
    points = np.vstack(
        [random.normal(size=(3, 300))[senses] * 3 + random.normal(size=(len(senses), 300)) for senses in truth]
    )
    offsets = np.cumsum([0, *map(len, truth)])
    found = components(points.astype(np.float32), offsets, np.full(len(truth), 300.0), 5)
    for senses, chosen in zip(truth, np.split(found, offsets[1:-1]), strict=True):
        assert (np.equal.outer(chosen, chosen) == np.equal.outer(senses, senses)).all()


def test_identical_points_are_one_component():
    assert not components(np.ones((6, 300), np.float32), np.array([0, 6]), np.array([1e-9]), 5).any()
