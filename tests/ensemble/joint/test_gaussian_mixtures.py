import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture as Reference

from neuraldensity.ensemble.joint.gaussian_mixtures import fit_gaussian_mixture
from neuraldensity.numerics.threads import Workers

OPEN = np.array([[-np.inf, np.inf]] * 2)
LEFT = stats.multivariate_normal([-2, 0], [[0.5, 0.3], [0.3, 0.5]])
RIGHT = stats.multivariate_normal([1.5, 1], [[0.3, -0.1], [-0.1, 0.2]])
TWO = np.vstack([LEFT.rvs(1400, random_state=0), RIGHT.rvs(600, random_state=1)])


def fitted(z, size, counts=None, box=OPEN):
    counts = np.ones(len(z)) if counts is None else counts
    with Workers() as workers:
        return fit_gaussian_mixture(z, counts, size, box, np.random.default_rng(0), workers)


def test_em_finds_what_scikit_learn_finds():
    expected = Reference(2, tol=1e-8, random_state=0).fit(TWO).score_samples(TWO)
    assert np.abs(fitted(TWO, 2).logpdf(TWO) - expected).mean() < 0.02


def test_the_density_is_scipys():
    mixture = fitted(TWO, 3)
    parts = [
        weight * stats.multivariate_normal(mean, root @ root.T).pdf(TWO)
        for weight, mean, root in zip(*mixture)
    ]
    np.testing.assert_allclose(mixture.logpdf(TWO), np.log(np.sum(parts, axis=0)), atol=1e-5)


def test_a_count_is_as_good_as_copies():
    counts = np.where(TWO[:, 0] > 0, 3, 1)
    copied = fitted(TWO.repeat(counts, axis=0), 2)
    np.testing.assert_allclose(fitted(TWO, 2, counts).logpdf(TWO), copied.logpdf(TWO), atol=1e-3)


def test_a_cut_off_gaussian_is_recovered_whole():
    z = np.random.default_rng(0).normal(size=(8000, 2))
    mixture = fitted(z[z[:, 0] > -0.8], 1, box=np.array([[-0.8, np.inf], OPEN[1]]))
    np.testing.assert_allclose(mixture.means[0], 0, atol=0.12)
    assert mixture.weights.sum() == pytest.approx(1 / stats.norm.sf(-0.8), rel=0.05)


def test_an_outlier_stretches_nothing():
    mixture = fitted(np.vstack([LEFT.rvs(500, random_state=0), [60, 60]]), 1)
    np.testing.assert_allclose(mixture.roots[0] @ mixture.roots[0].T, LEFT.cov, atol=0.1)
