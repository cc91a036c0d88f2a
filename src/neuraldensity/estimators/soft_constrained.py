"""The soft-constrained multilayer perceptron of Trentin (2016)."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np

from neuraldensity import mlp
from neuraldensity.batch.least_squares import Residuals
from neuraldensity.data import inputs
from neuraldensity.estimators.network import MOST_VARIABLES, Data, NetworkDensity
from neuraldensity.integration import quadrature
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers import soft_constrained as paper

# Targets that sum to less than one leave mass that Eq. 1 may put wherever there is no data. A
# surplus draws it back, and on relative errors it does not change the shape that fits best.
SURPLUS = 1.2


class SoftConstrainedMLP(NetworkDensity):
    """A network that fits kn-nearest-neighbour estimates while a penalty holds its integral at one.

    Trentin (2016), "Soft-Constrained Nonparametric Density Estimation with Artificial Neural
    Networks". The defaults minimise the paper's Eq. 1 in batch, and suit any data of up to ten
    variables. `from_paper` gives the on-line algorithm as printed. `NeuralDensity` is better.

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

    >>> x = np.random.default_rng(0).normal(size=500)
    >>> model = SoftConstrainedMLP(random_state=0).fit(x)
    >>> round(model.integral_, 1), round(float(model.pdf(0.0)), 1)
    (1.0, 0.4)
    """

    stored_as = "soft-constrained network"
    max_features = MOST_VARIABLES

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

        It does not give the paper's result until `integration`, `rho`, `amplitude` and
        `learning_rate` are changed: see docs/trentin.md.
        """
        printed: dict[str, Any] = {
            "hidden": 12,
            "k": 2,
            "rho": 0.01,
            "output": "sigmoid",
            "smoothness": 0.1,
            "normalize": False,
            "envelope": False,
            "balance": False,
            "solver": "online",
            "epochs": 60_000,
            "learning_rate": 1.25e-4,
            "amplitude": 1.0,
            "integration": "monte-carlo",
            "track_integral": False,
            "sigma": 9.0,
        }
        return cls(**printed | overrides)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("integration", paper.INTEGRATIONS)
        self._check_positive("theta", "sigma", *([] if self.k is None else ["k"]))
        self._check_positive("rho", zero=True)
        self._check_positive("n_points", kind=Integral)
        self._check_positive("burn_in", kind=Integral, zero=True)

    def _patterns(self, data: Data) -> Patterns:
        z, d = data.in_z.points[data.rows], self.n_features_in_
        density, radius = data.neighbourhoods(self.k or data.at_least(1 if d == 1 else 0.3))
        # A ball of radius r has a variance of r^2 / (d + 2) along each axis.
        targets = density * self._unblur(z, radius**2 / (d + 2))
        if self.balance and self.solver == "batch":
            targets *= SURPLUS
        return Patterns(z, targets, data.row_weights * len(z))

    def _residuals(self, patterns: Patterns) -> Residuals:
        z, targets, weights = patterns
        nodes, node_weights = self._rule(2048)
        points, n = np.vstack([z, nodes]), len(z)
        envelope = np.exp(self._log_envelope(z))
        scale = np.sqrt(weights / (weights @ targets**2))
        root_rho = np.sqrt(self.rho)

        def residuals(network: Network) -> tuple[Array, Callable[[], Array]]:
            values = mlp.activities(network, points)
            integral = node_weights @ values[n:, -1]
            estimate = envelope * values[:n, -1] / integral
            errors = np.append(scale * (estimate - targets), root_rho * (integral - 1))

            def jacobian() -> Array:
                slope = mlp.gradient(network, values[n:], node_weights)
                rows = mlp.jacobian(network, values[: n + 1])
                rows[:n] *= (scale * envelope / integral)[:, None]
                rows[:n] -= np.outer(scale * estimate / integral, slope)  # Eq. 2
                rows[n] = root_rho * slope  # Eq. 3
                return rows

            return errors, jacobian

        return residuals

    def _train_online(self, patterns: Patterns, rng: np.random.Generator) -> None:
        self._start_online(12, patterns, rng)
        box = self._box()
        rule = quadrature(box, int(self.n_points))
        settings = paper.Settings(
            int(self.epochs),
            float(self.learning_rate),
            float(self.rho),
            int(self.n_points),
            float(self.theta),
            float(self.sigma),
            int(self.burn_in),
            paper.INTEGRATIONS[self.integration],
            bool(self.track_integral),
        )
        history = np.zeros((self.epochs, 2))
        integral = float(rule[1] @ mlp.predict(self.network_, rule[0])[:, 0])
        for epochs in self._chunks():
            integral = paper.train(
                self.network_, patterns, box, rule, settings, epochs, integral, history, rng
            )
        self.learning_curve_, self.integral_curve_ = history.T.copy()

    def _train_batch(
        self, data: Data, patterns: Patterns, rng: np.random.Generator
    ) -> list[Network]:
        path = super()._train_batch(data, patterns, rng)
        residuals, (nodes, weights) = self._residuals(patterns), self._rule(2048)
        self.learning_curve_ = np.array([np.sum(residuals(step)[0] ** 2) / 2 for step in path])
        self.integral_curve_ = np.array([weights @ mlp.predict(step, nodes)[:, 0] for step in path])
        if self.rho and self.output == "exponential":
            # Averaging networks loses a little mass. Only Eq. 3 sees the output's bias, so the
            # best bias is known.
            nodes, weights = self._rule(2**14)
            self.network_.weights[-1] -= np.log(weights @ mlp.predict(self.network_, nodes)[:, 0])
        return path
