"""The divergence problem, on sequences whose hidden states are known."""

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import stats

from neuraldensity import mlp
from neuraldensity.companion.lessons.hmm.model import (
    Chain,
    forward_backward,
    likelihood_gradient,
    mass_gradient,
    viterbi,
)
from neuraldensity.integration import quadrature
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array

CHAIN = Chain(np.full(3, 1 / 3), 0.05 + 0.85 * np.eye(3))
SOURCES = [stats.gamma(1.5, start, 0.5) for start in (-2.0, -1.2, -0.4)]
DOMAIN = (-3.0, 7.0)
NODES, WIDTHS = quadrature(np.array([DOMAIN]), 200)
STIFFNESS = 20.0


class Training(NamedTuple):
    """The final network; and before each step, ln L per observation and the outputs' integrals."""

    network: Network
    log_likelihoods: Array
    masses: Array


class Trial(NamedTuple):
    """One seed's fitted models, and the share of a new sequence's states that each gets right."""

    gaussians: tuple[Array, Array]
    trainings: dict[str, Training]
    accuracy: dict[str, float]


def simulate(length: int, rng: np.random.Generator) -> tuple[np.ndarray, Array]:
    """The hidden states, and the observations in shape (length, 1)."""
    thresholds, states = CHAIN.transitions.cumsum(axis=1), [rng.choice(3, p=CHAIN.initial)]
    for draw in rng.random(length - 1):
        states.append(thresholds[states[-1], :-1].searchsorted(draw))
    draws = np.array([each.ppf(each.cdf(DOMAIN[1]) * rng.random(length)) for each in SOURCES])
    return np.array(states), draws[states, np.arange(length)][:, None]


def true_emissions(sequence: Array) -> Array:
    return np.hstack([each.pdf(sequence) for each in SOURCES])


def gaussian_hmm(sequence: Array, rounds: int = 100) -> tuple[Array, Array]:
    """Each state's mean and standard deviation, by Baum and Welch's algorithm."""
    means, deviations = np.quantile(sequence, [1 / 6, 1 / 2, 5 / 6]), np.full(3, sequence.std())
    for _ in range(rounds):
        emissions = stats.norm.pdf(sequence, means, deviations)
        shares = emissions * forward_backward(CHAIN, emissions)[1]
        shares /= shares.sum(axis=0)
        means = (shares * sequence).sum(axis=0)
        deviations = np.sqrt((shares * (sequence - means) ** 2).sum(axis=0))
    return means, deviations


def climb(network: Network, slope: Callable[[Network], Array], steps: int) -> Network:
    """Gradient ascent with Adam's step sizes, fading in and out, on a copy of the network."""
    network = network._replace(weights=network.weights.copy())
    mean = square = np.zeros_like(network.weights)
    for step in range(steps):
        gradient = slope(network)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        size = 0.03 * min(10 * step / steps, 1 - step / steps)
        network.weights[:] += size * mean / (np.sqrt(square) + 1e-8)
    return network


def imitate(targets: Array, rng: np.random.Generator, steps: int) -> Network:
    """A network whose outputs at `NODES` are near `targets`."""

    def slope(network: Network) -> Array:
        values = mlp.activities(network, NODES)
        return mlp.gradient(network, values, targets - values[:, -3:])

    return climb(Network.random((1, 12, 3), rng, 1.0, mlp.TANH, 0.5, mlp.AMPLITUDE), slope, steps)


def train(start: Network, sequence: Array, stiffness: float, steps: int) -> Training:
    """Maximise ln L per observation, less `stiffness` times the penalty on the integrals."""
    log_likelihoods, masses = [], []

    def slope(network: Network) -> Array:
        log_likelihood, uphill = likelihood_gradient(CHAIN, network, sequence)
        mass, penalty = mass_gradient(network, NODES, WIDTHS)
        log_likelihoods.append(log_likelihood / len(sequence))
        masses.append(mass)
        return uphill / len(sequence) - stiffness * penalty

    return Training(climb(start, slope, steps), np.array(log_likelihoods), np.array(masses))


def agreement(decoded: np.ndarray, states: np.ndarray) -> float:
    """The share that match under the best numbering of states, which no learner can know."""
    return max(
        float(np.mean(np.take(order, decoded) == states)) for order in permutations(range(3))
    )


def trial(seed: int, length: int, steps: int) -> Trial:
    rng = np.random.default_rng(seed)
    (_, sequence), (states, fresh) = simulate(length, rng), simulate(2 * length, rng)
    gaussians = gaussian_hmm(sequence)
    start = imitate(stats.norm.pdf(NODES, *gaussians), rng, steps)
    trainings = {
        "unconstrained network": train(start, sequence, 0.0, steps),
        "constrained network": train(start, sequence, STIFFNESS, steps),
    }
    emissions = {name: mlp.predict(each.network, fresh) for name, each in trainings.items()}
    emissions["Gaussian HMM"] = stats.norm.pdf(fresh, *gaussians)
    emissions["true model"] = true_emissions(fresh)
    accuracy = {name: agreement(viterbi(CHAIN, b), states) for name, b in emissions.items()}
    return Trial(gaussians, trainings, accuracy)
