import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import approx_fprime

from neuraldensity.ensemble.joint.networks import (
    OPEN,
    Learner,
    Network,
    Parts,
    Patterns,
    _output_slopes,
)

RNG = np.random.default_rng(0)
ENDS = [(-OPEN, OPEN), (-0.5, OPEN), (-1.0, 0.8)]


def naive_logpdf(outputs, y, low, high):
    logits, centres, widths = outputs.reshape(3, -1)
    parts = stats.logistic(centres, 1e-4 + 2 * special.expit(2 * widths - 2))
    return np.log(special.softmax(logits) @ (parts.pdf(y) / (parts.cdf(high) - parts.cdf(low))))


def naive_outputs(network, x):
    for layer in network[:2]:
        net = layer @ np.append(x, 1)
        x = np.where(net > 1, net, np.maximum(net + 1, 0) ** 2 / 4)
    return network.last @ np.append(x, 1)


def some_network():
    shapes = (4, 3), (4, 5), (9, 5)
    return Network(*(np.random.default_rng(1).normal(0, 0.4, shape) for shape in shapes))


@pytest.mark.parametrize("ends", ENDS)
def test_the_density_is_scipys_and_the_draws_follow_it(ends):
    network, x, count = some_network(), np.array([0.3, -1.2]), 20_000
    parts = Parts.mean_of([network], np.tile(x[:, None], count))
    low, high = np.tile(np.array(ends)[:, None], count)
    expected = naive_logpdf(naive_outputs(network, x), 0.3, *ends)
    np.testing.assert_allclose(parts.logpdf(np.full((1, count), 0.3), low, high), expected)
    near = np.abs(parts.sample(low, high, RNG) - 0.3) < 0.15
    assert near.mean() == pytest.approx(0.3 * np.exp(expected), rel=0.1)


@pytest.mark.parametrize("ends", ENDS)
def test_the_slopes_by_the_outputs_match_finite_differences(ends):
    outputs, slopes = RNG.normal(0.3, 0.6, (3, 8, 1)), np.empty((3, 8, 1))
    _output_slopes(outputs, *np.array([0.3, *ends])[:, None], slopes)
    expected = approx_fprime(outputs.ravel(), naive_logpdf, 1e-7, 0.3, *ends)
    np.testing.assert_allclose(slopes.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("layer", range(3))
def test_the_slopes_by_the_weights_match_finite_differences(layer):
    network, x, y = some_network(), RNG.normal(size=(5, 2)), RNG.normal(size=5)

    def likelihood(weights):
        layers = list(network)
        layers[layer] = weights.reshape(layers[layer].shape)
        outputs = (naive_outputs(Network(*layers), row) for row in x)
        return sum(naive_logpdf(each, value, -OPEN, OPEN) for each, value in zip(outputs, y))

    learner = Learner(network.astype(np.float32), batch_size=5)
    patterns = Patterns(x.astype(np.float32), y, np.full(5, -OPEN), np.full(5, OPEN))
    learner.learn(patterns, np.arange(5), rates=np.zeros(1), decay=0)
    expected = approx_fprime(network[layer].ravel(), likelihood, 1e-7)
    np.testing.assert_allclose(learner._state[2][layer].ravel(), expected, atol=1e-4)
