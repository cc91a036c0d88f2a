"""The Parzen neural network where no integral is reliable: it learns the targets' logarithms.

In many dimensions the targets span dozens of orders of magnitude, and nearly every new point is far
from the data, where the slides' network has seen nothing. Two things carry the estimate there. A
Gaussian window of deviation h makes the log-estimate -|z|^2 / (2 h^2) plus a milder term, so that
envelope is supplied and the network learns the rest. And anchors give it targets off the data.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuraldensity import mlp
from neuraldensity.baselines.stand_in import without_copies
from neuraldensity.batch.least_squares import regress
from neuraldensity.batch.parzen_network import check_targets
from neuraldensity.data import inputs
from neuraldensity.data.frame import Frame
from neuraldensity.data.sample import Sample
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.resampling import resample
from neuraldensity.numerics.windows import WINDOWS, Windows

MOST_ROWS = 5000  # the targets cost the square of this
FEWEST_ANCHORS = 500  # otherwise there are as many as rows
UNITS = 8  # each has a weight for every column, so more would overfit
STEPS = 60  # of L-BFGS
OUTLIER_SHARE = 0.01  # targets are raised to this quantile, or outliers would rule


class LogNetwork(NamedTuple):
    """The log-estimate is output(z) - precision |z|^2 / 2. Its integral is not known."""

    network: Network
    frame: Frame
    precision: float

    def logpdf(self, points: Array) -> Array:
        z = self.frame.forward(points)
        return mlp.predict(self.network, z)[:, 0] + _log_envelope(z, self.precision)


class Settings(NamedTuple):
    """The parameters of `ParzenNeuralNetwork` that apply here."""

    hidden: int | Sequence[int] | None
    bandwidth: float | None
    window: str
    smoothness: float
    decay: float
    envelope: bool
    anchors: bool


def fit_logarithms(sample: Sample, settings: Settings, rng: np.random.Generator) -> LogNetwork:
    sample = without_copies(sample).thinned(MOST_ROWS)
    d, weights = sample.points.shape[1], sample.weights
    centre, scale = _centre_and_scale(sample, one_unit=settings.bandwidth is not None)
    frame = Frame.linear(centre, scale)
    z = frame.forward(sample.points)

    unit_deviation = WINDOWS[settings.window].std()
    width = settings.bandwidth / scale[0] if settings.bandwidth else 1 / unit_deviation
    everywhere = inputs.check_support(None, d)
    teacher = Windows.around(z, weights, everywhere, np.full(d, width), settings.window)
    logs = teacher.leave_one_out()
    check_targets(np.isfinite(logs))
    if settings.anchors:  # rows with each column shuffled, which weigh as much as the data
        rows = resample(weights, max(len(z), FEWEST_ANCHORS))
        extra = rng.permuted(z[rows], axis=0)
        z, logs = np.vstack([z, extra]), np.append(logs, teacher.logpdf(extra))
        weights = np.append(weights, np.ones(len(extra)) / len(extra)) / 2

    precision = float(width * unit_deviation) ** -2 if settings.envelope else 0.0
    targets = logs - np.log(scale).sum() - _log_envelope(z, precision)
    targets = np.maximum(targets, np.quantile(targets[np.isfinite(targets)], OUTLIER_SHARE))
    return LogNetwork(_learn(z, targets, weights, settings, rng), frame, precision)


def _log_envelope(z: Array, precision: float) -> Array:
    return -precision / 2 * np.einsum("ij,ij->i", z, z)


def _centre_and_scale(sample: Sample, one_unit: bool) -> tuple[Array, Array]:
    """Means and standard deviations. One width for all columns says that they share a unit."""
    centre = sample.weights @ sample.points
    variance = sample.weights @ (sample.points - centre) ** 2
    if one_unit:
        variance[:] = variance.mean()
    return centre, np.where(variance > 0, np.sqrt(variance), sample.scale)


def _learn(
    z: Array, targets: Array, weights: Array, settings: Settings, rng: np.random.Generator
) -> Network:
    """Train on standardised targets, and then put their units into the last layer."""
    d, level, spread = z.shape[1], weights @ targets, targets.std() or 1.0
    sizes = (d, *np.ravel(UNITS if settings.hidden is None else settings.hidden), 1)
    network = Network.random(sizes, rng, 1 / np.sqrt(d), smoothness=settings.smoothness)
    network = regress(network, z, (targets - level) / spread, weights, settings.decay, STEPS)
    last = network.layers()[-1]
    last *= spread
    last[-1] += level
    return network
