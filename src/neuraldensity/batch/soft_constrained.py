"""The soft-constrained MLP's targets and criterion, for any data and either domain."""

from collections.abc import Callable

import numpy as np

from neuraldensity import mlp
from neuraldensity.batch.domains import PlainDomain
from neuraldensity.batch.least_squares import Residuals
from neuraldensity.batch.search import SCORE_POINTS
from neuraldensity.batch.training_data import TrainingData
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array

# The default k. Balls among several variables are wide, so they hold fewer points.
K_ON_A_LINE = 1
K = 0.3
# Targets that sum to less than one leave mass that Eq. 1 may put wherever there is no data. A
# surplus draws it back, and on relative errors it does not change the shape that fits best.
SURPLUS = 1.2
TRAINING_POINTS = 2048  # for the integrals, which every step finds again


def default_k(data: TrainingData) -> float:
    return data.usable_k(K_ON_A_LINE if data.d == 1 else K)


def knn_patterns(data: TrainingData, k: float, surplus: bool) -> Patterns:
    """Eq. 1's targets at the data's rows."""
    density, radius = data.neighbourhoods(k)
    variance = radius**2 / (data.d + 2)  # of a uniform point in the ball, along each axis
    targets = density * data.domain.unblur(data.z, variance)
    if surplus:
        targets *= SURPLUS
    return Patterns(data.z, targets, data.row_weights * len(targets))


def equation_1(domain: PlainDomain, rho: float, patterns: Patterns) -> Residuals:
    """A residual for each pattern, in units of the targets' root mean square, and one for rho."""
    z, targets, weights = patterns
    nodes, node_weights = domain.rule(TRAINING_POINTS)
    envelope = np.exp(domain.log_envelope(z))
    scale = np.sqrt(weights / (weights @ targets**2))
    root_rho = np.sqrt(rho)

    def residuals(network: Network) -> tuple[Array, Callable[[], Array]]:
        at_patterns, at_nodes = mlp.activities(network, z), mlp.activities(network, nodes)
        integral = node_weights @ at_nodes[:, -1]
        estimate = envelope * at_patterns[:, -1] / integral
        errors = np.append(scale * (estimate - targets), root_rho * (integral - 1))

        def jacobian() -> Array:
            slope = mlp.gradient(network, at_nodes, node_weights)
            rows = mlp.jacobian(network, at_patterns)
            rows *= (scale * envelope / integral)[:, None]
            rows -= np.outer(scale * estimate / integral, slope)  # Eq. 2
            return np.vstack([rows, root_rho * slope])  # Eq. 3

        return errors, jacobian

    return residuals


def curves(path: list[Network], domain: PlainDomain, residuals: Residuals) -> tuple[Array, Array]:
    """The criterion and the integral after each step."""
    nodes, weights = domain.rule(TRAINING_POINTS)
    criteria = [np.sum(residuals(network)[0] ** 2) / 2 for network in path]
    integrals = [weights @ mlp.predict(network, nodes)[:, 0] for network in path]
    return np.array(criteria), np.array(integrals)


def solve_output_bias(network: Network, domain: PlainDomain) -> None:
    """Bring an exponential output's integral back to one, as averaging networks loses a little.

    Only Eq. 3 sees that output's bias, so this is the bias that minimises Eq. 1.
    """
    nodes, weights = domain.rule(SCORE_POINTS)
    network.weights[-1] -= np.log(weights @ mlp.predict(network, nodes)[:, 0])
