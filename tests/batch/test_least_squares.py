import numpy as np
import pytest

from neuraldensity import mlp
from neuraldensity.batch import least_squares

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(40, 3)), RNG.normal(size=40)
DESIGN = np.column_stack([X, np.ones(40)])
RIDGE = np.linalg.solve(DESIGN.T @ DESIGN + 5 * np.eye(4), DESIGN.T)


def linear():
    return mlp.Network.random((3, 1), np.random.default_rng(1))


def test_levenberg_marquardt_solves_ridge_regression():
    def residuals(network):
        return DESIGN @ network.weights - Y, lambda: DESIGN

    rest = np.arange(4.0)
    path, used = least_squares.levenberg_marquardt(
        linear(), residuals, np.full(4, 5.0), rest, 30, 1e-12
    )
    np.testing.assert_allclose(path[-1].weights, rest + RIDGE @ (Y - DESIGN @ rest), atol=1e-7)
    assert used == pytest.approx(np.trace(DESIGN @ RIDGE))


def test_regress_solves_ridge_regression():
    network = least_squares.regress(linear(), X, Y, np.ones(40), 5.0, 100)
    np.testing.assert_allclose(network.weights, RIDGE @ Y, atol=1e-4)


def test_averaged_networks_give_the_geometric_mean():
    rng = np.random.default_rng(2)
    a, b = (mlp.Network.random((3, 4, 1), rng, output=mlp.EXPONENTIAL) for _ in range(2))
    mean = least_squares.averaged([a, b], np.array([0.25, 0.75]))
    expected = mlp.predict(a, X) ** 0.25 * mlp.predict(b, X) ** 0.75
    np.testing.assert_allclose(mlp.predict(mean, X), expected)
