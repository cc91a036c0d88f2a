"""What the paper's theory predicts, computed from the true probabilities with no sampling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import integrate, optimize, special

from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES, LabelledMixture
from neuraldensity.companion.lessons.gbpn_mixtures.study import LOCAL, network_measure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

TRUE_SLOPE = 1.0  # of Example 1's node, whose true bias is zero
STEEPNESS = 9.0  # of the hidden unit in `landscape`: about what it has at the trap's local minimum
TINY = 1e-6  # a change of weights over which G is straight


def mean_step_error(seed: int, source: LabelledMixture, n: int) -> float:
    """Remark 1: how far the mean of `n` local steps is from -grad G, over the length of grad G."""
    step = TINY / n  # so that the weights all but stand still
    model = GBPNClassifier.from_paper(step_size=step, random_state=seed, **LOCAL)
    X, y = source.sample(n + 1, [seed, 1])
    start = model.partial_fit(X[:1], y[:1], classes=[0, 1]).network_
    mean_step = (model.partial_fit(X[1:], y[1:]).network_.weights - start.weights) / (n * step)
    slope = optimize.approx_fprime(
        start.weights, lambda w: network_measure(start._replace(weights=w), source), TINY
    )
    return float(np.linalg.norm(mean_step + slope) / np.linalg.norm(slope))


def ode_path(start: Sequence[float], times: Array) -> Array:
    """Eq. 6 for Example 1's node: dw/dt = -grad G."""
    source = EXAMPLES[1]
    inputs = np.column_stack([source.nodes, np.ones(len(source.nodes))])

    def downhill(_time: float, w: Array) -> Array:
        return (source.masses[:, 1] - source.masses.sum(1) * special.expit(inputs @ w)) @ inputs

    return integrate.solve_ivp(downhill, (0, times[-1]), start, t_eval=times, rtol=1e-8).y.T


def _node_measure(source: LabelledMixture, inputs: Array, slope: float, bias: float) -> float:
    return source.kullback_leibler(special.log_expit((slope * inputs + bias) * [-1, 1]))


def invariant_slope_density(sigma: float) -> tuple[Array, Array]:
    """Eq. 12: Example 1's slope under exp(-2 G / sigma^2), if it stays inside the bound."""
    source, offsets = EXAMPLES[1], np.linspace(-12 * sigma, 12 * sigma, 81)
    slopes, biases = TRUE_SLOPE + offsets, offsets[::4]
    heights = [[_node_measure(source, source.nodes, v, c) for c in biases] for v in slopes]
    density = np.exp(-2 * np.array(heights) / sigma**2).sum(axis=1)
    return slopes, density / np.trapezoid(density, slopes)


def slope_gradient_variance() -> float:
    """The variance of (y - P) x over Example 1's samples, at the true weights."""
    source = EXAMPLES[1]
    truth = source.posterior(source.nodes)
    return float(source.masses.sum(axis=1) @ (truth * (1 - truth) * source.nodes[:, 0] ** 2))


def distance_from_density(values: Array, grid: Array, density: Array) -> float:
    """Kolmogorov and Smirnov's distance: the largest gap between the distribution functions."""
    expected = integrate.cumulative_trapezoid(density, grid, initial=0)
    return float(abs(np.searchsorted(np.sort(values), grid) / len(values) - expected).max())


class Landscape(NamedTuple):
    """For each place where one hidden unit may switch on, its best (v, c) and their G."""

    places: Array
    output_weights: Array
    heights: Array


def landscape(source: LabelledMixture) -> Landscape:
    def height(w: Array, activity: Array) -> float:
        return _node_measure(source, activity, *w)

    places = np.linspace(-2, 2, 81)
    activities = (special.expit(STEEPNESS * (source.nodes - place)) for place in places)
    best = [optimize.minimize(height, [0, 0], (activity,)) for activity in activities]
    return Landscape(places, np.array([b.x for b in best]), np.array([b.fun for b in best]))
