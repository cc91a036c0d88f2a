import numpy as np
import pytest
from scipy import optimize, stats

from neuraldensity import ParzenWindow, mlp
from neuraldensity.papers.parzen_network import parzen_neural_network, parzen_targets
from neuraldensity.papers.parzen_window import WINDOWS


def test_an_epoch_descends_the_squared_error_on_leave_one_out_targets():
    network = mlp.Network.random((1, 5, 1), np.random.default_rng(0), output=mlp.AMPLITUDE)
    points, start = np.array([[0.2], [0.5]]), network.weights.copy()
    target = stats.norm.pdf(0.3, scale=0.4 / np.sqrt(2))

    def error(weights):
        return np.sum((target - mlp.predict(network._replace(weights=weights), points)) ** 2) / 2

    parzen_neural_network(points, 0.4, network, learning_rate=1e-7, epochs=1)
    slope = optimize.approx_fprime(start, error)
    np.testing.assert_allclose((network.weights - start) / 1e-7, -slope, atol=1e-5)


@pytest.mark.parametrize("variables", [1, 3])
@pytest.mark.parametrize("window", WINDOWS)
def test_the_estimator_sums_the_same_windows(window, variables):
    points = np.random.default_rng(0).normal(size=(60, variables))
    fast = np.exp(ParzenWindow(1.5, window).fit(points).leave_one_out())
    np.testing.assert_allclose(parzen_targets(points, 1.5, WINDOWS[window]), fast, atol=1e-10)
