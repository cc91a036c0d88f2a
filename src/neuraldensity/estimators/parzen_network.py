"""The estimator for the Parzen neural network of Trentin (2006)."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from neuraldensity.batch import many_columns
from neuraldensity.batch.parzen_network import check_targets, parzen_patterns, squared_error
from neuraldensity.batch.search import search
from neuraldensity.batch.training_data import TrainingData
from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.network import MOST_VARIABLES, SHARED_PARAMETERS, NetworkEstimator
from neuraldensity.estimators.parameters import (
    BOOLEAN,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    check_parameters,
    one_of,
)
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers.parzen_network import backpropagate, parzen_targets
from neuraldensity.papers.parzen_window import WINDOWS
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.parts import restore_frame, restore_network, store_frame, store_network

ALLOWED = SHARED_PARAMETERS | {
    "bandwidth": POSITIVE | NONE,
    "window": one_of(*WINDOWS),
    "anchors": BOOLEAN,
    "decay": NOT_NEGATIVE,
}


class ParzenNeuralNetwork(NetworkEstimator):
    """A network trained on leave-one-out Parzen estimates, which then replaces the sample.

    Trentin (2006), "Towards Simple and Effective Connectionist Nonparametric Estimation of
    Probability Density Functions", slide 10. The defaults suit any data; `from_paper` gives the
    algorithm as on the slide. `NeuralDensity` is more accurate.

    Beyond ten variables no integral is reliable. The network then learns the logarithm of the
    targets, `logpdf` is its unnormalised output at any point, and there is no `sample`. Of the
    parameters, only `hidden`, `bandwidth`, `window`, `smoothness`, `envelope`, `anchors` and
    `decay` apply there.

    Parameters
    ----------
    hidden : units in the hidden layer, or in each of several. None lets the batch solver choose.
    bandwidth : the window's width h in the data's units; the slides' is h1 / sqrt(n). None chooses
        a narrow one from the distances between neighbours, and leaves the smoothing to the network.
    window : as for `ParzenWindow`.
    support : (low, high), or one such pair for each column.
    output : "exponential", or slide 11's "sigmoid" (trainable amplitude) or "clipped" (linear).
    smoothness : divides each hidden unit's net input.
    normalize : work in coordinates in which the data looks Gaussian, not in its own units.
    envelope : multiply the output by that Gaussian. Needs `normalize` and the batch solver.
    anchors : batch only: add targets between and beyond the data, where the slides have none.
    balance : batch only: weigh each pattern by the inverse square of the density around it.
    solver : "batch" (Levenberg-Marquardt) or "online" (plain backpropagation).
    epochs, learning_rate, amplitude : on-line only; the last is the sigmoid's first amplitude.
    decay : beyond ten variables only: the weight decay.
    progress : show a progress bar.

    Attributes
    ----------
    network_, frame_ : the network, and the change of variables at its input.
    domain_ : where the estimate is positive, one row (low, high) for each variable.
    integral_ : the integral of `raw_output` over the domain.
    snapshots_, snapshot_epochs_ : on-line only: the weights at up to 101 epochs, and those epochs.

    >>> x = np.random.default_rng(0).exponential(size=500)
    >>> model = ParzenNeuralNetwork(support=(0, None), random_state=0).fit(x)
    >>> round(float(model.cdf(1.0)), 1)
    0.6
    """

    stored_as = "parzen network"

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        bandwidth: float | None = None,
        window: str = "gaussian",
        support: inputs.Support = None,
        output: str = "exponential",
        smoothness: float = 1.0,
        normalize: bool = True,
        envelope: bool = True,
        balance: bool = True,
        anchors: bool = True,
        solver: str = "batch",
        epochs: int = 2000,
        learning_rate: float = 0.05,
        amplitude: float = 1.0,
        decay: float = 0.03,
        progress: bool = False,
        random_state: inputs.RandomState = None,
    ) -> None:
        self.hidden = hidden
        self.bandwidth = bandwidth
        self.window = window
        self.support = support
        self.output = output
        self.smoothness = smoothness
        self.normalize = normalize
        self.envelope = envelope
        self.balance = balance
        self.anchors = anchors
        self.solver = solver
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.amplitude = amplitude
        self.decay = decay
        self.progress = progress
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Slide 10 in the data's own units. Pass `bandwidth=h1 / sqrt(n)`.

        The slides name no architecture or step size, so those are ours.
        """
        printed: dict[str, Any] = {
            "hidden": 6,
            "output": "sigmoid",
            "normalize": False,
            "envelope": False,
            "balance": False,
            "anchors": False,
            "solver": "online",
        }
        return cls(**printed | overrides)

    def _is_density(self) -> bool:
        return getattr(self, "n_features_in_", 1) <= MOST_VARIABLES

    def _fit(self, sample: Sample) -> None:
        check_parameters(self, ALLOWED)
        rng = inputs.generator(self.random_state)
        if self._is_density():
            self._fit_density(sample, rng)
            return
        names = many_columns.Settings._fields
        settings = many_columns.Settings(**{name: getattr(self, name) for name in names})
        self._keep_logarithms(many_columns.fit_logarithms(sample, settings, rng))

    def _patterns(self, data: TrainingData) -> Patterns:
        anchors = self.anchors and self.solver == "batch"
        if self.normalize or self.bandwidth is None or anchors or not data.is_plain:
            patterns = parzen_patterns(data, self.bandwidth, self.window, anchors)
        else:
            targets = parzen_targets(data.z, self.bandwidth, WINDOWS[self.window])
            patterns = Patterns.of(data.z, targets)
        check_targets(patterns.targets > 0)
        return patterns

    def _train_in_batch(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        criterion, architecture = partial(squared_error, data.domain), self._architecture()
        found = search(data, patterns, criterion, architecture, self.balance, self.progress, rng)
        return found.network

    def _train_online(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        network = self._online_start(data, patterns, rng)
        for start, stop in self._epoch_ranges(network):
            backpropagate(network, patterns, float(self.learning_rate), stop - start)
        return network

    # Beyond ten variables

    def _keep_logarithms(self, estimate: many_columns.LogNetwork) -> None:
        self._logarithms_ = estimate
        self.network_, self.frame_ = estimate.network, estimate.frame
        self.domain_, self.integral_ = self.support_, 1.0

    def _logpdf(self, points: Array) -> Array:
        return super()._logpdf(points) if self._is_density() else self._logarithms_.logpdf(points)

    def _store_estimate(self) -> Stored:
        if self._is_density():
            return super()._store_estimate()
        return {
            "network": store_network(self.network_),
            "frame": store_frame(self.frame_),
            "envelope_precision": self._logarithms_.precision,
        }

    def _restore_estimate(self, stored: Stored) -> None:
        if "envelope_precision" not in stored:
            super()._restore_estimate(stored)
            return
        network, frame = restore_network(stored["network"]), restore_frame(stored["frame"])
        self._keep_logarithms(many_columns.LogNetwork(network, frame, stored["envelope_precision"]))
