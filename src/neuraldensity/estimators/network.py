"""What the estimators of Trentin's two networks share."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.baselines.stand_in import evened_at_bounds, untied, without_copies
from neuraldensity.batch import starts
from neuraldensity.batch.density import NetworkDensity
from neuraldensity.batch.domains import EnvelopedDomain, PlainDomain
from neuraldensity.batch.gaps import Gaps, Opening
from neuraldensity.batch.training_data import TrainingData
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
# Rows that the targets draw on. With several variables a target costs more, and gains less.
MOST_ROWS_ON_A_LINE = 1_000_000
MOST_ROWS = 50_000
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

    def _patterns(self, data: TrainingData) -> Patterns:
        """The training set: the data's rows first, with a memory-based estimate at each."""
        raise NotImplementedError

    def _train_in_batch(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        raise NotImplementedError

    def _train_online(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        raise NotImplementedError

    def _architecture(self) -> starts.Architecture:
        output = OUTPUTS[self.output]
        return starts.Architecture(self.hidden, output, self.smoothness, self.amplitude)

    def _fit_density(self, sample: Sample, rng: np.random.Generator) -> None:
        in_batch, on_a_line = self.solver == "batch", self.n_features_in_ == 1
        most_rows = MOST_ROWS_ON_A_LINE if on_a_line else MOST_ROWS
        sample = untied(without_copies(evened_at_bounds(sample)).thinned(most_rows))
        gaps = Gaps.of(sample) if self.normalize else Gaps()
        kind = EnvelopedDomain if self.envelope and self.normalize and in_batch else PlainDomain
        most = MOST_PATTERNS_IN_BATCH_ON_A_LINE if in_batch and on_a_line else MOST_PATTERNS
        data = TrainingData.prepare(gaps.opened_sample(sample), kind, self.normalize, most, rng)

        train = self._train_in_batch if in_batch else self._train_online
        density = NetworkDensity.normalised(train(data, self._patterns(data), rng), data.domain)
        self._keep(density, gaps.with_exact_shares(sample, density))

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

    def _keep(self, density: NetworkDensity, gaps: Gaps) -> None:
        self._density_, self._gaps_ = density, gaps
        self.network_, self.integral_ = density.network, density.integral
        self.frame_ = density.domain.frame
        self.domain_ = self._gaps_.close(density.domain.ends.T).T

    def _logpdf(self, points: Array) -> Array:
        return self._density_.logpdf(self._gaps_.open(points)) + self._gaps_.log_jacobian(points)

    def _knots(self) -> Array:
        return self._density_.knots()

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        return self._gaps_.exact_draws(self._density_.sample(n_samples, rng), self._masses_)

    def _store_estimate(self) -> Stored:
        domain = self._density_.domain
        return {
            "network": store_network(self.network_),
            "frame": store_frame(domain.frame),
            "domain": domain.ends,
            "extremes": domain.extremes,
            "enveloped": isinstance(domain, EnvelopedDomain),
            "cell_edges": domain.cell_edges,
            "integral": self.integral_,
            "gaps": [
                {"column": j, "knots": knots, "images": images} for j, knots, images in self._gaps_
            ],
            **{key: getattr(self, name, None) for key, name in self._records.items()},
        }

    def _restore_estimate(self, stored: Stored) -> None:
        kind = EnvelopedDomain if stored["enveloped"] else PlainDomain
        frame = restore_frame(stored["frame"])
        domain = kind(frame, stored["domain"], stored["extremes"], stored["cell_edges"])
        density = NetworkDensity(restore_network(stored["network"]), domain, stored["integral"])
        gaps = Gaps(Opening(gap["column"], gap["knots"], gap["images"]) for gap in stored["gaps"])
        self._keep(density, gaps)
        for key, name in self._records.items():
            if stored[key] is not None:
                setattr(self, name, stored[key])
