import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit

from neuraldensity import mlp

networks = st.builds(
    lambda sizes, seed, **kinds: mlp.Network.random(sizes, np.random.default_rng(seed), **kinds),
    sizes=st.lists(st.integers(1, 11), min_size=2, max_size=5),
    seed=st.integers(0, 1000),
    unit=st.sampled_from(list(mlp.UNITS.values())),
    smoothness=st.sampled_from([0.3, 1.0]),
    output=st.sampled_from([mlp.LINEAR, mlp.AMPLITUDE, mlp.CLIPPED, mlp.EXPONENTIAL]),
)


def ramp(a):
    return np.where(a > 1, a, np.maximum(a + 1, 0) ** 2 / 4)


def naive(network, x):
    *hidden, last = network.layers()
    unit = [expit, np.tanh, np.arctan, ramp][network.unit]
    for layer in hidden:
        x = unit((x @ layer[:-1] + layer[-1]) / network.smoothness)
    net = x @ last[:-1] + last[-1]
    return [net, network.weights[-1] * expit(net), np.maximum(net, 0), np.exp(net)][network.output]


def patterns(network):
    rng = np.random.default_rng(0)
    return rng.normal(size=(5, network.sizes[0])), rng.normal(size=(5, network.sizes[-1]))


@given(networks)
def test_outputs_match_plain_numpy(network):
    x, _ = patterns(network)
    np.testing.assert_allclose(mlp.predict(network, x), naive(network, x), atol=1e-11)


@given(networks)
def test_gradient_matches_finite_differences(network):
    x, errors = patterns(network)
    network.weights[-1] = 1.7
    expected = approx_fprime(
        network.weights, lambda w: np.sum(errors * naive(network._replace(weights=w), x))
    )
    found = mlp.gradient(network, mlp.activities(network, x), errors)
    np.testing.assert_allclose(found, expected, atol=1e-4 * max(1, np.abs(expected).max()))


@given(networks)
def test_learning_in_place_takes_the_gradient_before_the_step(network):
    x, errors = patterns(network)
    expected = network.weights + mlp.gradient(network, mlp.activities(network, x[:1]), errors[:1])
    values, deltas = mlp.workspace(network), mlp.workspace(network)
    assert mlp.forward(network, x[0], values) == pytest.approx(naive(network, x)[0, -1])
    deltas[-errors.shape[1] :] = errors[0]
    mlp.backward(network, values, deltas, network.weights)
    np.testing.assert_allclose(network.weights, expected, atol=1e-12)


def test_jacobian_holds_each_patterns_gradient():
    network = mlp.Network.random((2, 5, 1), np.random.default_rng(0), output=mlp.AMPLITUDE)
    x, _ = patterns(network)
    expected = approx_fprime(network.weights, lambda w: naive(network._replace(weights=w), x)[:, 0])
    np.testing.assert_allclose(
        mlp.jacobian(network, mlp.activities(network, x)), expected, atol=1e-6
    )


def test_more_rows_than_one_batch():
    network = mlp.Network.random((2, 5, 3), np.random.default_rng(0))
    x = np.random.default_rng(1).normal(size=(2 * mlp.BATCH + 3, 2))
    np.testing.assert_allclose(mlp.predict(network, x), naive(network, x), atol=1e-11)


def test_wrong_shapes_are_refused():
    network = mlp.Network.random((2, 3, 1), np.random.default_rng(0))
    with pytest.raises(ValueError, match=r"shape \(n, 2\)"):
        mlp.predict(network, np.zeros((4, 1)))
    with pytest.raises(ValueError, match="at least one unit"):
        mlp.Network.random((2, 0, 1), np.random.default_rng(0))
