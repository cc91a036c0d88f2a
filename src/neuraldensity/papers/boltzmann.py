"""The on-line rules of Thathachar and Arvind (1999), and the compiled loop that applies them."""

import math
from typing import NamedTuple

import numpy as np
from numba import uintp as index
from numpy.typing import NDArray

from neuraldensity.mlp import Network, backward, forward, workspace
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import exp, logistic

Indices = NDArray[np.int64]

# Probability generating functions: independent bits; exp(c . z) for unit vectors c; for any c.
BITS, UNIT_CODES, ANY_CODES = range(3)
# The rows of `State.scaling`, and the entries of `State.clock`.
CENTRE, SCALE, PREVIOUS, CHANGES = range(4)
SEEN, SETTLED, AVERAGED, MEAN_WEIGHT = range(4)
FARTHEST = 8.0  # standardised inputs are clipped here


class Rule(NamedTuple):
    """The constants of Eqs. 10 and 11, and of the running averages."""

    step: float
    noise: float
    initial_noise: float
    cooling_steps: float
    bound: float
    bound_weight: float
    bound_power: int
    period: int
    memory: float


class State(NamedTuple):
    """What a learner carries from one sample to the next, besides its network."""

    output: int
    seed: int
    average: Array
    decay: Array
    scaling: Array  # has no columns if inputs are used as they come
    clock: Array


@inlined
def bits_error(z: Array, y: Array, error: Array) -> None:
    """d ln P / dz for independent bits (Eqs. 7 and 8): y - s(z)."""
    for k in range(len(z)):
        error[k] = y[k] - logistic(z[k])


@inlined
def softmax_error(z: Array, label: int, error: Array) -> None:
    """d ln P / dz when P is proportional to exp(z), as in the earlier BPN. May overwrite `z`."""
    top, total = z[0], 0.0
    for k in range(len(z)):
        top = max(top, z[k])
    for k in range(len(z)):
        error[k] = exp(z[k] - top)
        total += error[k]
    for k in range(len(z)):
        error[k] = (k == label) - error[k] / total


@inlined
def code_error(z: Array, codes: Array, label: int, scores: Array, error: Array) -> None:
    """d ln P / dz when P is proportional to exp(c . z): the sample's code less the expected one."""
    for c in range(len(codes)):
        scores[c] = 0.0
        for k in range(len(z)):
            scores[c] += codes[c, k] * z[k]
    softmax_error(scores, label, scores)
    for k in range(len(z)):
        error[k] = 0.0
        for c in range(len(codes)):
            error[k] += scores[c] * codes[c, k]


@inlined
def local_step(network: Network, values: Array, deltas: Array, step: float) -> None:
    """Eqs. 4 and 9: w += b d ln P / dw. The last entries of `deltas` hold d ln P / dz."""
    for k in range(index(len(deltas) - network.sizes[-1]), index(len(deltas))):
        deltas[k] *= step
    backward(network, values, deltas, network.weights)


@inlined
def bounding_step(w: float, time: float, rule: Rule) -> float:
    """b h'(w) for h(w) = -K max(|w| - L, 0)^(2J) (Eq. 11), cut short where it would overshoot."""
    excess = max(abs(w) - rule.bound, 0.0)
    slope = 2 * rule.bound_power * rule.bound_weight * excess ** (2 * rule.bound_power - 1)
    return -math.copysign(min(time * slope, excess), w)


@inlined
def noise_level(seen: float, rule: Rule) -> float:
    """Sigma, which falls in a straight line from `initial_noise` to `noise` and stays there."""
    return rule.noise + (rule.initial_noise - rule.noise) * max(1 - seen / rule.cooling_steps, 0.0)


@inlined
def perturb(weights: Array, size: float, seed: int, seen: int) -> None:
    """Add +size or -size to each weight. The paper fixes only the noise's mean and variance."""
    blocks = (len(weights) + 63) // 64
    for block in range(blocks):
        # SplitMix64 of the sample's number, so the signs do not depend on how a stream is cut.
        bits = index(seed) + index(seen * blocks + block) * index(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> index(30))) * index(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> index(27))) * index(0x94D049BB133111EB)
        bits ^= bits >> index(31)
        for j in range(index(min(64, len(weights) - 64 * block))):
            weights[index(64 * block) + j] += size if (bits >> j) & index(1) else -size


@inlined
def global_step(weights: Array, time: float, rule: Rule, seed: int, seen: int) -> None:
    """The two terms that Eq. 10 adds to the local rule, over a `time` of b for each sample."""
    outside = False
    for j in range(len(weights)):
        outside |= abs(weights[j]) > rule.bound
    if outside:
        for j in range(len(weights)):
            weights[j] += bounding_step(weights[j], time, rule)
    sigma = noise_level(seen, rule)
    if sigma > 0:
        perturb(weights, math.sqrt(time) * sigma, seed, seen)


@inlined
def _rate(count: float, memory: float) -> float:
    """The newest item's share in an average that forgets its start, and all beyond `memory`."""
    return max(3 / (count + 2), 1 / memory)


@inlined
def _track_scaling(x: Array, scaling: Array, seen: float, memory: float) -> None:
    """Running means and mean deviations, in which no value counts for more than four scales."""
    rate = _rate(seen, memory)
    for i in range(scaling.shape[1]):
        scale, gap = scaling[SCALE, i], x[i] - scaling[CENTRE, i]
        gap = min(max(gap, -4 * scale), 4 * scale) if scale > 0 else gap
        scaling[CENTRE, i] += rate * gap
        # A repeat says nothing of the spread, and would blow up a column of rare ones.
        changed = np.float64(x[i] != scaling[PREVIOUS, i])
        scaling[CHANGES, i] += changed
        scaling[SCALE, i] += (
            changed * _rate(scaling[CHANGES, i], memory) * (1.25 * abs(gap) - scale)
        )
        scaling[PREVIOUS, i] = x[i]


@inlined
def _standardise(x: Array, scaling: Array, into: Array) -> None:
    """The input vector gets a length near 3, so that one step size suits any number of columns."""
    gain = 3 / math.sqrt(len(x))
    for i in range(len(x)):
        if scaling.shape[1]:
            scale = scaling[SCALE, i]
            z = (x[i] - scaling[CENTRE, i]) / scale if scale > 0 else 0.0
            into[i] = gain * min(max(z, -FARTHEST), FARTHEST)
        else:
            into[i] = x[i]


@compiled
def standardised(points: Array, scaling: Array) -> Array:
    """`points` as the network sees them."""
    result = np.empty(points.shape)
    for n in range(len(points)):
        _standardise(points[n], scaling, result[n])
    return result


@inlined
def _settle(weights: Array, rule: Rule, state: State) -> None:
    """Everything that touches each weight, for the samples since it was last done."""
    clock, average, decay = state.clock, state.average, state.decay
    count = clock[SEEN] - clock[SETTLED]
    clock[SETTLED] = clock[SEEN]
    clock[AVERAGED] += count
    time, rate = count * rule.step, min(count * _rate(clock[AVERAGED], rule.memory), 1.0)
    global_step(weights, time, rule, state.seed, int(clock[SEEN]))
    for j in range(len(weights)):
        weights[j] *= max(1 - time * decay[j], 0.0)
        average[j] += rate * (weights[j] - average[j])


@compiled
def learn(
    network: Network,
    rule: Rule,
    state: State,
    points: Array,
    labels: Indices,
    codes: Array,
    row_weights: Array,
    rows: Indices,
) -> bool:
    """Learn from the given rows in turn, in place. Returns False if the weights have diverged."""
    values, deltas, clock = workspace(network), workspace(network), state.clock
    z, error = values[-network.sizes[-1] :], deltas[-network.sizes[-1] :]
    x, scores = np.zeros(points.shape[1]), np.zeros(len(codes))
    for row in rows:
        clock[SEEN] += 1
        _track_scaling(points[row], state.scaling, clock[SEEN], 4 * rule.memory)
        _standardise(points[row], state.scaling, x)
        share = 1.0
        if len(row_weights) or clock[MEAN_WEIGHT] != 1:
            weight = row_weights[row] if len(row_weights) else 1.0
            rate = max(1 / clock[SEEN], 1 / (4 * rule.memory))
            clock[MEAN_WEIGHT] = clock[MEAN_WEIGHT] * (1 - rate) + rate * weight
            share = weight / clock[MEAN_WEIGHT]
        repeats = math.ceil(share / 4)  # a heavy row takes several safe steps, not one wild one
        for _ in range(repeats):
            forward(network, x, values)
            if state.output == BITS:
                bits_error(z, codes[labels[row]], error)
            elif state.output == UNIT_CODES:
                softmax_error(z, labels[row], error)
            else:
                code_error(z, codes, labels[row], scores, error)
            local_step(network, values, deltas, rule.step * share / repeats)
        if clock[SEEN] - clock[SETTLED] >= min(rule.period, clock[SEEN] / 16):
            _settle(network.weights, rule, state)
    total = 0.0
    for w in network.weights:
        total += w * w
    return math.isfinite(total)
