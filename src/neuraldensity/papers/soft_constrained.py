"""The soft-constrained MLP, as in Section 2 of Trentin (2016).

The network's output is f(x), its integral over the box S is I, and the estimate is f(x) / I.
Eqs. 5-7, which draw the points of the integrals, are in `sampling`.

>>> rng = np.random.default_rng(0)
>>> network = Network.random((1, 12, 1), rng, smoothness=0.1, output=mlp.AMPLITUDE)
>>> points, box = rng.normal(0, 0.1, (200, 1)), np.array([[-0.5, 0.5]])
>>> history = soft_constrained_mlp(points, 2, network, box, Settings(epochs=500), rng)
>>> bool(history[-1, CRITERION] < history[0, CRITERION])
True
"""

from typing import NamedTuple

import numpy as np

from neuraldensity import mlp
from neuraldensity.integration import importance_weight, monte_carlo_weight, quadrature
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import add_scaled, dot
from neuraldensity.papers.nearest_neighbours import knn_targets
from neuraldensity.sampling import alpha, mixture_density, mixture_points, volume_of

# Three readings of the integrals: Eq. 4 as printed; with the weights of importance sampling, which
# is what the text calls it; or by the plain quadrature that the paper says "may do".
MONTE_CARLO, IMPORTANCE, QUADRATURE = range(3)
INTEGRATIONS = {"monte-carlo": MONTE_CARLO, "importance": IMPORTANCE, "quadrature": QUADRATURE}

CRITERION, INTEGRAL = range(2)  # the columns of a run's history, which has a row for each epoch


class Settings(NamedTuple):
    """The hyper-parameters, with the values of Section 3."""

    epochs: int = 60_000  # T
    learning_rate: float = 1.25e-4  # eta
    rho: float = 0.01  # Eq. 1
    n_points: int = 200  # m, in Eq. 4
    theta: float = 0.07  # Eq. 6
    sigma: float = 9.0  # Eq. 7
    burn_in: int = 500
    integration: int = MONTE_CARLO
    # The paper does not say how often I is found again. Here that is once an epoch; between two
    # patterns it stays fixed, or else is tracked to first order.
    track_integral: bool = False


def soft_constrained_mlp(
    points: Array,
    k: float,
    network: Network,
    box: Array,
    settings: Settings,
    rng: np.random.Generator,
) -> Array:
    """Train `network` on the (n, d) `points`, which lie in `box`. Returns the history."""
    patterns = Patterns.of(points, knn_targets(points, k))
    rule = quadrature(box, settings.n_points)
    history = np.zeros((settings.epochs, 2))
    integral, _ = integrate(network, *rule)
    train(network, patterns, box, rule, settings, (0, settings.epochs), integral, history, rng)
    return history


@inlined
def criterion(target: float, output: float, integral: float, rho: float) -> float:
    """Eq. 1: miss the target as little as possible, and keep the integral near one."""
    return (target - output / integral) ** 2 / 2 + rho * (1 - integral) ** 2 / 2


@inlined
def descent(target: float, output: float, integral: float, rho: float) -> tuple[float, float]:
    """Eqs. 2 and 3: -dC/dw = a d(output)/dw + b d(integral)/dw. Returns a and b."""
    estimate = output / integral
    a = (target - estimate) / integral
    return a, -a * estimate + rho * (1 - integral)


@compiled
def integrate(network: Network, points: Array, weights: Array) -> tuple[float, Array]:
    """Eq. 4, twice: I and its slope dI/dw, as weighted sums over the points."""
    values = mlp.forward_all(network, points)
    return dot(weights, values[-1]), mlp.backward_all(network, values, weights.reshape(1, -1))


@compiled
def importance_weights(
    network: Network, points: Array, share: float, volume: float, integral: float
) -> Array:
    """1 / (m p_u) for points from Eq. 5, whose p_u needs a recent value of the integral."""
    outputs = mlp.forward_all(network, points)[-1]
    weights = np.empty(len(points))
    for i in range(len(points)):
        density = mixture_density(share, volume, outputs[i] / integral)
        weights[i] = importance_weight(density, len(points))
    return weights


@compiled
def learn(
    network: Network, patterns: Patterns, integral: float, slope: Array, settings: Settings
) -> tuple[float, float]:
    """One epoch of Eqs. 2 and 3. Returns the mean of Eq. 1, and the new I to first order."""
    values, deltas, w = mlp.workspace(network), mlp.workspace(network), network.weights
    intercept = integral - dot(slope, w)  # near these weights, I = intercept + slope . w
    total = 0.0
    for i in range(len(patterns.points)):
        target, weight = patterns.targets[i], patterns.weights[i]
        output = mlp.forward(network, patterns.points[i], values)
        total += weight * criterion(target, output, integral, settings.rho)

        a, b = descent(target, output, integral, settings.rho)
        step = settings.learning_rate * weight
        deltas[-1] = step * a
        mlp.backward(network, values, deltas, w)  # w += eta a d(output)/dw
        add_scaled(w, step * b, slope)  # w += eta b d(integral)/dw
        if settings.track_integral:
            integral = intercept + dot(slope, w)
    return total / len(patterns.points), intercept + dot(slope, w)


@compiled
def train(
    network: Network,
    patterns: Patterns,
    box: Array,
    rule: tuple[Array, Array],
    settings: Settings,
    epochs: tuple[int, int],
    integral: float,
    history: Array,
    rng: np.random.Generator,
) -> float:
    """Run a range of epochs, and fill their rows of `history`. Takes and returns the latest I.

    `rule` holds the points and weights for `QUADRATURE`.
    """
    m, volume = settings.n_points, volume_of(box)
    for t in range(*epochs):
        if settings.integration == QUADRATURE:
            points, weights = rule
        else:
            share = alpha(t + 1, settings.epochs, settings.theta)  # Eq. 6
            points = mixture_points(network, box, m, share, settings.sigma, settings.burn_in, rng)
            if settings.integration == IMPORTANCE:
                weights = importance_weights(network, points, share, volume, integral)
            else:
                weights = np.full(m, monte_carlo_weight(volume, m))
        integral, slope = integrate(network, points, weights)
        history[t, INTEGRAL] = integral
        history[t, CRITERION], integral = learn(network, patterns, integral, slope, settings)
    return integral
