import numpy as np
import pytest
from scipy import optimize

from neuraldensity import mlp
from neuraldensity.integration import quadrature
from neuraldensity.papers import soft_constrained as paper
from neuraldensity.papers.nearest_neighbours import knn_targets

BOX = np.array([[-0.5, 0.7]])
RULE = quadrature(BOX, 200)
POINTS = np.array([[0.2], [0.5]])  # each has the target (1 / 2) / 0.6


@pytest.fixture
def network():
    rng = np.random.default_rng(0)
    return mlp.Network.random((1, 5, 1), rng, 1.0, smoothness=0.2, output=mlp.AMPLITUDE)


def run(network, **settings):
    rng = np.random.default_rng(0)
    return paper.soft_constrained_mlp(POINTS, 1, network, BOX, paper.Settings(**settings), rng)


def test_an_epoch_descends_equation_1(network):
    def integral(weights):
        return RULE[1] @ mlp.predict(network._replace(weights=weights), RULE[0])[:, 0]

    def criterion(weights):
        estimates = mlp.predict(network._replace(weights=weights), POINTS) / integral(weights)
        return np.mean((0.5 / 0.6 - estimates) ** 2) / 2 + 0.3 * (1 - integral(weights)) ** 2 / 2

    start = network.weights.copy()
    history = run(network, epochs=1, learning_rate=1e-7, rho=0.3, integration=paper.QUADRATURE)
    slope = optimize.approx_fprime(start, criterion)
    np.testing.assert_allclose((network.weights - start) / 1e-7, -2 * slope, atol=1e-5)
    assert history[0] == pytest.approx([criterion(start), integral(start)], rel=1e-5)


def test_equation_4_needs_weights_once_points_follow_the_network(network):
    network.layers()[0][:] = [[1.0], [-0.2]]
    network.layers()[-1][:, 0] = [1, 1, 1, 1, 1, -4]
    output = mlp.predict(network, RULE[0])[:, 0]
    exact = RULE[1] @ output
    biased = 1.2 * RULE[1] @ output**2 / exact
    assert biased > 1.15 * exact
    frozen = {"epochs": 10, "learning_rate": 0.0, "n_points": 20_000, "sigma": 0.2}
    printed = run(network, **frozen)[:, paper.INTEGRAL]
    weighted = run(network, integration=paper.IMPORTANCE, **frozen)[:, paper.INTEGRAL]
    assert printed[[0, -1]] == pytest.approx([exact, biased], rel=0.03)
    assert weighted == pytest.approx(exact, rel=0.03)


def test_a_target_is_the_share_of_the_points_over_their_balls_area():
    points = np.random.default_rng(0).normal(size=(50, 2))
    radii = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 14]
    np.testing.assert_allclose(knn_targets(points, 2), (14 / 50) / (np.pi * radii**2))
