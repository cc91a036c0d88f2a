"""What the estimators of Trentin's two networks share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.batch import starts
from neuraldensity.batch.density import NetworkDensity
from neuraldensity.batch.domains import EnvelopedDomain, PlainDomain
from neuraldensity.batch.training_data import MOST_ROWS, MOST_ROWS_ON_A_LINE, TrainingData
from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.estimators.parameters import BOOLEAN, COUNT, NONE, POSITIVE, Allowed, one_of
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.parts import restore_frame, restore_network, store_frame, store_network

OUTPUTS = {"exponential": mlp.EXPONENTIAL, "sigmoid": mlp.AMPLITUDE, "clipped": mlp.CLIPPED}
MOST_VARIABLES = 10  # beyond this no integral is reliable
MOST_UNITS = 256  # a step of the batch solver costs the cube of the number of weights
MOST_PATTERNS = 2000
MOST_PATTERNS_IN_BATCH_ON_A_LINE = 512  # evenly ranked, so these are enough
SNAPSHOTS = 101
MOST_EPOCHS_PER_CALL = 200  # Python sees Ctrl-C between calls


def _is_layers(hidden: Any) -> bool:
    layers = np.ravel(np.array(hidden, dtype=object))
    return len(layers) > 0 and all(COUNT.accepts(units) and units <= MOST_UNITS for units in layers)


SHARED_PARAMETERS = {
    "hidden": Allowed(f"1 to {MOST_UNITS} units for each layer", _is_layers) | NONE,
    "output": one_of(*OUTPUTS),
    "solver": one_of("batch", "online"),
    "epochs": COUNT,
    **dict.fromkeys(["smoothness", "learning_rate", "amplitude"], POSITIVE),
    **dict.fromkeys(["normalize", "envelope", "balance"], BOOLEAN),
}


class NetworkEstimator(DensityEstimator):
    """A density that is one network's output, divided by its integral over `domain_`."""

    hidden: int | Sequence[int] | None
    output: str
    smoothness: float
    amplitude: float
    normalize: bool
    envelope: bool
    balance: bool
    solver: str
    epochs: int
    progress: bool
    random_state: inputs.RandomState

    # Stored keys, and the attributes that only some fits have.
    _records: ClassVar = {"snapshots": "snapshots_", "snapshot_epochs": "snapshot_epochs_"}

    def raw_output(self, X: Any) -> Any:
        """The output before division by `integral_`, in the data's units: what the papers plot."""
        check_is_fitted(self)
        return self.pdf(X) * self.integral_

    def _architecture(self) -> starts.Architecture:
        output = OUTPUTS[self.output]
        return starts.Architecture(self.hidden, output, self.smoothness, self.amplitude)

    def _training_data(self, sample: Sample, rng: np.random.Generator) -> TrainingData:
        in_batch, on_a_line = self.solver == "batch", self.n_features_in_ == 1
        kind = EnvelopedDomain if self.envelope and self.normalize and in_batch else PlainDomain
        most = MOST_PATTERNS_IN_BATCH_ON_A_LINE if in_batch and on_a_line else MOST_PATTERNS
        sample = self._without_spikes(
            sample.thinned(MOST_ROWS_ON_A_LINE if on_a_line else MOST_ROWS)
        )
        return TrainingData.prepare(sample, kind, self.normalize, most, rng)

    def _without_spikes(self, sample: Sample) -> Sample:
        """Set one variable's point masses aside as rows (low, high, mass): no network fits them."""
        self.spikes_ = np.empty((0, 3))
        if len(sample.atoms) > 1 or not len(sample.atoms[0]):
            return sample
        within = sample.in_spikes()
        self.spikes_ = np.column_stack([sample.spike_ends, sample.weights @ within])
        rest = ~within.any(axis=1)
        weights = sample.weights[rest] / sample.weights[rest].sum()
        n = 1 / (weights @ weights)
        return replace(sample, points=sample.points[rest], weights=weights, n_effective=n)

    def _online_start(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        network = self._architecture().random(data.d, starts.ONLINE_UNITS, rng)
        if self.normalize:
            starts.spread_for_online(network, patterns, data.domain.box, rng)
        return network

    def _epoch_ranges(self, network: Network) -> Iterator[tuple[int, int]]:
        """Ranges of epochs to run. Between them the bar moves, and `snapshots_` keeps weights."""
        marks = np.unique(np.linspace(0, self.epochs, SNAPSHOTS).astype(int))
        snapshots = [network.weights.copy()]
        with tqdm(total=self.epochs, unit="epoch", disable=not self.progress) as bar:
            for first, last in pairwise(marks):
                for start, stop in pairwise([*range(first, last, MOST_EPOCHS_PER_CALL), last]):
                    yield int(start), int(stop)
                    bar.update(stop - start)
                if not np.isfinite(network.weights).all():
                    raise FloatingPointError(
                        f"Training diverged by epoch {last}: the weights are no longer numbers. "
                        "Lower learning_rate, or keep the default solver."
                    )
                snapshots.append(network.weights.copy())
        self.snapshot_epochs_, self.snapshots_ = marks, np.array(snapshots)

    def _keep(self, density: NetworkDensity) -> None:
        self._density_ = density
        self.network_, self.integral_ = density.network, density.integral
        self.frame_, self.domain_ = density.domain.frame, density.domain.ends

    def _logpdf(self, points: Array) -> Array:
        logs = self._density_.logpdf(points) + np.log1p(-self.spikes_[:, 2].sum())
        for start, stop, mass in self.spikes_:
            within = (start <= points[:, 0]) & (points[:, 0] <= stop)
            logs[within] = np.logaddexp(logs[within], np.log(mass / (stop - start)))
        return logs

    def _knots(self) -> Array:
        ends, outwards = np.vstack([self.spikes_[:, :2], self.domain_]), [-np.inf, np.inf]
        knots = [self._density_.knots(), ends, np.nextafter(ends, outwards)]
        return np.concatenate(knots, axis=None)

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        return self._density_.sample(n_samples, rng)

    def _store_estimate(self) -> Stored:
        domain = self._density_.domain
        return {
            "network": store_network(self.network_),
            "frame": store_frame(domain.frame),
            "domain": domain.ends,
            "enveloped": isinstance(domain, EnvelopedDomain),
            "cell_edges": domain.cell_edges,
            "integral": self.integral_,
            "boxes": self.spikes_,
            **{key: getattr(self, name, None) for key, name in self._records.items()},
        }

    def _restore_estimate(self, stored: Stored) -> None:
        kind = EnvelopedDomain if stored["enveloped"] else PlainDomain
        domain = kind(restore_frame(stored["frame"]), stored["domain"], stored["cell_edges"])
        self._keep(NetworkDensity(restore_network(stored["network"]), domain, stored["integral"]))
        self.spikes_ = stored["boxes"]
        for key, name in self._records.items():
            if stored[key] is not None:
                setattr(self, name, stored[key])
