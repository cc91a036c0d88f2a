"""The weights that training starts from, and what weight decay pulls them towards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from neuraldensity import mlp
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array

ONLINE_UNITS = 12  # the 2016 paper's
ONLINE_SLOPE = 5  # in z: a unit then switches over about one standard deviation
# A clipped output that starts below zero never learns, so it starts high, with small weights.
CLIPPED_BIAS = 0.5
CLIPPED_SHRINKAGE = 0.1
FLAT_SHRINKAGE = 0.01  # nearly flat: zero would give the hidden units no gradient
SIGMOID_BIAS = -2.0  # leaves room for peaks eight times as high as the flat start


class Architecture(NamedTuple):
    """What an estimator's parameters say of its network."""

    hidden: int | Sequence[int] | None
    output: int
    smoothness: float
    amplitude: float

    def random(self, d: int, units: int, rng: np.random.Generator) -> Network:
        """The papers' small random weights. There are `units` hidden units if `hidden` is None."""
        sizes = (d, *np.ravel(units if self.hidden is None else self.hidden), 1)
        network = Network.random(sizes, rng, smoothness=self.smoothness, output=self.output)
        last = network.layers()[-1]
        if self.output == mlp.AMPLITUDE:
            network.weights[-1] = self.amplitude
        elif self.output == mlp.CLIPPED:
            last *= CLIPPED_SHRINKAGE
            last[-1] = CLIPPED_BIAS
        return network


def spread_for_online(
    network: Network, patterns: Patterns, box: Array, rng: np.random.Generator
) -> None:
    """Where z has a known scale: start as the uniform density, with the units among the data."""
    flatten(network, 1 / np.ptp(box, axis=1).prod())
    slopes = np.full(len(patterns.points), ONLINE_SLOPE * network.smoothness)
    place_units(network, patterns.points, slopes, rng)


def flatten(network: Network, level: float) -> None:
    """Make the output about equal to `level` everywhere."""
    last = network.layers()[-1]
    last[:-1] *= FLAT_SHRINKAGE
    if network.output == mlp.AMPLITUDE:
        last[-1] = SIGMOID_BIAS
        network.weights[-1] = level / special.expit(SIGMOID_BIAS)
    else:
        last[-1] = np.log(level) if network.output == mlp.EXPONENTIAL else level


def place_units(network: Network, z: Array, slopes: Array, rng: np.random.Generator) -> Array:
    """Make the first hidden units switch at evenly ranked points, each with that point's slope.

    Returns the units' slopes.
    """
    units = network.sizes[1]
    levels = (np.arange(units) + rng.random()) / units
    rows = np.argsort(z[:, 0])[(levels * len(z)).astype(int)]
    directions = rng.normal(size=(units, z.shape[1]))
    directions *= (slopes[rows] / np.linalg.norm(directions, axis=1))[:, None]
    first = network.layers()[0]
    first[:-1] = directions.T
    first[-1] = -(directions * z[rows]).sum(axis=1)
    return slopes[rows]


def gaussian_prior(network: Network, first_spreads: Array, spread: float) -> tuple[Array, Array]:
    """Each weight's prior mean and precision: where weight decay pulls it, and how hard.

    The first layer stays near where it is, and later ones near zero. Their biases are free.
    """
    mean = network._replace(weights=np.zeros(len(network.weights)))
    precision = network._replace(weights=np.zeros(len(network.weights)))
    mean.layers()[0][:] = network.layers()[0]
    precision.layers()[0][:] = first_spreads**-2
    for layer in precision.layers()[1:]:
        layer[:-1] = spread**-2
    return mean.weights, precision.weights


def solve_last_layer(
    network: Network, z: Array, logs: Array, weights: Array, spread: float
) -> None:
    """Start the output's net input at the ridge regression of `logs` on the last hidden layer."""
    features = mlp.activities(network, z)[:, -network.sizes[-2] - 1 :]
    features[:, -1] = 1  # the output's column becomes the bias's
    normal = features.T * weights @ features + np.eye(features.shape[1]) / spread**2
    network.layers()[-1][:, 0] = np.linalg.solve(normal, features.T @ (weights * logs))
