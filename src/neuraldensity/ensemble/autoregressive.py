"""Autoregressive mixture-density networks: p(z1) p(z2 | z1) ..., with one network for each.

Model: each network reads the earlier variables, and gives the weights, centres and widths of a few
logistic densities for the next. They are cut off at the support, so the mass is exactly one.
Prior: weight decay, and stopping where held-out rows are likeliest.
Sources: Bishop (1994) for mixture-density networks; Uria, Murray and Larochelle (2013) for chains.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from neuraldensity import mlp
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import exp, logistic
from neuraldensity.numerics.threads import Workers

PARTS = 8
FAR = 1e30  # stands for an open side
RATE, DECAY = 0.01, 0.03  # Adam's first step size, and its weight decay
CHECKS = 40  # of the held-out rows, in one training run
NARROWEST = 1e-4  # a part's width, which gives collinear columns a thickness
STEEPEST = 30.0  # the cap on one row's slopes, so that no single point throws the network far
FARTHEST_INPUT = 8  # standard deviations; a network does not extrapolate beyond
STRONG_RELATION = 2  # the linear fit must shrink a column's spread this many times to be taken out


@inlined
def _width(output: float) -> float:
    return NARROWEST + 2 * logistic(2 * output - 2)


@inlined
def _log_likelihood(outputs: Array, y: float, low: float, high: float, slopes: Array) -> float:
    """ln p(y) for one pattern's outputs; `slopes` gets its derivatives by those outputs."""
    total, likelihood = 0.0, 1e-300
    for k in range(PARTS):
        centre, width = outputs[PARTS + k], _width(outputs[2 * PARTS + k])
        a, t, b = (low - centre) / width, (y - centre) / width, (high - centre) / width
        below, above, decay = logistic(a), logistic(-b), exp(-abs(t))
        after, before = logistic(-a), logistic(b)
        mass = before * after - below * above + 1e-200
        weight = exp(30 * math.copysign(1, outputs[k]) if abs(outputs[k]) > 30 else outputs[k])
        part = weight * decay / ((1 + decay) ** 2 * width * mass)
        pull = math.copysign((1 - decay) / (1 + decay), t)
        at_low, at_high = below * after / mass, before * above / mass
        widening = (width - NARROWEST) * (2 - (width - NARROWEST)) / width  # d ln(width) / d output
        slopes[k], outputs[k] = part, weight
        slopes[PARTS + k] = part * (pull + at_high - at_low) / width
        slopes[2 * PARTS + k] = part * (t * pull - 1 + b * at_high - a * at_low) * widening
        total, likelihood = total + weight, likelihood + part
    for k in range(3 * PARTS):
        slopes[k] /= likelihood
    for k in range(PARTS):
        slopes[k] -= outputs[k] / total
    return math.log(likelihood / total)


@compiled
def _run(
    network: Network, inputs: Array, targets: Array, rows: NDArray[np.int64], logs: Array,
    moments: Array, rate: float, batch: int,
) -> None:  # fmt: skip
    """Put ln p of each of `rows` in `logs`; with a positive `rate`, also take Adam's steps."""
    w, values, deltas = network.weights, mlp.workspace(network), mlp.workspace(network)
    outputs, slopes = values[-3 * PARTS :], deltas[-3 * PARTS :]
    slope, mean, square = moments[0], moments[1], moments[2]
    for n in range(len(rows)):
        row = rows[n]
        mlp.forward(network, inputs[row], values)
        logs[n] = _log_likelihood(
            outputs, targets[row, 0], targets[row, 1], targets[row, 2], slopes
        )
        if rate > 0:
            for k in range(len(slopes)):
                slopes[k] = min(max(slopes[k], -STEEPEST), STEEPEST)
            mlp.backward(network, values, deltas, slope)
            if (n + 1) % batch == 0:
                for i in range(len(w)):
                    mean[i] += 0.1 * (slope[i] - mean[i])
                    square[i] += 0.01 * (slope[i] ** 2 + 1e-6 - square[i])
                    w[i] += rate * (mean[i] / math.sqrt(square[i]) - DECAY * w[i])
                    slope[i] = 0.0


def _log_densities(
    network: Network, inputs: Array, targets: Array, rows: NDArray[np.int64]
) -> Array:
    logs = np.empty(len(rows))
    _run(network, inputs, targets, rows, logs, np.empty((3, 0)), 0.0, 1)
    return logs


class Conditionals(NamedTuple):
    """Network j models column j of `z[:, order] @ residual`, given the columns before it."""

    order: NDArray[np.int64]
    residual: Array  # upper triangular: takes out what the earlier columns explain linearly
    networks: list[Network]

    def _inputs(self, z: Array) -> Array:
        """A constant, then each variable beside its residual: network j reads the first 2j + 1."""
        inputs = np.zeros((len(z), 2 * z.shape[1] + 1))
        inputs[:, 1::2], inputs[:, 2::2] = z, z @ self.residual
        return np.clip(inputs, -FARTHEST_INPUT, FARTHEST_INPUT, out=inputs)

    def _targets(self, z: Array, j: int, box: Array) -> Array:
        """Variable j's residual, and the bounds that the support puts on it."""
        shift, gain = z[:, :j] @ self.residual[:j, j], self.residual[j, j]
        low, high = np.clip(box[self.order[j]] * gain, -FAR, FAR)
        return np.column_stack([shift + gain * z[:, j], shift + low, shift + high])

    def logpdf(self, z: Array, box: Array) -> Array:
        z, logs = z[:, self.order], np.full(len(z), np.log(self.residual.diagonal()).sum())
        inputs, rows = self._inputs(z), np.arange(len(z))
        for j, network in enumerate(self.networks):
            found = _log_densities(network, inputs, self._targets(z, j, box), rows)
            logs += np.where(found > -600, found, -np.inf)  # below that it has underflowed
        return logs

    def sample(self, count: int, box: Array, rng: np.random.Generator) -> Array:
        z = np.zeros((count, len(box)))
        for j, network in enumerate(self.networks):
            outputs = mlp.predict(network, self._inputs(z)[:, : 2 * j + 1]).reshape(count, 3, PARTS)
            below = np.exp(outputs[:, 0].clip(-30, 30)).cumsum(axis=1)
            chosen = (below < rng.random((count, 1)) * below[:, -1:]).sum(axis=1)
            _, centre, width = outputs[np.arange(count), :, chosen].T
            width = NARROWEST + 2 * expit(2 * width - 2)
            shift, low, high = self._targets(z, j, box).T  # column j is still zero
            ends, v = (np.array([low, high]) - centre) / width, rng.random(count)
            odds = [
                (1 - v) * expit(side[0]) + v * expit(side[1]) + 1e-300 for side in (ends, -ends)
            ]
            z[:, j] = (centre + width * np.log(odds[0] / odds[1]) - shift) / self.residual[j, j]
        return z[:, np.argsort(self.order)]


class Split(NamedTuple):
    """Rows to learn from, and rows held out to judge by."""

    z: Array
    weights: Array
    taught: NDArray[np.int64]
    held_out: NDArray[np.int64]


def _train(
    inputs: Array,
    targets: Array,
    j: int,
    split: Split,
    patterns: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Network:
    """The running mean of the weights, at the check where the held-out rows liked it best."""
    hidden, batch = (32, 32) if patterns < 10**6 else (48, 128)
    network = Network.random((2 * j + 1, hidden, hidden, 3 * PARTS), rng, 1.0, mlp.RAMP, 0.5)
    first, second, last = network.layers()
    first[:-1] /= np.sqrt(2 * j + 1)
    second[:] /= np.sqrt(hidden)
    last[:] *= 0.01
    centres = np.quantile(targets[split.taught[:5000], 0], (np.arange(PARTS) + 0.5) / PARTS)
    last[-1, PARTS : 2 * PARTS] = centres
    moments = np.zeros((3, len(network.weights)))
    moments[2] = 1.0
    below = split.weights[split.taught].cumsum()
    judges = split.held_out[: max(300, patterns // CHECKS // 8)]
    mean, best, best_score = network.weights.copy(), network, -np.inf
    count = patterns // CHECKS
    for check in range(CHECKS):
        marks = (np.arange(count) + rng.random(count)) / count * below[-1]
        rows = rng.permutation(split.taught[np.searchsorted(below[:-1], marks)])
        rate = RATE * np.cos(check / CHECKS * np.pi / 2) ** 2
        _run(network, inputs, targets, rows, np.empty(count), moments, rate, batch)
        workers.report(1)
        mean = mean + max(0.4, 1 / (check + 1)) * (network.weights - mean)
        candidate = network._replace(weights=mean)
        score = split.weights[judges] @ np.maximum(
            _log_densities(candidate, inputs, targets, judges), -20
        )
        if not np.isfinite(score):
            raise FloatingPointError("The fit diverged: a network's likelihood is not finite.")
        if score > best_score:
            best, best_score = candidate, float(score)
    return best


def fit_conditionals(
    split: Split,
    box: Array,
    spiked: NDArray[np.bool],
    patterns: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Conditionals:
    """Train on `patterns` patterns a variable, in a random order of the variables."""
    d, order = len(box), rng.permutation(len(box))
    z, some = split.z[:, order], split.taught[:20_000]
    products = z[some].T * split.weights[some] @ z[some] / split.weights[some].sum()
    residual = np.linalg.inv(
        np.linalg.cholesky(products + (1e-7 + (d / len(some)) ** 3) * np.eye(d))
    ).T
    # A weak relation is left to the network, as taking it out would smear the column's own peaks.
    plain = (residual.diagonal() < STRONG_RELATION) | spiked[order]
    model = Conditionals(order, np.where(plain, np.eye(d), np.triu(residual)), [])
    inputs = model._inputs(z)

    def train(j: int, rng: np.random.Generator) -> Network:
        return _train(inputs, model._targets(z, j, box), j, split, patterns, rng, workers)

    return model._replace(networks=list(workers.map(train, range(d), rng.spawn(d))))
