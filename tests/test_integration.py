import numpy as np
import pytest
from scipy import stats

from neuraldensity import integration


def test_one_variable_is_exact_for_cubics():
    points, weights = integration.quadrature(np.array([[-1.0, 2.0]]), 5)
    assert weights @ points[:, 0] ** 3 == pytest.approx(15 / 4)


@pytest.mark.parametrize("variables", [2, 5, 10])
def test_several_variables(variables):
    points, weights = integration.quadrature(np.tile([-1.0, 2.0], (variables, 1)), 4000)
    exact = (4 * (np.exp(0.5) - np.exp(-0.25))) ** variables
    assert weights @ np.exp(points.sum(axis=1) / 4) == pytest.approx(exact, rel=2e-3)


def test_sobol_points_are_fixed_and_strictly_inside():
    points = integration.sobol_points(3, 1000)
    assert points.shape == (1024, 3)
    assert 0 < points.min() < points.max() < 1
    np.testing.assert_array_equal(points, integration.sobol_points(3, 1000))


def test_only_importance_weights_suit_uneven_points():
    density = stats.beta(2, 1)
    x = density.ppf((np.arange(1000) + 0.5) / 1000)
    weights = np.array([integration.importance_weight(p, 1000) for p in density.pdf(x)])
    assert weights @ x**2 == pytest.approx(1 / 3, rel=1e-3)
    assert integration.monte_carlo_weight(1.0, 1000) * np.sum(x**2) == pytest.approx(1 / 2)
