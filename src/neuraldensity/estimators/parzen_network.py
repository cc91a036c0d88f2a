"""The Parzen neural network of Trentin (2006)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from neuraldensity import mlp
from neuraldensity.batch.least_squares import Residuals, regress
from neuraldensity.data import inputs
from neuraldensity.data.frame import Frame
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.network import MOST_VARIABLES, Data, NetworkDensity
from neuraldensity.estimators.parzen import parzen_windows
from neuraldensity.integration import sobol_points
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.windows import WINDOWS, Windows
from neuraldensity.papers import parzen_network as paper

EMPTY_WINDOWS = "No window holds another point, so every target is zero. Raise the bandwidth."


class ParzenNeuralNetwork(NetworkDensity):
    """A network trained on leave-one-out Parzen estimates, which then replaces the sample.

    Trentin (2006), "Towards Simple and Effective Connectionist Nonparametric Estimation of
    Probability Density Functions", slide 10. The defaults suit any data; `from_paper` gives the
    algorithm as on the slide. `NeuralDensity` is more accurate.

    Beyond ten variables no integral is reliable. The network then learns the logarithm of the
    targets, `logpdf` is its unnormalised output at any point, and there is no `sample`. Of the
    parameters, only `hidden`, `bandwidth`, `window`, `smoothness` and `decay` apply there.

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
        decay: float = 1e-3,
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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("window", WINDOWS)
        self._check_positive("decay", zero=True)
        if self.bandwidth is not None:
            self._check_positive("bandwidth")

    def _fit(self, sample: Sample) -> None:
        if self._is_density():
            super()._fit(sample)
        else:
            self._fit_logarithms(sample)

    def _teacher(self, data: Data) -> Windows:
        """The windows that give the targets: over x for a given bandwidth, and otherwise over z."""
        if self.bandwidth is not None:
            # The slides' windows ignore the support, and so dip at its ends.
            ends = data.in_x.support if self._enveloped_ else data.in_z.support
            return parzen_windows(replace(data.in_x, support=ends), self.bandwidth, self.window)
        _, radius = data.neighbourhoods(data.at_least(1))
        d = self.n_features_in_
        deviation = (0.52 + 0.025 * d) * np.median(radius) / np.sqrt(d)
        return parzen_windows(data.in_z, deviation / WINDOWS[self.window].std(), self.window)

    def _in_frame(self, logs: Array, z: Array, teacher: Windows) -> Array:
        """The teacher's log-density at z, as a target."""
        if self.bandwidth is not None:
            return np.exp(logs - self.frame_.log_jacobian(self.frame_.inverse(z)))
        variance = teacher.bandwidth[0] ** 2 * WINDOWS[self.window].var()
        return np.exp(logs) * self._unblur(z, variance)

    def _patterns(self, data: Data) -> Patterns:
        teacher, z, weights = self._teacher(data), data.in_z.points[data.rows], data.row_weights
        targets = self._in_frame(teacher.leave_one_out(data.rows), z, teacher)  # steps 3 and 4
        if not targets.any():
            raise ValueError(EMPTY_WINDOWS)
        if self.anchors and self.solver == "batch":
            extra, _ = self._spread(sobol_points(z.shape[1], 64 if z.shape[1] == 1 else 1024))
            if self._edges_ is not None:  # these crowd round each cluster
                extra = np.vstack([extra, self._edges_[np.abs(self._edges_) < 4, None]])
            logs = teacher.logpdf(extra if self.bandwidth is None else self.frame_.inverse(extra))
            z, targets = np.vstack([z, extra]), np.r_[targets, self._in_frame(logs, extra, teacher)]
            weights = np.r_[weights, np.full(len(extra), 1 / max(len(extra), 1))]
        return Patterns(z, targets, weights / weights.mean())

    def _residuals(self, patterns: Patterns) -> Residuals:
        z, targets, weights = patterns
        scale = np.sqrt(weights / (weights @ targets**2))
        factors = scale * np.exp(self._log_envelope(z))

        def residuals(network: Network) -> tuple[Array, Callable[[], Array]]:
            values = mlp.activities(network, z)
            errors = factors * values[:, -1] - scale * targets
            return errors, lambda: factors[:, None] * mlp.jacobian(network, values)

        return residuals

    def _train_online(self, patterns: Patterns, rng: np.random.Generator) -> None:
        self._start_online(12, patterns, rng)
        for start, stop in self._chunks():
            paper.backpropagate(self.network_, patterns, float(self.learning_rate), stop - start)

    def _fit_logarithms(self, sample: Sample) -> None:
        """Targets in many dimensions span dozens of orders of magnitude, so learn their logs."""
        self._check_parameters()
        rng = inputs.generator(self.random_state)
        sample = sample.thinned(5000)
        x, weights, d = sample.points, sample.weights, self.n_features_in_
        centre = weights @ x
        scale = np.sqrt(weights @ (x - centre) ** 2)
        if self.bandwidth is not None:  # one width for all columns says that they share a unit
            scale = np.full(d, np.sqrt(np.mean(scale**2)))
        self.frame_ = Frame.linear(centre, np.where(scale > 0, scale, sample.scale))
        z = self.frame_.forward(x)
        stretch = self.frame_.log_jacobian(centre[None])[0]
        width = self.bandwidth / scale[0] if self.bandwidth else 1 / WINDOWS[self.window].std()
        in_z = replace(sample, points=z, support=inputs.check_support(None, d))
        logs = parzen_windows(in_z, width, self.window).leave_one_out()
        seen = np.isfinite(logs)
        if not seen.any():
            raise ValueError(EMPTY_WINDOWS)
        logs = np.maximum(logs, np.quantile(logs[seen], 0.01)) + stretch  # outliers must not rule
        level, spread = weights @ logs, logs.std() or 1.0
        sizes = (d, *np.ravel(8 if self.hidden is None else self.hidden), 1)
        network = Network.random(sizes, rng, 1 / np.sqrt(d), smoothness=self.smoothness)
        self.network_ = regress(network, z, (logs - level) / spread, weights, self.decay, 60)
        last = self.network_.layers()[-1]
        last *= spread
        last[-1] += level
        self.domain_, self.integral_ = sample.support, 1.0

    def _logpdf(self, points: Array) -> Array:
        if self._is_density():
            return super()._logpdf(points)
        return mlp.predict(self.network_, self.frame_.forward(points))[:, 0]
