import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from neuraldensity.companion.lessons.neural_density.rivals import gaussian_mixture, getdist_density
from neuraldensity.distributions import BENCHMARK_DENSITIES


def test_the_mixture_is_scikit_learns_when_that_converges():
    x = BENCHMARK_DENSITIES["skewed bimodal"].sample(600, 0)
    theirs = GaussianMixture(2, tol=1e-8, max_iter=5000, random_state=0).fit(x[:, None])
    np.testing.assert_allclose(
        gaussian_mixture(x, 0)(x), np.exp(theirs.score_samples(x[:, None])), atol=2e-3
    )


def test_getdist_is_told_of_a_bound():
    x = np.random.default_rng(0).exponential(size=2000)
    assert getdist_density(x, (0, np.inf))(0.01) == pytest.approx(1, abs=0.15)
