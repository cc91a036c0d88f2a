from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from neuraldensity.data.masses import PointMasses
from neuraldensity.ensemble.joint.coordinates import Bend, Scores

GAMMA = stats.gamma(2)
MASS = PointMasses(np.array([1.0]), np.array([0.3]), np.array([[0.999, 1.001]]))
CURVE = SimpleNamespace(
    masses=MASS,
    cdf=lambda x: MASS.cdf(GAMMA.cdf, x),
    ppf=lambda q: MASS.ppf(GAMMA.cdf, GAMMA.ppf, q),
)
SCORES = Scores.of(CURVE, tail=1e-4)
X = np.array([-3, 0.2, 0.9, 1.1, 4, 8, 40, 900])  # the first and the last two are beyond the reach


@pytest.mark.parametrize("coordinate", [SCORES, Bend(0.5, 0.3, 1.0, 0.8, 0.1, 9.0)])
def test_the_inverse_and_the_slope_belong_to_the_map(coordinate):
    np.testing.assert_allclose(coordinate.inverse(coordinate.forward(X)), X)
    slopes = (coordinate.forward(X + 1e-7) - coordinate.forward(X)) / 1e-7
    np.testing.assert_allclose(np.exp(coordinate.log_slope(X)), slopes, rtol=1e-4)


def test_a_gaussian_in_scores_is_the_curve_with_its_point_mass():
    x = np.r_[X[1:6], 1.0]
    density = stats.norm.pdf(SCORES.forward(x)) * np.exp(SCORES.log_slope(x))
    np.testing.assert_allclose(density, np.r_[0.7 * GAMMA.pdf(x[:-1]), 0.3 / 0.002], rtol=0.02)
    draws = SCORES.inverse(stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000))
    assert np.mean(draws == 1) == pytest.approx(0.3, abs=1e-3)
