"""The estimator for the soft-constrained multilayer perceptron of Trentin (2016)."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from neuraldensity.batch import soft_constrained as batch
from neuraldensity.batch.search import search
from neuraldensity.batch.training_data import TrainingData
from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.network import MOST_VARIABLES, SHARED_PARAMETERS, NetworkEstimator
from neuraldensity.estimators.parameters import (
    BOOLEAN,
    COUNT,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    WHOLE,
    check_parameters,
    one_of,
)
from neuraldensity.integration import quadrature
from neuraldensity.mlp import Network, Patterns
from neuraldensity.papers import soft_constrained as paper
from neuraldensity.papers.nearest_neighbours import knn_targets

ALLOWED = SHARED_PARAMETERS | {
    "k": POSITIVE | NONE,
    "rho": NOT_NEGATIVE,
    "integration": one_of(*paper.INTEGRATIONS),
    "track_integral": BOOLEAN,
    "n_points": COUNT,
    "theta": POSITIVE,
    "sigma": POSITIVE,
    "burn_in": WHOLE,
}


class SoftConstrainedMLP(NetworkEstimator):
    """A network that fits kn-nearest-neighbour estimates while a penalty holds its integral at one.

    Trentin (2016), "Soft-Constrained Nonparametric Density Estimation with Artificial Neural
    Networks". The defaults minimise a variant of the paper's Eq. 1 in batch, with relative errors
    and raised targets, and suit any data of up to ten variables. `from_paper` gives the on-line
    algorithm as printed. `NeuralDensity` is more accurate.

    Parameters
    ----------
    hidden : units in the hidden layer, or in each of several. None lets the batch solver choose.
    k : the targets use kn = floor(k sqrt(n)) neighbours. None: 1, or 0.3 for several variables.
    rho : the weight of the constraint. The batch solver multiplies it by the mean squared target.
    support : (low, high), or one such pair for each column.
    output : "exponential", "sigmoid" (with a trainable amplitude) or "clipped" (linear above zero).
    smoothness : divides each hidden unit's net input.
    normalize : work in coordinates in which the data looks Gaussian, not in its own units.
    envelope : multiply the output by that Gaussian. Needs `normalize` and the batch solver.
    balance : batch only: weigh each pattern by the inverse square of the density around it, and
        raise the targets by a fifth.
    solver : "batch" (Levenberg-Marquardt with quadrature) or "online" (Eqs. 2-7).
    epochs, learning_rate, amplitude : on-line only: T, eta and the sigmoid's first amplitude.
    integration : on-line only: "monte-carlo" (Eq. 4 as printed), "importance" (the same points,
        weighted by 1 / p_u) or "quadrature".
    track_integral : on-line only: update the integral to first order after each pattern, and not
        only once an epoch. It keeps a large rho stable.
    n_points, theta, sigma, burn_in : on-line only: m, and the settings of Eqs. 6 and 7.
    progress : show a progress bar.

    Attributes
    ----------
    network_, frame_ : the network, and the change of variables at its input.
    domain_ : the compact set S, one row (low, high) for each variable.
    integral_ : the integral of `raw_output` over S.
    learning_curve_, integral_curve_ : the mean of Eq. 1 and the integral that training used, for
        each epoch or each step of the batch solver (Fig. 5).
    snapshots_, snapshot_epochs_ : on-line only: the weights at up to 101 epochs, and those epochs.

    >>> x = np.random.default_rng(0).normal(size=500)
    >>> model = SoftConstrainedMLP(random_state=0).fit(x)
    >>> model.pdf([0.0, 1.7]).round(1)
    array([0.4, 0.1])
    """

    stored_as = "soft-constrained network"
    max_features = MOST_VARIABLES
    _records = NetworkEstimator._records | {
        "learning_curve": "learning_curve_",
        "integral_curve": "integral_curve_",
    }

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        k: float | None = None,
        rho: float = 1.0,
        support: inputs.Support = None,
        output: str = "exponential",
        smoothness: float = 1.0,
        normalize: bool = True,
        envelope: bool = True,
        balance: bool = True,
        solver: str = "batch",
        epochs: int = 5000,
        learning_rate: float = 1e-3,
        amplitude: float = 4.0,
        integration: str = "quadrature",
        track_integral: bool = True,
        n_points: int = 200,
        theta: float = 0.07,
        sigma: float = 1.0,
        burn_in: int = 500,
        progress: bool = False,
        random_state: inputs.RandomState = None,
    ) -> None:
        self.hidden = hidden
        self.k = k
        self.rho = rho
        self.support = support
        self.output = output
        self.smoothness = smoothness
        self.normalize = normalize
        self.envelope = envelope
        self.balance = balance
        self.solver = solver
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.amplitude = amplitude
        self.integration = integration
        self.track_integral = track_integral
        self.n_points = n_points
        self.theta = theta
        self.sigma = sigma
        self.burn_in = burn_in
        self.progress = progress
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """The algorithm as printed, with the settings of Section 3. They suit only its data.

        It does not give the paper's result, and some seeds diverge. Notebook 04 finds the causes,
        and has the settings that mend them.
        """
        printed: dict[str, Any] = paper.Settings()._asdict() | {
            "integration": "monte-carlo",
            "hidden": 12,
            "k": 2,
            "output": "sigmoid",
            "amplitude": 1.0,
            "smoothness": 0.1,
            "normalize": False,
            "envelope": False,
            "balance": False,
            "solver": "online",
        }
        return cls(**printed | overrides)

    def _fit(self, sample: Sample) -> None:
        check_parameters(self, ALLOWED)
        self._fit_density(sample, inputs.generator(self.random_state))

    def _patterns(self, data: TrainingData) -> Patterns:
        k, surplus = self.k or batch.default_k(data), self.balance and self.solver == "batch"
        if self.normalize or surplus or not data.is_plain:
            return batch.knn_patterns(data, k, surplus)
        return Patterns.of(data.z, knn_targets(data.z, k))

    def _train_in_batch(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        criterion = partial(batch.equation_1, data.domain, self.rho)
        network, path = search(
            data, patterns, criterion, self._architecture(), self.balance, self.progress, rng
        )
        curves = batch.curves(path, data.domain, criterion(patterns))
        self.learning_curve_, self.integral_curve_ = curves
        if self.rho and self.output == "exponential":
            batch.solve_output_bias(network, data.domain)
        return network

    def _train_online(
        self, data: TrainingData, patterns: Patterns, rng: np.random.Generator
    ) -> Network:
        settings = paper.Settings(  # one type for each, so that the loop is compiled once
            epochs=int(self.epochs),
            learning_rate=float(self.learning_rate),
            rho=float(self.rho),
            n_points=int(self.n_points),
            theta=float(self.theta),
            sigma=float(self.sigma),
            burn_in=int(self.burn_in),
            integration=paper.INTEGRATIONS[self.integration],
            track_integral=bool(self.track_integral),
        )
        network, box = self._online_start(data, patterns, rng), data.domain.box
        rule, history = quadrature(box, settings.n_points), np.zeros((settings.epochs, 2))
        integral, _ = paper.integrate(network, *rule)
        for epochs in self._epoch_ranges(network):
            integral = paper.train(
                network, patterns, box, rule, settings, epochs, integral, history, rng
            )
        self.learning_curve_ = history[:, paper.CRITERION].copy()
        self.integral_curve_ = history[:, paper.INTEGRAL].copy()
        return network
