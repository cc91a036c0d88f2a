"""The multilayer perceptron that all three papers train: its forward pass and backpropagation.

Each unit takes a weighted sum of the layer below, plus a bias, and applies a function to it:

    net_j = bias_j + sum_i w_ij value_i        value_j = g(net_j)

Backpropagation carries an error at the outputs back down, by the chain rule:

    delta_i = g'(net_i) sum_j w_ij delta_j     change in w_ij = value_i delta_j

The methods differ only in that error. The loops are written out, because they are compiled.

>>> network = Network.random((1, 4, 1), np.random.default_rng(0), output=AMPLITUDE)
>>> predict(network, np.zeros((3, 1))).shape
(3, 1)
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import uintp

from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import add_scaled, dot, exp, logistic, ramp, total_of

index: Any = uintp  # unsigned, so that loops carry no test for negative indices

# The hidden units' function g. A ramp is max(net, 0) with its corner rounded.
LOGISTIC, TANH, ARCTAN, RAMP = range(4)
UNITS = {"logistic": LOGISTIC, "tanh": TANH, "arctan": ARCTAN, "ramp": RAMP}

# The outputs' function: net; amplitude / (1 + exp(-net)); max(net, 0); exp(net).
LINEAR, AMPLITUDE, CLIPPED, EXPONENTIAL = range(4)

BATCH = 256  # patterns that `predict` passes at once: few enough to stay in the cache


class Network(NamedTuple):
    """Layer sizes from input to output, and all weights in one vector.

    A hidden unit applies `unit` to its net input divided by `smoothness`. The last weight of an
    `AMPLITUDE` network is the amplitude.
    """

    sizes: Indices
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


class Patterns(NamedTuple):
    """A training set. `weights` scale each pattern's step and average one."""

    points: Array
    targets: Array
    weights: Array

    @classmethod
    def of(cls, points: Array, targets: Array) -> "Patterns":
        """Patterns that count equally, as in the papers."""
        return cls(np.array(points, dtype=np.float64, order="C"), targets, np.ones(len(targets)))


# One pattern at a time, as the papers learn. `values` and `deltas` hold the inputs and then each
# layer's units. A layer reads them from `source` and writes them from `target`.


@compiled
def workspace(network: Network) -> Array:
    """One number for every input and unit: for `values` and for `deltas`."""
    count = 0
    for size in network.sizes:
        count += size
    return np.zeros(count)


@inlined
def forward(network: Network, x: Array, values: Array) -> float:
    """Fill `values` for one pattern. The outputs are its last entries; returns the very last."""
    sizes, w = network.sizes, network.weights
    source, inputs = index(0), index(sizes[0])
    start = index(0)  # of the layer's weights
    for i in range(inputs):
        values[i] = x[i]

    for layer in range(1, len(sizes) - 1):
        target, units = source + inputs, index(sizes[layer])
        biases = start + inputs * units
        value = values[source]
        for j in range(units):
            values[target + j] = w[biases + j] + w[start + j] * value
        for i in range(index(1), inputs):
            value = values[source + i]
            for j in range(units):
                values[target + j] += w[start + i * units + j] * value
        _activate(network, values, target, target + units)
        source, inputs, start = target, units, biases + units

    output = 0.0
    for k in range(index(sizes[-1])):
        net = w[start + inputs]
        for i in range(inputs):
            net += w[start + i] * values[source + i]
        output = _output(network, net)
        values[source + inputs + k] = output
        start += inputs + index(1)
    return output


@inlined
def backward(network: Network, values: Array, deltas: Array, into: Array) -> None:
    """Add error . d(outputs)/d(weights) to `into`, for the pattern that filled `values`.

    The caller puts one error for each output in the last entries of `deltas`; all of `deltas` is
    overwritten. On-line learning passes `into=network.weights`, with the step size in the error.
    """
    sizes, w = network.sizes, network.weights
    units, inputs = index(sizes[-1]), index(sizes[-2])
    target = index(len(values)) - units
    source = target - inputs
    has_amplitude, amplitude = network.output == AMPLITUDE, w[-1]
    start = index(len(w) - has_amplitude) - units * (inputs + index(1))

    for k in range(units):
        error, output = deltas[target + k], values[target + k]
        delta = error * _output_slope(network, output, amplitude)
        row = start + k * (inputs + index(1))
        if has_amplitude:
            into[-1] += error * output / amplitude
        if len(sizes) > 2:
            for i in range(inputs):
                from_other_outputs = deltas[source + i] if k else 0.0
                deltas[source + i] = from_other_outputs + delta * w[row + i]
        for i in range(inputs):
            into[row + i] += delta * values[source + i]
        into[row + inputs] += delta

    for layer in range(len(sizes) - 2, 0, -1):
        target, units, inputs = source, inputs, index(sizes[layer - 1])
        source = target - inputs
        start -= (inputs + index(1)) * units
        _times_slope(network, values, deltas, target, target + units)
        for i in range(inputs):
            row, value = start + i * units, values[source + i]
            if layer > 1:  # inputs need no delta
                total = 0.0
                for j in range(units):
                    total += w[row + j] * deltas[target + j]
                deltas[source + i] = total
            for j in range(units):
                into[row + j] += value * deltas[target + j]
        for j in range(units):
            into[start + inputs * units + j] += deltas[target + j]


# The units' functions, and their derivatives in terms of their values.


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


@inlined
def _output(network: Network, net: float) -> float:
    if network.output == AMPLITUDE:
        return network.weights[-1] * logistic(net)
    if network.output == CLIPPED:
        return max(net, 0.0)
    return exp(net) if network.output == EXPONENTIAL else net


@inlined
def _output_slope(network: Network, output: float, amplitude: float) -> float:
    if network.output == AMPLITUDE:
        return output * (1 - output / amplitude)
    if network.output == CLIPPED:
        return 1.0 if output > 0 else 0.0
    return output if network.output == EXPONENTIAL else 1.0


# Many patterns at once, while the weights stay fixed. `values` and `deltas` gain a column for each
# pattern, and a processor takes several columns in one instruction.


@inlined
def _place(sizes: Indices, layer: int, i: int, j: int) -> int:
    """Where a layer keeps the weight from input i to unit j. Its biases are one input more."""
    is_output = layer == len(sizes) - 1
    return j * (sizes[layer - 1] + 1) + i if is_output else i * sizes[layer] + j


@compiled
def forward_all(network: Network, points: Array) -> Array:
    """`values` for all the rows of `points`. Its last row is the last output."""
    sizes, w, count = network.sizes, network.weights, len(points)
    values = np.empty((len(workspace(network)), count))
    for i in range(sizes[0]):
        for n in range(count):
            values[i, n] = points[n, i]

    source = start = 0
    for layer in range(1, len(sizes)):
        inputs, units = sizes[layer - 1], sizes[layer]
        for j in range(units):
            net, bias = values[source + inputs + j], w[start + _place(sizes, layer, inputs, j)]
            for n in range(count):
                net[n] = bias
            for i in range(inputs):
                add_scaled(net, w[start + _place(sizes, layer, i, j)], values[source + i])
            if layer < len(sizes) - 1:
                _activate(network, net, index(0), index(count))
            else:
                for n in range(count):
                    net[n] = _output(network, net[n])
        source += inputs
        start += (inputs + 1) * units
    return values


@compiled
def backward_all(network: Network, values: Array, errors: Array) -> Array:
    """The sum over the patterns of error . d(outputs)/d(weights). `errors` has a row an output."""
    sizes, w, count = network.sizes, network.weights, values.shape[1]
    slope, deltas = np.zeros(len(w)), np.zeros(values.shape)
    has_amplitude, amplitude = network.output == AMPLITUDE, w[-1]
    target = len(values) - sizes[-1]
    for k in range(sizes[-1]):
        outputs, delta = values[target + k], deltas[target + k]
        for n in range(count):
            delta[n] = errors[k, n] * _output_slope(network, outputs[n], amplitude)
        if has_amplitude:
            slope[-1] += dot(errors[k], outputs) / amplitude

    start = len(w) - has_amplitude
    for layer in range(len(sizes) - 1, 0, -1):
        inputs, units = sizes[layer - 1], sizes[layer]
        source = target - inputs
        start -= (inputs + 1) * units
        for j in range(units):
            delta = deltas[target + j]
            if layer < len(sizes) - 1:
                _times_slope(network, values[target + j], delta, index(0), index(count))
            slope[start + _place(sizes, layer, inputs, j)] = total_of(delta)
            for i in range(inputs):
                place = start + _place(sizes, layer, i, j)
                slope[place] = dot(delta, values[source + i])
                if layer > 1:
                    add_scaled(deltas[source + i], w[place], delta)
        target = source
    return slope


@compiled
def _backward_each(network: Network, values: Array, rows: Array) -> None:
    column, deltas = workspace(network), workspace(network)
    for n in range(len(rows)):
        for i in range(len(column)):
            column[i] = values[i, n]
        deltas[-1] = 1.0
        backward(network, column, deltas, rows[n])


# The same for callers in plain Python, with a row for each pattern.


def _contiguous(numbers: Array) -> Array:
    return np.require(numbers, np.float64, ["C", "W"])  # one layout, so one compilation


def _checked(network: Network, points: Array) -> Array:
    points = _contiguous(points)
    if points.ndim != 2 or points.shape[1] != network.sizes[0]:
        raise ValueError(f"Expected points of shape (n, {network.sizes[0]}), not {points.shape}.")
    return points


@compiled
def _predict_in_batches(network: Network, points: Array, outputs: Array) -> None:
    for first in range(0, len(points), BATCH):
        values = forward_all(network, points[first : first + BATCH])
        for k in range(outputs.shape[1]):
            row = values[len(values) - outputs.shape[1] + k]
            for n in range(len(row)):
                outputs[first + n, k] = row[n]


def predict(network: Network, points: Array) -> Array:
    """The outputs at each row of `points`, shape (n, outputs)."""
    points = _checked(network, points)
    outputs = np.empty((len(points), network.sizes[-1]))
    _predict_in_batches(network, points, outputs)
    return outputs


def activities(network: Network, points: Array) -> Array:
    """Inputs, hidden units and outputs at each point, for `gradient` and `jacobian`."""
    return forward_all(network, _checked(network, points)).T


def gradient(network: Network, values: Array, errors: Array) -> Array:
    """The sum of error . d(outputs)/d(weights) over the patterns whose `activities` are given."""
    errors = np.reshape(errors, (len(values), network.sizes[-1]))
    return backward_all(network, _contiguous(values.T), _contiguous(errors.T))


def jacobian(network: Network, values: Array) -> Array:
    """d(output)/d(weights) for each pattern, for a network with one output."""
    rows = np.zeros((len(values), len(network.weights)))
    _backward_each(network, _contiguous(values.T), rows)
    return rows
