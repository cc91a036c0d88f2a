"""Draw points from a network's own output: Trentin (2016), Eqs. 5-7.

A `box` has one row (low, high) for each variable.
"""

import math

import numpy as np

from neuraldensity.mlp import Network, forward, workspace
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined


@inlined
def volume_of(box: Array) -> float:
    """V(S)."""
    volume = 1.0
    for i in range(len(box)):
        volume *= box[i, 1] - box[i, 0]
    return volume


@compiled
def alpha(t: float, epochs: float, theta: float) -> float:
    """Eq. 6: the share of uniform points in epoch t, which falls from about one to about zero."""
    return 1 / (1 + math.exp((t / epochs - 0.5) / theta))


@inlined
def mixture_density(share: float, volume: float, estimate: float) -> float:
    """Eq. 5: p_u at a point where the normalised network is `estimate`."""
    return share / volume + (1 - share) * estimate


@inlined
def logistic_proposal(x: float, sigma: float, uniform: float) -> float:
    """Eq. 7, for one coordinate: the inverse transform of a uniform number."""
    return x + sigma * math.log(uniform / (1 - uniform))


@compiled
def uniform_points(box: Array, count: int, rng: np.random.Generator) -> Array:
    """Independent draws from u(x), the uniform density on the box."""
    points = np.empty((count, len(box)))
    for n in range(count):
        for i in range(len(box)):
            points[n, i] = box[i, 0] + (box[i, 1] - box[i, 0]) * rng.random()
    return points


@compiled
def metropolis_hastings(
    network: Network, box: Array, count: int, sigma: float, burn_in: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """`count` states of a chain on the network's output, and the share of proposals accepted.

    The proposal is symmetric, so it cancels from the acceptance ratio, as does the integral.
    """
    states, candidate = np.empty((count, len(box))), np.empty(len(box))
    values = workspace(network)
    state = uniform_points(box, 1, rng)[0]
    height = forward(network, state, values)
    accepted = 0
    for step in range(-burn_in, count):
        inside = True
        for i in range(len(box)):
            candidate[i] = logistic_proposal(state[i], sigma, rng.random())
            inside &= (box[i, 0] <= candidate[i]) & (candidate[i] <= box[i, 1])
        if inside:  # outside S the density is zero, so the chain stays where it is
            proposed = forward(network, candidate, values)
            if rng.random() * height <= proposed:  # with probability min(1, proposed / height)
                height = proposed
                accepted += 1
                for i in range(len(box)):
                    state[i] = candidate[i]
        if step >= 0:
            for i in range(len(box)):
                states[step, i] = state[i]
    return states, accepted / max(burn_in + count, 1)


@compiled
def mixture_points(
    network: Network,
    box: Array,
    count: int,
    share: float,
    sigma: float,
    burn_in: int,
    rng: np.random.Generator,
) -> Array:
    """Eq. 5: each point is uniform with probability `share`, or else the chain's next state."""
    uniform = 0
    for _ in range(count):
        uniform += rng.random() < share
    chain, _ = metropolis_hastings(network, box, count - uniform, sigma, burn_in, rng)
    points = uniform_points(box, count, rng)
    for n in range(uniform, count):
        for i in range(len(box)):
            points[n, i] = chain[n - uniform, i]
    return points
