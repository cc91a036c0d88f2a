"""The Global Boltzmann Perceptron Network, which learns P(y | x) from one sample at a time.

M. A. L. Thathachar and M. T. Arvind, "Global Boltzmann Perceptron Network for On-Line Learning of
Conditional Distributions", IEEE Transactions on Neural Networks, 1999.

A perceptron turns the input x into outputs z, and a probability generating function turns z into
P(y | x). Each sample (x, y) then moves every weight by Eq. 10:

    w += b d ln P / dw  +  b h'(w)  +  sqrt(b) xi
         local rule        bound       kick

Our copy of the paper has lost its formulas, so these are derived from its prose in notebook 05.
"""

import math
from typing import NamedTuple

import numpy as np

from neuraldensity.mlp import Network, backward, forward, workspace
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import exp, logistic
from neuraldensity.numerics.random_signs import add_random_signs

BITS, UNIT_CODES, ANY_CODES = range(3)  # the probability generating functions below


class Samples(NamedTuple):
    """Sample n has the input `inputs[n]`, and the output string `codes[labels[n]]`."""

    inputs: Array
    labels: Indices
    codes: Array
    generating_function: int


class Rule(NamedTuple):
    """The constants of Eqs. 10 and 11. No noise and an infinite bound leave the local rule."""

    step: float  # b
    noise: float  # sigma, once it has fallen
    initial_noise: float
    cooling_steps: float
    bound: float  # L
    bound_weight: float  # K
    bound_power: int  # J


@compiled
def learn(
    network: Network, rule: Rule, samples: Samples, order: Indices, seed: int, n_seen: int
) -> None:
    """Eq. 10 for the samples in `order`, in place. `n_seen` samples came before them."""
    values, deltas = workspace(network), workspace(network)
    scores = np.zeros(len(samples.codes))
    for n in order:
        n_seen += 1
        forward(network, samples.inputs[n], values)
        local_step(network, samples, n, rule.step, values, deltas, scores)
        global_step(network.weights, rule.step, rule, seed, n_seen)


# Section II: the local rule.


@inlined
def local_step(
    network: Network,
    samples: Samples,
    n: int,
    step: float,
    values: Array,
    deltas: Array,
    scores: Array,
) -> None:
    """Eqs. 4 and 9: w += b d ln P / dw for sample n, whose forward pass filled `values`."""
    first_output = len(values) - network.sizes[-1]
    z, error = values[first_output:], deltas[first_output:]
    label = samples.labels[n]
    if samples.generating_function == BITS:
        bits_error(z, samples.codes[label], error)
    elif samples.generating_function == UNIT_CODES:
        softmax_error(z, label, error)
    else:
        code_error(z, samples.codes, label, scores, error)
    for k in range(len(error)):
        error[k] *= step
    backward(network, values, deltas, network.weights)  # Eqs. 2 and 3


@inlined
def bits_error(z: Array, y: Array, error: Array) -> None:
    """Eqs. 7 and 8: d ln P / dz, where bit k of y is one with probability logistic(z[k])."""
    for k in range(len(z)):
        error[k] = y[k] - logistic(z[k])


@inlined
def softmax_error(z: Array, label: int, error: Array) -> None:
    """d ln P / dz, where P(class k) is proportional to exp(z[k]), as in the earlier BPN."""
    largest = z[0]
    for k in range(len(z)):
        largest = max(largest, z[k])
    total = 0.0
    for k in range(len(z)):
        error[k] = exp(z[k] - largest)
        total += error[k]
    for k in range(len(z)):
        error[k] = (k == label) - error[k] / total


@inlined
def code_error(z: Array, codes: Array, label: int, scores: Array, error: Array) -> None:
    """d ln P / dz, where P(class) is proportional to exp(code . z). `scores` is room to work."""
    for c in range(len(codes)):
        scores[c] = 0.0
        for k in range(len(z)):
            scores[c] += codes[c, k] * z[k]
    softmax_error(scores, label, scores)
    for k in range(len(z)):  # the sample's code, less the expected one
        error[k] = 0.0
        for c in range(len(codes)):
            error[k] += scores[c] * codes[c, k]


# Section III: the two terms that make it global.


@inlined
def global_step(weights: Array, step: float, rule: Rule, seed: int, n_seen: int) -> None:
    """Eq. 10's second and third terms. The paper fixes only the kicks' mean and variance."""
    any_outside = False
    for j in range(len(weights)):
        any_outside |= abs(weights[j]) > rule.bound
    if any_outside:
        for j in range(len(weights)):
            weights[j] += bounding_step(weights[j], step, rule)
    sigma = noise_level(n_seen, rule)
    if sigma > 0:
        add_random_signs(weights, math.sqrt(step) * sigma, seed, n_seen)


@inlined
def bounding_step(w: float, step: float, rule: Rule) -> float:
    """b h'(w), for Eq. 11's h(w) = -K max(|w| - L, 0)^(2J).

    Our one addition: the step stops at the bound. A longer one can throw w further out on the
    other side, again and again until it overflows.
    """
    excess = max(abs(w) - rule.bound, 0.0)
    slope = 2 * rule.bound_power * rule.bound_weight * excess ** (2 * rule.bound_power - 1)
    return -math.copysign(min(step * slope, excess), w)


@inlined
def noise_level(n_seen: int, rule: Rule) -> float:
    """Sigma, which may start large and fall to a fixed value. We let it fall in a straight line."""
    still_to_fall = max(1 - n_seen / rule.cooling_steps, 0.0)
    return rule.noise + (rule.initial_noise - rule.noise) * still_to_fall
