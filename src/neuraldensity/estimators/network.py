"""The training that Trentin's two networks share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.batch import starts
from neuraldensity.batch.least_squares import Residuals, averaged, levenberg_marquardt
from neuraldensity.data import inputs
from neuraldensity.data.frame import THICKNESS
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.knn import (
    KNNDensity,
    knn_leave_one_out,
)
from neuraldensity.estimators.normalised import NormalisedNetwork
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers.nearest_neighbours import log_ball_volume, neighbour_count

OUTPUTS = {"exponential": mlp.EXPONENTIAL, "sigmoid": mlp.AMPLITUDE, "clipped": mlp.CLIPPED}
MOST_VARIABLES = 10  # beyond this no integral is reliable
MOST_UNITS = 256


class Data(NamedTuple):
    """The training sample, with rounding undone, and the rows that stand for it as patterns."""

    in_x: Sample
    in_z: Sample
    rows: Any
    row_weights: Array

    def at_least(self, k: float) -> float:
        """`k`, raised until a ball holds four points and, on a line, the patterns' balls meet."""
        n, d = self.in_z.n_effective, self.in_z.points.shape[1]
        return max(k, max(4, n / len(self.rows) if d == 1 else 0) / np.sqrt(n))

    def neighbourhoods(self, k: float) -> tuple[Array, Array]:
        """At each pattern, the leave-one-out kn-NN estimate of z and the radius of its ball."""
        n, d = self.in_z.n_effective, self.in_z.points.shape[1]
        logs = knn_leave_one_out(self.in_z, k, self.rows)
        log_volume = np.log(np.clip(neighbour_count(k, n) / n, 1 / n, 1)) - logs
        return np.exp(logs), np.exp((log_volume - log_ball_volume(np.ones(1), d)) / d)


class NetworkDensity(NormalisedNetwork):
    """A subclass supplies the targets, the batch residuals and the on-line rule."""

    hidden: int | Sequence[int] | None
    output: str
    smoothness: float
    balance: bool
    epochs: int
    learning_rate: float
    amplitude: float
    progress: bool
    random_state: inputs.RandomState

    def _patterns(self, data: Data) -> Patterns:
        """The training set: `data.rows` first, with a memory-based estimate of the density of z."""
        raise NotImplementedError

    def _residuals(self, patterns: Patterns) -> Residuals:
        """The batch criterion, as residuals in units of the targets' root mean square."""
        raise NotImplementedError

    def _train_online(self, patterns: Patterns, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        self._check_choice("output", OUTPUTS)
        self._check_choice("solver", ("batch", "online"))
        self._check_positive("smoothness", "learning_rate", "amplitude")
        self._check_positive("epochs", kind=Integral)
        layers = np.ravel(1 if self.hidden is None else self.hidden)
        if layers.dtype.kind not in "iu" or layers.min() < 1 or layers.max() > MOST_UNITS:
            raise ValueError(
                f"hidden must give each layer 1 to {MOST_UNITS} units, not {self.hidden!r}."
            )

    def _check_choice(self, name: str, options: Any) -> None:
        if (value := getattr(self, name)) not in list(options):
            raise ValueError(f"{name} must be one of {list(options)}, not {value!r}.")

    def _check_positive(self, *names: str, kind: type = Real, zero: bool = False) -> None:
        for name in names:
            value: Any = getattr(self, name)
            number = isinstance(value, kind) and np.isfinite(value)  # type: ignore[call-overload]
            if not (number and (value > 0 or zero and value == 0)):  # type: ignore[operator]
                noun = "whole number" if kind is Integral else "number"
                sign = "non-negative" if zero else "positive"
                raise ValueError(f"{name} must be a {sign} {noun}, not {value!r}.")

    def _fit(self, sample: Sample) -> None:
        self._check_parameters()
        rng = inputs.generator(self.random_state)
        one_variable = sample.points.shape[1] == 1
        sample = self._without_spikes(sample.thinned(1_000_000 if one_variable else 50_000))
        data = self._prepared(sample, rng)
        patterns = self._patterns(data)
        if self.solver == "batch":
            self._train_batch(data, patterns, rng)
        else:
            self._train_online(patterns, rng)
        self._normalise()

    def _prepared(self, sample: Sample, rng: np.random.Generator) -> Data:
        x, d = sample.jittered(rng), self.n_features_in_
        zeros = np.zeros(d)
        in_x = replace(sample, points=x, step=zeros, atoms=[np.empty(0)] * d)
        self._choose_domain(in_x, np.array([len(atoms) > 0 for atoms in sample.atoms]) & (d > 1))
        z, everywhere = self.frame_.forward(x), inputs.check_support(None, d)
        if d > 1 and self._enveloped_:  # collinear data must fill the thickness that it is given
            z += rng.normal(0, THICKNESS * self._column_spreads(), z.shape) @ self.frame_.matrix
        in_z = replace(in_x, points=z, support=everywhere, centre=zeros, scale=zeros + 1)
        limit = 512 if d == 1 and self.solver == "batch" else 2000
        rows, row_weights = _stand_ins(x[:, 0], sample.weights, limit, rng)
        self._edges_ = self._cell_edges(z[rows, 0]) if d == 1 else None
        return Data(in_x, in_z, rows, row_weights)

    def _start(self, layers: Any, rng: np.random.Generator) -> Network:
        sizes = (self.n_features_in_, *np.ravel(layers), 1)
        network = Network.random(
            sizes, rng, smoothness=self.smoothness, output=OUTPUTS[self.output]
        )
        if network.output == mlp.AMPLITUDE:
            network.weights[-1] = self.amplitude
        elif network.output == mlp.CLIPPED:  # a unit that starts below zero never learns
            network.layers()[-1][:] *= 0.1
            network.layers()[-1][-1] = 0.5
        return network

    def _start_online(self, units: int, patterns: Patterns, rng: np.random.Generator) -> None:
        """The papers' small random weights; or, where z has a known scale, units among the data."""
        self.network_ = self._start(units if self.hidden is None else self.hidden, rng)
        if self.normalize:
            starts.flatten(self.network_, 1 / np.ptp(self._box(), axis=1).prod())
            slopes = np.full(len(patterns.points), 5 * self.smoothness)
            starts.place_units(self.network_, patterns.points, slopes, starts.ONE_VARIABLE, rng)

    def _chunks(self) -> Iterator[tuple[int, int]]:
        """Ranges of epochs, between which Ctrl-C works and `snapshots_` keeps the weights."""
        marks = np.unique(np.linspace(0, self.epochs, 101).astype(int))
        snapshots = [self.network_.weights.copy()]
        with tqdm(total=self.epochs, unit="epoch", disable=not self.progress) as bar:
            for first, last in pairwise(marks):
                for start, stop in pairwise([*range(first, last, 200), last]):
                    yield int(start), int(stop)
                    bar.update(stop - start)
                if not np.isfinite(self.network_.weights).all():
                    return
                snapshots.append(self.network_.weights.copy())
        self.snapshot_epochs_, self.snapshots_ = marks, np.array(snapshots)

    def _train_batch(
        self, data: Data, patterns: Patterns, rng: np.random.Generator
    ) -> list[Network]:
        """Train networks from smooth to sharp and keep the likeliest. Returns the best's steps."""
        count, d = len(data.rows), self.n_features_in_
        search = starts.ONE_VARIABLE if d == 1 else starts.SEVERAL_VARIABLES
        n = min(data.in_z.n_effective, np.inf if d == 1 else 10_000)
        neighbours = KNNDensity(data.at_least(search.k))
        neighbours._fit(data.in_z)
        rough = np.exp(neighbours._logpdf(patterns.points))
        if self.balance:  # a target's noise grows with its size, so weigh relative errors
            patterns = patterns._replace(weights=patterns.weights * (rough.max() / rough) ** 2)
        residuals, (nodes, node_weights) = self._residuals(patterns), self._rule(2**14)
        z, rough = patterns.points[:count], rough[:count]
        layers = round(8 * n**0.16) if self.hidden is None else self.hidden
        envelope = np.exp(self._log_envelope(z))

        probes = np.vstack([z, nodes[:: max(len(nodes) // 256, 1)]])
        rough_logs = (neighbours._logpdf(probes) - self._log_envelope(probes)).clip(-50, 20)
        probe_weights = n * np.r_[data.row_weights, np.full(len(probes) - count, 4e-4)]

        def train(sharpness: float) -> tuple[float, list[Network]]:
            network = self._start(layers, rng)
            starts.flatten(network, 1 / node_weights.sum())
            slopes = sharpness * self.smoothness * np.maximum(rough, rough**0.5) ** (1 / d)
            rest, decay = starts.place_units(network, z, slopes, search, rng)
            if self.output == "exponential":
                starts.solve_last_layer(network, probes, rough_logs, probe_weights, search.spread)
            path, used = levenberg_marquardt(network, residuals, decay / n, rest, 30, 0.02 / n)
            integral = node_weights @ mlp.predict(path[-1], nodes)[:, 0]
            fitted = envelope * mlp.predict(path[-1], z)[:, 0] / (integral + 1e-300)
            # Akaike's criterion, with a floor so that no stray point decides it.
            likelihood = n * data.row_weights @ np.log(fitted + 1e-3 * rough)
            return float(likelihood) - search.penalty * used, path

        tries = map(train, tqdm(search.sharpness, unit="network", disable=not self.progress))
        scores, paths = zip(*sorted(tries, key=lambda found: -found[0])[:4], strict=True)
        self.network_ = paths[0][-1]
        if self.hidden is None and self.output == "exponential":
            shares = special.softmax(np.divide(scores, 3))
            shares = shares[shares > 0.02]
            finals = [path[-1] for path in paths[: len(shares)]]
            self.network_ = averaged(finals, shares / shares.sum())
        return paths[0]


def _stand_ins(x: Array, weights: Array, limit: int, rng: np.random.Generator) -> tuple[Any, Array]:
    """At most `limit` rows at evenly spaced quantiles of x, shuffled, and their weights."""
    rows = np.arange(len(x))
    if len(x) > limit:
        order = np.argsort(x)
        marks = np.searchsorted(weights[order].cumsum()[:-1], (np.arange(limit) + 0.5) / limit)
        rows, counts = np.unique(order[marks], return_counts=True)
        weights = counts / limit
    shuffle = rng.permutation(len(rows))
    return rows[shuffle], weights[shuffle]
