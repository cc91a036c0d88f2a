"""Experiments on NeuralDensity."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture

from neuraldensity import NeuralDensity, ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP, mlp
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.integration import quadrature
from neuraldensity.metrics import ise
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import one_thread

NODES, NODE_WEIGHTS = quadrature(np.array([[-0.5, 0.7]]), 400)


def criterion(network: Network, x: Array) -> tuple[float, Array]:
    """The integral of the output less the mean of its logarithm at the data, and the gradient."""
    at_data, at_nodes = mlp.activities(network, x), mlp.activities(network, NODES)
    output = at_data[:, -1]
    value = NODE_WEIGHTS @ at_nodes[:, -1] - np.log(output).mean()
    down = mlp.gradient(network, at_nodes, NODE_WEIGHTS)
    up = mlp.gradient(network, at_data, 1 / (len(x) * output))
    return value, down - up


def one_network(x: Array, hidden: int, seed: int) -> Callable[[Array], Array]:
    """The raw output of one network, trained on `criterion` with a little weight decay."""
    rng = np.random.default_rng(seed)
    start = Network.random((1, hidden, 1), rng, smoothness=0.02, output=mlp.EXPONENTIAL)
    start.layers()[0][:] = np.ones(hidden), -np.quantile(x, (np.arange(hidden) + 0.5) / hidden)
    # Without decay the units become steps. The output's bias is free, since it sets the integral.
    decay = np.r_[np.full(2 * hidden, 3e-3), np.full(hidden, 1e-5), 0]

    def cost(w: Array) -> tuple[float, Array]:
        value, slope = criterion(start._replace(weights=w), x[:, None])
        return value + decay @ w**2 / 2, slope + decay * w

    with one_thread(), np.errstate(all="ignore"):  # the line search may overshoot
        best = optimize.minimize(cost, start.weights, jac=True)
    return lambda at: mlp.predict(start._replace(weights=best.x), at[:, None])[:, 0]


def integral(output: Callable[[Array], Array]) -> float:
    return float(NODE_WEIGHTS @ output(NODES[:, 0]))


def padded(truth: Mixture) -> tuple[float, float]:
    """A range that also shows what an estimate does beyond the density's edges."""
    low, high = truth.extent
    return low - (high - low) / 15, high + (high - low) / 15


def members(model: NeuralDensity, x: Array) -> dict[str, Array]:
    """The density at `x` of each network that the model averages, by kind."""
    curve: Any = model.model_
    u = curve.warp.forward(x)
    rows = curve.members(u) * np.exp(curve.warp.log_slope(u))
    return dict(zip(["ramp", "bell"], np.split(rows, [len(curve.ramps.starts) - 1])))


def gaussian_mixture(x: Array) -> Callable[[Array], Array]:
    """scikit-learn's mixture of 1 to 8 Gaussians, chosen by BIC."""
    fits = [GaussianMixture(size, tol=1e-4, max_iter=500, random_state=0) for size in range(1, 9)]
    best = min(fits, key=lambda fit: fit.fit(x[:, None]).bic(x[:, None]))
    return lambda at: np.exp(best.score_samples(at[:, None]))


def errors(seed: int, n: int, names: list[str]) -> list[dict[str, Any]]:
    """For each density, every method's ISE and the coverage of our 90% band."""
    rows = []
    for number, name in enumerate(names):
        truth, rng = BENCHMARK_DENSITIES[name], np.random.default_rng([seed, number])
        x, probes = truth.sample(n, rng), truth.sample(1000, rng)
        ours = NeuralDensity(random_state=seed).fit(x)
        estimates = {
            "NeuralDensity": ours.pdf,
            "soft-constrained MLP": SoftConstrainedMLP(random_state=seed).fit(x).pdf,
            "Parzen neural network": ParzenNeuralNetwork(random_state=seed).fit(x).pdf,
            "tuned Parzen": ParzenWindow().fit(x).pdf,
            "SciPy's gaussian_kde": stats.gaussian_kde(x).pdf,
            "Gaussian mixture": gaussian_mixture(x),
        }
        (lower, upper), density = ours.band(probes), truth.pdf(probes)
        covered = np.mean((lower <= density) & (density <= upper))
        found = {method: ise(pdf, truth) for method, pdf in estimates.items()}
        rows.append({"seed": seed, "density": name, "covered": covered, **found})
    return rows


def crescent(n: int, seed: int) -> Array:
    """Seven points in ten lie along a parabola, and the rest in a round spot above it."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    on_curve = rng.random(n) < 0.7
    points: Array = np.c_[0.25 * a, 2 + 0.25 * b]
    points[on_curve] = np.c_[a, a**2 / 2 + 0.15 * b][on_curve]
    return points


def crescent_pdf(points: Array) -> Array:
    (x, y), bell = points.T, stats.norm.pdf
    return 0.7 * bell(x) * bell(y, x**2 / 2, 0.15) + 0.3 * bell(x, 0, 0.25) * bell(y, 2, 0.25)
