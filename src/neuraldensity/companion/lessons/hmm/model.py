"""A hidden Markov model whose emissions are an MLP's outputs: Trentin (2006), slides 2-4.

`emissions[t, i]` is the slides' b_{i,t}: the density of observation t if the state is i.
"""

from typing import NamedTuple

import numpy as np

from neuraldensity import mlp
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled


class Chain(NamedTuple):
    """The probability of each first state, and of moving from state i to state j."""

    initial: Array
    transitions: Array


@compiled
def _forward_backward(chain: Chain, emissions: Array) -> tuple[Array, Array]:
    length, states = emissions.shape
    predicted, beta = np.zeros((length + 1, states)), np.zeros((length, states))
    scales = np.zeros(length)
    for i in range(states):
        predicted[0, i], beta[-1, i] = chain.initial[i], 1.0
    # alpha is predicted * emissions. Rescaling it at each step keeps it from underflowing.
    for t in range(length):
        for i in range(states):
            scales[t] += predicted[t, i] * emissions[t, i]
        for i in range(states):
            alpha = predicted[t, i] * emissions[t, i] / scales[t]
            for j in range(states):
                predicted[t + 1, j] += alpha * chain.transitions[i, j]
    for t in range(length - 1, -1, -1):
        for j in range(states):
            if t > 0 and predicted[t, j] > 0:
                onward = emissions[t, j] * beta[t, j] / scales[t]
                for i in range(states):
                    beta[t - 1, i] += chain.transitions[i, j] * onward
            beta[t, j] *= predicted[t, j] / scales[t]
    return scales, beta


def _checked(chain: Chain, emissions: Array) -> tuple[Chain, Array]:
    initial, transitions, emissions = (np.array(a, float, order="C") for a in (*chain, emissions))
    states = len(initial)
    if transitions.shape != (states, states) or emissions.shape[1:] != (states,):
        raise ValueError(f"Transitions and emissions need one column for each of {states} states.")
    if not (emissions.size and np.isfinite(emissions).all() and emissions.min() >= 0):
        raise ValueError("Emissions must be finite and not negative, for one step or more.")
    return Chain(initial, transitions), emissions


def forward_backward(chain: Chain, emissions: Array) -> tuple[float, Array]:
    """ln L, and its derivative by each emission: Eq. 3's beta alpha / b, divided by L.

    The derivative times the emission is the probability of that state at that time.
    """
    scales, slopes = _forward_backward(*_checked(chain, emissions))
    if not np.all(scales > 0):
        raise ValueError(f"No reachable state can emit observation {np.argmin(scales > 0)}.")
    return float(np.log(scales).sum()), slopes


def likelihood_gradient(chain: Chain, network: Network, sequence: Array) -> tuple[float, Array]:
    """ln L and its gradient by the weights (Eqs. 1-3). Backpropagation supplies Eq. 2."""
    values = mlp.activities(network, sequence)
    log_likelihood, slopes = forward_backward(chain, values[:, -network.sizes[-1] :])
    return log_likelihood, mlp.gradient(network, values, slopes)


def penalty_gradient(network: Network, nodes: Array, widths: Array) -> tuple[Array, Array]:
    """Each output's integral I, and the gradient of the penalty: half the sum of (I - 1)^2."""
    values = mlp.activities(network, nodes)
    integrals = widths @ values[:, -network.sizes[-1] :]
    return integrals, mlp.gradient(network, values, np.outer(widths, integrals - 1))


def viterbi(chain: Chain, emissions: Array) -> np.ndarray:
    """The likeliest sequence of states."""
    chain, emissions = _checked(chain, emissions)
    with np.errstate(divide="ignore"):
        initial, transitions, emissions = (np.log(each) for each in (*chain, emissions))
    best, origins = initial + emissions[0], []
    for emission in emissions[1:]:
        routes = best[:, None] + transitions
        origins.append(routes.argmax(axis=0))
        best = routes.max(axis=0) + emission
    if best.max() == -np.inf:
        raise ValueError("No sequence of states can emit these observations.")
    path = [best.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])
