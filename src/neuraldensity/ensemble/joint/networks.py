"""Mixture-density networks: a perceptron whose outputs describe a mixture of logistic densities.

Model: two hidden layers of rounded ramps give each part's weight, centre and width. Every part is
cut off at the bounds of y and scaled up again, so that the mass is exactly one.
Prior: weight decay. The weights are learned by Adam on the log-likelihood.
Sources: Bishop (1994); Kingma and Ba (2015); Loshchilov and Hutter (2019) for the decay.

Unlike the papers' `mlp`, this one takes a batch at a time, a column for each pattern, and trains in
single precision: matrix products are then several times faster.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import Function, compiled, inlined
from neuraldensity.numerics.elementary import exp, logistic

Matrix = NDArray[np.floating[Any]]  # in single or double precision
Layers = tuple[Matrix, Matrix, Matrix]  # each (units, inputs + 1), with the biases last

OPEN = 1e30  # stands for an open side
# The next three define what saved weights mean.
NARROWEST, WIDEST = 1e-4, 2.0  # of a part; the first gives collinear columns a thickness
LARGEST_LOGIT = 30.0

STEEPEST = 30.0  # the cap on one pattern's slopes, so that it cannot throw the network far
GENTLEST = 1e-12  # a smaller slope is dropped: subnormal numbers slow the processor down
MOMENTUM, MEMORY = 0.9, 0.99  # Adam's two averaging rates
LEAST_SQUARE = 1e-6  # keeps Adam's steps finite where a weight has no slope
TINY = 1e-200  # keeps a division finite when a density has underflowed


class Network(NamedTuple):
    """The outputs are the parts' logits, then their centres, and then what sets their widths."""

    first: Matrix
    second: Matrix
    last: Matrix

    @classmethod
    def random(
        cls, inputs: int, hidden: int, centres: Array, rng: np.random.Generator
    ) -> "Network":
        """It starts with equal, broad parts at `centres`, whatever its inputs."""
        first = rng.uniform(-2, 2, (hidden, inputs + 1))
        first[:, :-1] /= np.sqrt(inputs + 1)
        second = rng.uniform(-2, 2, (hidden, hidden + 1)) / np.sqrt(hidden)
        last = rng.uniform(-0.01, 0.01, (3 * len(centres), hidden + 1))
        last[len(centres) : 2 * len(centres), -1] = centres
        return cls(first, second, last).astype(np.float32)

    def astype(self, precision: Any) -> "Network":
        """Always a copy."""
        return Network(*(np.array(layer, dtype=precision, order="C") for layer in self))

    def outputs(self, inputs: Matrix) -> Matrix:
        """Shape (3, parts, patterns), in the precision of `inputs`, a column for each pattern."""
        values = _workspace(self, inputs.shape[1], inputs.dtype)
        values[0][:-1] = inputs
        _forward(tuple(self.astype(inputs.dtype)), values)
        return values[-1].reshape(3, len(self.last) // 3, inputs.shape[1])


class Parts(NamedTuple):
    """A mixture of logistic densities for each pattern. Each field is (parts, patterns)."""

    weights: Array
    centres: Array
    widths: Array

    @classmethod
    def mean_of(cls, networks: list[Network], inputs: Matrix) -> "Parts":
        size = len(networks[0].last) // 3
        parts = np.empty((3, len(networks) * size, inputs.shape[1]))
        for i, network in enumerate(networks):
            outputs = network.outputs(inputs).astype(float, copy=False)
            _describe(outputs, *parts[:, i * size : (i + 1) * size])
        parts[0] /= len(networks)
        return cls(*parts)

    def logpdf(self, y: Array, low: Array, high: Array) -> Array:
        """At `y` of shape (values, patterns). Minus infinity where the density underflows."""
        density = np.zeros(y.shape)
        _add_density(*self, np.ascontiguousarray(y), low, high, density)
        with np.errstate(divide="ignore"):
            return np.log(density, out=density)

    def sample(self, low: Array, high: Array, rng: np.random.Generator) -> Array:
        patterns = np.arange(len(low))
        chosen = (self.weights[:-1].cumsum(axis=0) < rng.random(len(low))).sum(axis=0)
        centre, width = self.centres[chosen, patterns], self.widths[chosen, patterns]
        if not _is_bounded(low, high):
            return rng.logistic(centre, width)
        start, end, level = (low - centre) / width, (high - centre) / width, rng.random(len(low))
        # The masses below and above the draw are found apart, so that neither tail loses digits.
        below = (1 - level) * expit(start) + level * expit(end)
        above = (1 - level) * expit(-start) + level * expit(-end)
        return np.clip(centre + width * np.log((below + TINY) / (above + TINY)), low, high)


def _step(function: Function) -> Function:
    """Copied into its caller, or a fresh compilation and a cached one would round differently."""
    return compiled(function, forceinline=True)


def _workspace(network: Network, patterns: int, precision: Any) -> tuple[Matrix, ...]:
    """The inputs and both hidden layers, each above a row of ones, and then the outputs."""
    sizes = [layer.shape[1] for layer in network] + [len(network.last)]
    values = tuple(np.empty((size, patterns), dtype=precision) for size in sizes)
    for layer in values[:-1]:
        layer[-1] = 1
    return values


@_step
def _forward(layers: Any, values: Any) -> None:
    for layer in range(2):
        units = values[layer + 1][:-1]
        np.dot(layers[layer], values[layer], units)
        flat = units.ravel()
        for i in range(len(flat)):  # max(a, 0), with its corner rounded between -1 and 1
            rise = max(flat[i] + np.float32(1), np.float32(0))
            flat[i] = flat[i] if flat[i] > 1 else rise * rise * np.float32(0.25)
    np.dot(layers[2], values[2], values[3])


@_step
def _describe(outputs: Array, weights: Array, centres: Array, widths: Array) -> None:
    parts, patterns = weights.shape
    totals = np.zeros(patterns)
    for k in range(parts):
        for n in range(patterns):
            weights[k, n] = exp(min(max(outputs[0, k, n], -LARGEST_LOGIT), LARGEST_LOGIT))
            totals[n] += weights[k, n]
        for n in range(patterns):
            widths[k, n] = NARROWEST + WIDEST * logistic(2 * outputs[2, k, n] - 2)
    for k in range(parts):
        for n in range(patterns):
            weights[k, n] /= totals[n]
        for n in range(patterns):
            centres[k, n] = outputs[1, k, n]


@inlined
def _cut(start: float, end: float) -> tuple[float, float, float]:
    """The standard logistic's mass between two ends, and its density at each of them."""
    below_start, above_start = logistic(start), logistic(-start)
    below_end, above_end = logistic(end), logistic(-end)
    mass = below_end * above_start - below_start * above_end + TINY
    return mass, below_start * above_start, below_end * above_end


@inlined
def _is_bounded(low: Array, high: Array) -> bool:
    return len(low) > 0 and (low[0] > -OPEN / 2 or high[0] < OPEN / 2)


@compiled
def _add_density(
    weights: Array, centres: Array, widths: Array, y: Array, low: Array, high: Array, into: Array
) -> None:
    patterns = y.shape[1]
    heights, gains = np.empty(patterns), np.empty(patterns)
    for k in range(len(weights)):
        for n in range(patterns):
            gains[n] = 1 / widths[k, n]
            heights[n] = weights[k, n] * gains[n]
        if _is_bounded(low, high):
            for n in range(patterns):
                start, end = low[n] - centres[k, n], high[n] - centres[k, n]
                heights[n] /= _cut(start * gains[n], end * gains[n])[0]
        for i in range(len(y)):
            for n in range(patterns):
                decay = exp(-abs(y[i, n] - centres[k, n]) * gains[n])
                into[i, n] += heights[n] * decay / (1 + decay) ** 2


@_step
def _output_slopes(outputs: Array, y: Array, low: Array, high: Array, slopes: Array) -> None:
    """The derivatives of ln p(y) by the outputs. Both have shape (3, parts, patterns)."""
    _, parts, patterns = outputs.shape
    described, likelihood = np.empty(outputs.shape), np.full(patterns, TINY)
    weights, centres, widths = described[0], described[1], described[2]
    _describe(outputs, weights, centres, widths)
    terms, by_centre, by_log_width = slopes[0], slopes[1], slopes[2]
    for k in range(parts):
        for n in range(patterns):
            t = (y[n] - centres[k, n]) / widths[k, n]
            decay = exp(-abs(t))
            pull = math.copysign((1 - decay) / (1 + decay), t)
            terms[k, n] = weights[k, n] * decay / ((1 + decay) ** 2 * widths[k, n])
            by_centre[k, n], by_log_width[k, n] = pull, t * pull - 1
        if _is_bounded(low, high):
            for n in range(patterns):
                start = (low[n] - centres[k, n]) / widths[k, n]
                end = (high[n] - centres[k, n]) / widths[k, n]
                mass, at_start, at_end = _cut(start, end)
                terms[k, n] /= mass
                by_centre[k, n] += (at_end - at_start) / mass
                by_log_width[k, n] += (end * at_end - start * at_start) / mass
        for n in range(patterns):
            likelihood[n] += terms[k, n]
    for k in range(parts):
        for n in range(patterns):
            responsibility, free = terms[k, n] / likelihood[n], widths[k, n] - NARROWEST
            widening = 2 * free * (1 - free / WIDEST)  # d width / d output
            slopes[0, k, n] = responsibility - weights[k, n]
            slopes[1, k, n] *= responsibility / widths[k, n]
            slopes[2, k, n] *= responsibility / widths[k, n] * widening


@_step
def _backward(layers: Any, values: Any, deltas: Any, slopes: Any) -> None:
    """From the outputs' `deltas` to the `slopes` of every weight, summed over the batch."""
    for layer in range(2, -1, -1):
        above = deltas[layer + 1][: len(layers[layer])]
        np.dot(above, values[layer].T, slopes[layer])
        if layer:
            np.dot(layers[layer].T, above, deltas[layer])
            flat, ramps = deltas[layer].ravel(), values[layer].ravel()
            for i in range(len(flat)):
                flat[i] *= np.sqrt(min(ramps[i], np.float32(1)))


@inlined
def _adam(
    weights: Matrix, slope: Matrix, mean: Matrix, square: Matrix, rate: Any, decay: Any
) -> None:
    for i in range(len(weights)):
        mean[i] += np.float32(1 - MOMENTUM) * (slope[i] - mean[i])
        square[i] += np.float32(1 - MEMORY) * (slope[i] ** 2 + np.float32(LEAST_SQUARE) - square[i])
        weights[i] += rate * (mean[i] / np.sqrt(square[i]) - decay * weights[i])


class Patterns(NamedTuple):
    inputs: Matrix  # a row for each pattern, in single precision
    y: Array
    low: Array
    high: Array


@compiled
def _steps(
    layers: Any, state: Any, patterns: Patterns, batches: Indices, rates: Matrix, decay: Any
) -> None:
    values, deltas, slopes, means, squares = state
    size = batches.shape[1]
    y, low, high = np.empty(size), np.empty(size), np.empty(size)
    outputs = np.empty((3, len(layers[2]) // 3, size))
    errors = np.empty_like(outputs)
    for step in range(len(batches)):
        for n in range(size):
            row = batches[step, n]
            y[n], low[n], high[n] = patterns.y[row], patterns.low[row], patterns.high[row]
            for i in range(len(values[0]) - 1):
                values[0][i, n] = patterns.inputs[row, i]
        _forward(layers, values)
        single, double = values[3].ravel(), outputs.ravel()
        for i in range(len(single)):
            double[i] = single[i]
        _output_slopes(outputs, y, low, high, errors)
        single, double = deltas[3].ravel(), errors.ravel()
        for i in range(len(single)):
            slope = double[i] if abs(double[i]) > GENTLEST else 0.0
            single[i] = min(max(slope, -STEEPEST), STEEPEST)
        _backward(layers, values, deltas, slopes)
        for k in range(3):
            moments = means[k].ravel(), squares[k].ravel()
            _adam(layers[k].ravel(), slopes[k].ravel(), moments[0], moments[1], rates[step], decay)


class Learner:
    """A network in training, with Adam's running moments."""

    def __init__(self, network: Network, batch_size: int) -> None:
        self.network, self.batch_size = network, batch_size
        values, deltas = (_workspace(network, batch_size, np.float32) for _ in range(2))
        slopes, means = (tuple(map(np.zeros_like, network)) for _ in range(2))
        squares = tuple(map(np.ones_like, network))
        self._state = values, deltas, slopes, means, squares

    def learn(self, patterns: Patterns, rows: Indices, rates: Array, decay: float) -> None:
        """One step for each of `rates`, on the next batch of `rows`. `decay` is per unit rate."""
        batches = rows.reshape(len(rates), self.batch_size)
        _steps(
            tuple(self.network),
            self._state,
            patterns,
            batches,
            rates.astype(np.float32),
            np.float32(decay),
        )
