"""The one multilayer perceptron: parameters, forward pass and backpropagation.

Every method trains this network, and differs only in the error that it feeds to `backward`.

>>> network = Network.random((1, 4, 1), np.random.default_rng(0), output=AMPLITUDE)
>>> predict(network, np.zeros((3, 1))).shape
(3, 1)
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import uintp as index  # unsigned, so that loops carry no test for negative indices
from numpy.typing import NDArray

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import exp, logistic, ramp

LOGISTIC, TANH, ARCTAN, RAMP = range(4)  # a ramp is max(a, 0) with its corner rounded
UNITS = {"logistic": LOGISTIC, "tanh": TANH, "arctan": ARCTAN, "ramp": RAMP}

# Outputs, for a net input a: a; amplitude / (1 + exp(-a)); max(a, 0); exp(a).
LINEAR, AMPLITUDE, CLIPPED, EXPONENTIAL = range(4)


class Network(NamedTuple):
    """Layer sizes from input to output, and all weights in one vector.

    A hidden unit applies `unit` to its net input divided by `smoothness`. The last weight of an
    `AMPLITUDE` network is the amplitude.
    """

    sizes: NDArray[np.int64]
    weights: Array
    unit: int = LOGISTIC
    smoothness: float = 1.0
    output: int = LINEAR

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        rng: np.random.Generator,
        spread: float = 0.5,
        unit: int = LOGISTIC,
        smoothness: float = 1.0,
        output: int = LINEAR,
    ) -> "Network":
        """Weights uniform on (-spread, spread), and an amplitude of one."""
        counts = np.array(sizes, dtype=np.int64)
        if len(counts) < 2 or counts.min() < 1:
            raise ValueError(f"Every layer needs at least one unit, but the sizes are {sizes}.")
        weights = rng.uniform(-spread, spread, (counts[:-1] + 1) @ counts[1:])
        if output == AMPLITUDE:
            weights = np.append(weights, 1.0)
        return cls(counts, weights, unit, float(smoothness), output)

    def layers(self) -> list[Array]:
        """Writable views of the weights, one (inputs + 1, units) matrix a layer, biases last."""
        views: list[Array] = []
        start = 0
        for inputs, units in zip(self.sizes[:-1], self.sizes[1:], strict=True):
            block = self.weights[start : start + (inputs + 1) * units]
            # Stored so that inner loops run over hidden units, of which there are most.
            is_output = len(views) == len(self.sizes) - 2
            views.append(block.reshape((inputs + 1, units), order="F" if is_output else "C"))
            start += block.size
        return views


@inlined
def _activate(network: Network, values: Array, start: int, stop: int) -> None:
    gain = 1 / network.smoothness
    if network.unit == ARCTAN:
        for j in range(start, stop):
            values[j] = math.atan(gain * values[j])
    elif network.unit == RAMP:
        for j in range(start, stop):
            values[j] = ramp(gain * values[j])
    else:
        height = 2.0 if network.unit == TANH else 1.0  # tanh(a) = 2 logistic(2a) - 1
        for j in range(start, stop):
            values[j] = height * logistic(height * gain * values[j]) + (1 - height)


@inlined
def _times_slope(network: Network, values: Array, deltas: Array, start: int, stop: int) -> None:
    gain = 1 / network.smoothness
    if network.unit == ARCTAN:
        for j in range(start, stop):
            deltas[j] *= gain * math.cos(values[j]) ** 2
    elif network.unit == RAMP:
        for j in range(start, stop):
            deltas[j] *= gain * math.sqrt(min(values[j], 1.0))
    else:
        floor = -1.0 if network.unit == TANH else 0.0
        for j in range(start, stop):
            deltas[j] *= gain * (values[j] - floor) * (1 - values[j])


@compiled
def workspace(network: Network) -> Array:
    """One number for every input and unit, layer by layer: for `values` and for `deltas`."""
    count = 0
    for size in network.sizes:
        count += size
    return np.zeros(count)


@inlined
def forward(network: Network, x: Array, values: Array) -> float:
    """Fill `values` for one pattern. The outputs are its last entries; returns the very last."""
    sizes, w = network.sizes, network.weights
    source, inputs, row = index(0), index(sizes[0]), index(0)
    for i in range(inputs):
        values[i] = x[i]
    for layer in range(1, len(sizes) - 1):
        target, units = source + inputs, index(sizes[layer])
        first, biases = values[source], row + inputs * units
        for j in range(units):
            values[target + j] = w[biases + j] + w[row + j] * first
        for i in range(index(1), inputs):
            value = values[source + i]
            for j in range(units):
                values[target + j] += w[row + i * units + j] * value
        _activate(network, values, target, target + units)
        source, inputs, row = target, units, biases + units
    net = 0.0
    for k in range(index(sizes[-1])):
        net = w[row + inputs]
        for i in range(inputs):
            net += w[row + i] * values[source + i]
        if network.output == AMPLITUDE:
            net = w[-1] * logistic(net)
        elif network.output == CLIPPED:
            net = max(net, 0.0)
        elif network.output == EXPONENTIAL:
            net = exp(net)
        values[source + inputs + k] = net
        row += inputs + index(1)
    return net


@inlined
def backward(network: Network, values: Array, deltas: Array, into: Array) -> None:
    """Add error . d(outputs)/d(weights) to `into`, for the pattern that filled `values`.

    The caller puts one error for each output in the last entries of `deltas`; all of `deltas` is
    overwritten. On-line learning passes `into=network.weights`, with the step size in the error.
    """
    sizes, w = network.sizes, network.weights
    units, inputs = index(sizes[-1]), index(sizes[-2])
    target = index(len(values)) - units
    source, hidden = target - inputs, len(sizes) > 2
    start = index(len(w) - (network.output == AMPLITUDE)) - units * (inputs + index(1))
    amplitude = w[-1]
    for k in range(units):
        delta, out, row = deltas[target + k], values[target + k], start + k * (inputs + index(1))
        if network.output == AMPLITUDE:
            into[-1] += delta * out / amplitude
            delta *= out * (1 - out / amplitude)
        elif network.output == CLIPPED:
            delta *= out > 0
        elif network.output == EXPONENTIAL:
            delta *= out
        if hidden:
            for i in range(inputs):
                deltas[source + i] = (deltas[source + i] if k else 0.0) + delta * w[row + i]
        for i in range(inputs):
            into[row + i] += delta * values[source + i]
        into[row + inputs] += delta
    for layer in range(len(sizes) - 2, 0, -1):
        target, units, inputs = source, inputs, index(sizes[layer - 1])
        source, start = target - inputs, start - (inputs + index(1)) * units
        _times_slope(network, values, deltas, target, target + units)
        for i in range(inputs):
            row, value = start + i * units, values[source + i]
            if layer > 1:
                total = 0.0
                for j in range(units):
                    total += w[row + j] * deltas[target + j]
                deltas[source + i] = total
            for j in range(units):
                into[row + j] += value * deltas[target + j]
        for j in range(units):
            into[start + inputs * units + j] += deltas[target + j]


@compiled
def _forward_rows(network: Network, points: Array, values: Array, kept: Array) -> None:
    skipped = len(values) - kept.shape[1]
    for n in range(len(points)):
        forward(network, points[n], values)
        for k in range(kept.shape[1]):
            kept[n, index(k)] = values[index(skipped + k)]


@compiled
def _backward_rows(network: Network, values: Array, errors: Array, into: Array) -> None:
    deltas = np.zeros(values.shape[1])
    for n in range(len(values)):
        for k in range(errors.shape[1]):
            deltas[len(deltas) - errors.shape[1] + k] = errors[n, k]
        backward(network, values[n], deltas, into[n if len(into) > 1 else 0])


def _last_values(network: Network, points: Array, count: int) -> Array:
    points = np.require(points, np.float64, ["C", "W"])  # one layout, so one compilation
    if points.ndim != 2 or points.shape[1] != network.sizes[0]:
        raise ValueError(f"Expected points of shape (n, {network.sizes[0]}), not {points.shape}.")
    kept = np.empty((len(points), count))
    _forward_rows(network, points, np.empty(network.sizes.sum()), kept)
    return kept


def predict(network: Network, points: Array) -> Array:
    """The outputs at each row of `points`, shape (n, outputs)."""
    return _last_values(network, points, network.sizes[-1])


def activities(network: Network, points: Array) -> Array:
    """Inputs, hidden units and outputs at each point, for `gradient` and `jacobian`."""
    return _last_values(network, points, network.sizes.sum())


def gradient(network: Network, values: Array, errors: Array) -> Array:
    """The sum of error . d(outputs)/d(weights) over the patterns whose `activities` are given."""
    total = np.zeros((1, len(network.weights)))
    errors = np.require(errors, np.float64, ["C", "W"]).reshape(len(values), network.sizes[-1])
    _backward_rows(network, values, errors, total)
    return total[0]


def jacobian(network: Network, values: Array) -> Array:
    """d(output)/d(weights) for each pattern, for a network with one output."""
    rows = np.zeros((len(values), len(network.weights)))
    _backward_rows(network, values, np.ones((len(values), network.sizes[-1])), rows)
    return rows
