import numpy as np
import pytest
from scipy import optimize

from neuraldensity import mlp
from neuraldensity.integration import quadrature
from neuraldensity.papers import online

BOX = np.array([[-0.5, 0.7]])
RULE = quadrature(BOX, 100)
ONE_PATTERN = online.Patterns(np.array([[0.2]]), np.array([1.7]), np.array([1.0]))


@pytest.fixture
def network():
    rng = np.random.default_rng(0)
    return mlp.Network.random((1, 5, 1), rng, 1.0, smoothness=0.2, output=mlp.AMPLITUDE)


def output_and_integral(network, weights):
    network = network._replace(weights=weights)
    return mlp.predict(network, [[0.2]])[0, 0], RULE[1] @ mlp.predict(network, RULE[0])[:, 0]


def run(network, integration, rate, epochs=1, points=200, rho=0.3):
    settings = online.Settings(epochs, points, 100, integration, rate, rho, 0.07, 0.2, False)
    history, rng = np.zeros((epochs, 2)), np.random.default_rng(0)
    integral = output_and_integral(network, network.weights)[1]
    online.soft_constrained_epochs(
        network, ONE_PATTERN, BOX, RULE, settings, (0, epochs), integral, history, rng
    )
    return history


def test_a_step_descends_equation_1(network):
    def criterion(weights):
        output, integral = output_and_integral(network, weights)
        return (1.7 - output / integral) ** 2 / 2 + 0.3 * (1 - integral) ** 2 / 2

    start = network.weights.copy()
    history = run(network, online.QUADRATURE, 0.01)
    slope = optimize.approx_fprime(start, criterion)
    np.testing.assert_allclose(network.weights - start, -0.01 * slope, atol=1e-8)
    assert history[0] == pytest.approx([criterion(start), output_and_integral(network, start)[1]])


def test_a_step_of_backpropagation_descends_the_squared_error(network):
    start = network.weights.copy()
    online.backpropagate(network, ONE_PATTERN, 0.01, 1)
    slope = optimize.approx_fprime(start, lambda w: (1.7 - output_and_integral(network, w)[0]) ** 2)
    np.testing.assert_allclose(network.weights - start, -0.01 * slope / 2, atol=1e-8)


def test_equation_4_needs_weights_once_points_follow_the_network(network):
    network.layers()[0][:] = [[1.0], [-0.2]]
    network.layers()[-1][:, 0] = [1, 1, 1, 1, 1, -4]
    output = mlp.predict(network, RULE[0])[:, 0]
    exact = RULE[1] @ output
    biased = 1.2 * RULE[1] @ output**2 / exact
    assert biased > 1.15 * exact
    printed = run(network, online.MONTE_CARLO, 0.0, epochs=10, points=20_000)[:, 1]
    weighted = run(network, online.IMPORTANCE, 0.0, epochs=10, points=20_000)[:, 1]
    assert printed[[0, -1]] == pytest.approx([exact, biased], rel=0.03)
    assert weighted == pytest.approx(exact, rel=0.03)
