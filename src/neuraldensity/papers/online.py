"""The on-line learning rules of Trentin's two papers, one pattern at a time."""

from typing import NamedTuple

import numpy as np

from neuraldensity.integration import importance_weight, monte_carlo_weight
from neuraldensity.mlp import Network, backward, forward, workspace
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.sampling import alpha, mixture_density, mixture_points

MONTE_CARLO, IMPORTANCE, QUADRATURE = range(3)
INTEGRATIONS = {"monte-carlo": MONTE_CARLO, "importance": IMPORTANCE, "quadrature": QUADRATURE}


class Patterns(NamedTuple):
    """A supervised training set. `weights` average one."""

    points: Array
    targets: Array
    weights: Array


class Settings(NamedTuple):
    """The hyper-parameters of Trentin (2016), and the two that choose how to integrate."""

    epochs: int
    n_points: int
    burn_in: int
    integration: int
    learning_rate: float
    rho: float
    theta: float
    sigma: float
    track_integral: bool


@compiled
def backpropagate(network: Network, patterns: Patterns, learning_rate: float, epochs: int) -> None:
    """Trentin (2006), slide 10, step 5: gradient descent on the squared error."""
    values, deltas = workspace(network), workspace(network)
    points, targets, weights = patterns
    for _ in range(epochs):
        for n in range(len(points)):
            error = targets[n] - forward(network, points[n], values)
            deltas[-1] = learning_rate * weights[n] * error
            backward(network, values, deltas, network.weights)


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


@inlined
def _same(a: Array, b: Array) -> bool:
    same = True
    for i in range(len(a)):
        same &= a[i] == b[i]
    return same


@compiled
def integrate(
    network: Network, points: Array, weights: Array, share: float, volume: float, guess: float
) -> tuple[float, Array]:
    """Eq. 4: the integral of the output, and of its gradient.

    With a `guess` of the integral, which Eq. 5 needs, the weights are 1 / (m p_u) instead.
    """
    values, deltas = workspace(network), workspace(network)
    integral, slope, repeats = 0.0, np.zeros(len(network.weights)), 0
    for n in range(len(points)):
        repeats += 1
        if n + 1 < len(points) and _same(points[n], points[n + 1]):
            continue  # a rejected proposal: the next pass counts for both
        output = forward(network, points[n], values)
        weight = weights[n]
        if guess > 0:
            weight = importance_weight(mixture_density(share, volume, output / guess), len(points))
        integral += repeats * weight * output
        deltas[-1], repeats = repeats * weight, 0
        backward(network, values, deltas, slope)
    return integral, slope


@inlined
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@compiled
def soft_constrained_epochs(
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
    """Run a range of epochs. Each fills its row of `history`: mean criterion, then integral.

    `rule` is the quadrature that `QUADRATURE` uses. Takes and returns the running integral.
    """
    values, deltas, w = workspace(network), workspace(network), network.weights
    volume, rho, equal = 1.0, settings.rho, np.zeros(settings.n_points)
    for i in range(len(box)):
        volume *= box[i, 1] - box[i, 0]
    for n in range(len(equal)):
        equal[n] = monte_carlo_weight(volume, len(equal))
    for epoch in range(*epochs):
        share = alpha(epoch + 1, settings.epochs, settings.theta)
        points, weights = rule
        if settings.integration != QUADRATURE:
            m, sigma, burn_in = settings.n_points, settings.sigma, settings.burn_in
            points = mixture_points(network, box, m, share, sigma, burn_in, rng)
            weights = equal
        guess = integral if settings.integration == IMPORTANCE else 0.0
        integral, slope = integrate(network, points, weights, share, volume, guess)
        history[epoch, 1], total = integral, 0.0
        offset = integral - _dot(slope, w)
        for n in range(len(patterns.points)):
            target, step = patterns.targets[n], settings.learning_rate * patterns.weights[n]
            output = forward(network, patterns.points[n], values)
            total += patterns.weights[n] * criterion(target, output, integral, rho)
            a, b = descent(target, output, integral, rho)
            deltas[-1] = step * a
            backward(network, values, deltas, w)
            for j in range(len(w)):
                w[j] += step * b * slope[j]
            if settings.track_integral:
                integral = offset + _dot(slope, w)
        history[epoch, 0] = total / len(patterns.points)
        integral = offset + _dot(slope, w)  # to first order, for the next epoch's Eq. 5
    return integral
