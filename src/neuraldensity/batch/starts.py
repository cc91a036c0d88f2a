"""Where batch training starts from, and what its weight decay pulls towards."""

from typing import NamedTuple

import numpy as np
from scipy import special

from neuraldensity import mlp
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array


class Search(NamedTuple):
    """How the batch solver looks for a network."""

    sharpness: tuple[float, ...]  # the hidden units' first slopes: one network is trained for each
    freedom: float  # how far a hidden unit may move, as a share of that slope
    spread: float  # the prior standard deviation of a weight past the first layer
    penalty: float  # the log-likelihood that each effective weight costs
    k: float  # sets kn for the rough estimate that starts the network and balances the errors


# Among several variables a unit must also find its direction, and neighbours are far apart.
ONE_VARIABLE = Search((0.5, 1, 2, 3, 4.5, 7, 10, 16, 28, 50), 0.3, spread=10, penalty=1, k=1)
SEVERAL_VARIABLES = Search((0.5, 2, 4, 8, 16), 0.5, spread=2.5, penalty=0.6, k=0.5)


def solve_last_layer(
    network: Network, z: Array, logs: Array, weights: Array, spread: float
) -> None:
    """Start the output's net input at the ridge regression of `logs` on the last hidden layer."""
    features = mlp.activities(network, z)[:, -network.sizes[-2] - 1 :]
    features[:, -1] = 1
    normal = features.T * weights @ features + np.eye(features.shape[1]) / spread**2
    network.layers()[-1][:, 0] = np.linalg.solve(normal, features.T @ (weights * logs))


def flatten(network: Network, level: float) -> None:
    """Make the output about equal to `level` everywhere."""
    last = network.layers()[-1]
    last[:-1] *= 0.01
    last[-1] = {mlp.EXPONENTIAL: np.log(level), mlp.CLIPPED: level, mlp.AMPLITUDE: -2.0}[
        network.output
    ]
    if network.output == mlp.AMPLITUDE:
        network.weights[-1] = level / special.expit(-2.0)


def place_units(
    network: Network, z: Array, slopes: Array, search: Search, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Make the first hidden units switch at evenly ranked points, each with that point's slope.

    Returns where weight decay pulls, and how hard: to this start, and to zero in later layers.
    """
    units = network.sizes[1]
    rows = np.argsort(z[:, 0])[((np.arange(units) + rng.random()) / units * len(z)).astype(int)]
    directions = rng.normal(size=(units, z.shape[1]))
    directions *= (slopes[rows] / np.linalg.norm(directions, axis=1))[:, None]
    rest, decay = (network._replace(weights=np.zeros(len(network.weights))) for _ in range(2))
    first = np.vstack([directions.T, -(directions * z[rows]).sum(axis=1)])
    network.layers()[0][:] = rest.layers()[0][:] = first
    for layer in decay.layers()[1:]:
        layer[:-1] = search.spread**-2
    decay.layers()[0][:] = (search.freedom * slopes[rows]) ** -2
    return rest.weights, decay.weights
