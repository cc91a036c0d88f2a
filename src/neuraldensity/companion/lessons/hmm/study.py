"""The divergence problem, on sequences whose hidden states are known."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from sklearn.linear_model import Ridge

from neuraldensity import mlp
from neuraldensity.companion.lessons.hmm.model import (
    Chain,
    forward_backward,
    likelihood_gradient,
    penalty_gradient,
    viterbi,
)
from neuraldensity.integration import quadrature
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array

STATES = 3
CHAIN = Chain(np.full(STATES, 1 / STATES), 0.05 + 0.85 * np.eye(STATES))
SOURCES = [stats.gamma(1.5, start, 0.5) for start in (-2.0, -1.2, -0.4)]
DOMAIN = (-3.0, 7.0)
NODES, WIDTHS = quadrature(np.array([DOMAIN]), 200)
STEP_SIZE = 0.1

# The first guess: each hidden unit is a steep step, and the steps are spread over the data.
HIDDEN = 12
STEEPNESS = 8.0
STEP_PLACES = np.linspace(-2.5, 3, HIDDEN)
THIRDS = (1 / 6, 1 / 2, 5 / 6)  # the middle of each third of the data
BELL_WIDTH = 0.7  # in standard deviations of all the data
OUTPUT_RANGE = (0.002, 0.9)  # where a logistic output still has a slope to learn from


class Training(NamedTuple):
    """At the start and after each step: the network, ln L per observation, and the integrals."""

    networks: Sequence[Network]
    log_likelihoods: Array
    integrals: Array


class Trial(NamedTuple):
    """Each network's final integrals, and each model's accuracy on a new sequence."""

    integrals: dict[str, Array]
    accuracy: dict[str, float]


def simulate(length: int, rng: np.random.Generator) -> tuple[np.ndarray, Array]:
    """The hidden states, and the observations in shape (length, 1)."""
    thresholds, states = CHAIN.transitions.cumsum(axis=1), [rng.choice(STATES, p=CHAIN.initial)]
    for draw in rng.random(length - 1):
        states.append(thresholds[states[-1], :-1].searchsorted(draw))
    draws = np.array([each.ppf(each.cdf(DOMAIN[1]) * rng.random(length)) for each in SOURCES])
    return np.array(states), draws[states, np.arange(length)][:, None]


def true_emissions(sequence: Array) -> Array:
    return np.hstack([each.pdf(sequence) for each in SOURCES])


def gaussian_hmm(sequence: Array, rounds: int = 100) -> tuple[Array, Array]:
    """Each state's mean and standard deviation, by Baum and Welch's algorithm."""
    means, deviations = np.quantile(sequence, THIRDS), np.full(STATES, sequence.std())
    for _ in range(rounds):
        emissions = stats.norm.pdf(sequence, means, deviations)
        shares = emissions * forward_backward(CHAIN, emissions)[1]
        shares /= shares.sum(axis=0)
        means = (shares * sequence).sum(axis=0)
        deviations = np.sqrt((shares * (sequence - means) ** 2).sum(axis=0))
    return means, deviations


def first_guess(sequence: Array) -> Network:
    """A network whose outputs are near three broad bells: one low, one middling and one high."""
    network = Network.random((1, HIDDEN, STATES), np.random.default_rng(0), output=mlp.AMPLITUDE)
    hidden, output = network.layers()
    hidden[0], hidden[1] = STEEPNESS, -STEEPNESS * STEP_PLACES

    bells = stats.norm.pdf(NODES, np.quantile(sequence, THIRDS), BELL_WIDTH * sequence.std())
    net_inputs = special.logit(bells.clip(*OUTPUT_RANGE))
    activities = special.expit(NODES * hidden[0] + hidden[1])
    ridge = Ridge(alpha=0.1).fit(activities, net_inputs)
    output[:-1], output[-1] = ridge.coef_.T, ridge.intercept_
    return network


def unpack(network: Network) -> list[Array]:
    """Copies of the weights under the notebook's names: u, b, v, c and the amplitude."""
    hidden, output = network.layers()
    parts = hidden[0], hidden[1], output[:-1], output[-1], network.weights[-1]
    return [np.array(part) for part in parts]


def train(start: Network, sequence: Array, rho: float, steps: int) -> Training:
    """Gradient ascent on ln L per observation, less `rho` times the penalty on the integrals."""
    network, history = start, []
    for _ in range(steps + 1):
        log_likelihood, uphill = likelihood_gradient(CHAIN, network, sequence)
        integrals, penalty = penalty_gradient(network, NODES, WIDTHS)
        history.append((network, log_likelihood / len(sequence), integrals))
        change = STEP_SIZE * (uphill / len(sequence) - rho * penalty)
        network = network._replace(weights=network.weights + change)
    networks, log_likelihoods, all_integrals = zip(*history)
    return Training(networks, np.array(log_likelihoods), np.array(all_integrals))


def agreement(decoded: np.ndarray, states: np.ndarray) -> float:
    """The share that match under the best numbering of states, which no learner can know."""
    orders = permutations(range(STATES))
    return max(float(np.mean(np.take(order, decoded) == states)) for order in orders)


def trial(seed: int, length: int, steps: int, rho: float) -> Trial:
    rng = np.random.default_rng(seed)
    (_, sequence), (states, fresh) = simulate(length, rng), simulate(2 * length, rng)
    start = first_guess(sequence)
    trainings = {
        "unconstrained": train(start, sequence, 0.0, steps),
        "constrained": train(start, sequence, rho, steps),
    }
    emissions = {"first guess": mlp.predict(start, fresh)}
    emissions |= {name: mlp.predict(each.networks[-1], fresh) for name, each in trainings.items()}
    emissions["Gaussian HMM"] = stats.norm.pdf(fresh, *gaussian_hmm(sequence))
    emissions["true model"] = true_emissions(fresh)
    return Trial(
        integrals={name: each.integrals[-1] for name, each in trainings.items()},
        accuracy={name: agreement(viterbi(CHAIN, b), states) for name, b in emissions.items()},
    )
