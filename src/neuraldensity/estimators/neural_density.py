"""The estimator to use on your own data."""

from typing import Any

import numpy as np

from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample
from neuraldensity.ensemble.curve import Curve
from neuraldensity.ensemble.fitting import fit_curve
from neuraldensity.ensemble.joint.fitting import fit_joint
from neuraldensity.ensemble.joint.model import Joint
from neuraldensity.ensemble.marginal import Marginal, fit_marginal
from neuraldensity.estimators.conditioning import Conditioning
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table
from neuraldensity.storage.archive import Stored


class NeuralDensity(Conditioning):
    """A density of 1 to 20 variables, with nothing to tune.

    For one variable it averages free-knot logsplines and mixtures, by reversible-jump sampling. For
    several it blends autoregressive mixture-density networks with Gaussian mixtures.

    `support` is (low, high), or one such pair for each column, with None for an open side.
    `progress` shows a bar while several variables are fitted.

    >>> x = np.random.default_rng(0).exponential(size=2000)
    >>> model = NeuralDensity(support=(0, None), random_state=0).fit(x)
    >>> round(float(model.ppf(0.5)), 1)
    0.7
    """

    stored_as = "neural density"
    max_features = 20
    model_: Curve | Joint

    def __init__(
        self,
        support: inputs.Support = None,
        random_state: inputs.RandomState = None,
        progress: bool = False,
    ) -> None:
        self.support = support
        self.random_state = random_state
        self.progress = progress

    def _fit(self, sample: Sample) -> None:
        rng = inputs.generator(self.random_state)
        if self.n_features_in_ > 1:
            self._curves_ = [
                fit_marginal(sample.column(j), rng) for j in range(len(sample.columns))
            ]
            self.model_ = fit_joint(sample, self._curves_, rng, self.progress)
        else:
            self.model_ = fit_curve(sample, rng)

    def _store_estimate(self) -> Stored:
        if self.n_features_in_ > 1:
            return self.model_.stored() | {"curves": [curve.stored() for curve in self._curves_]}
        return self.model_.stored()

    def _restore_estimate(self, stored: Stored) -> None:
        if self.n_features_in_ > 1:
            self.model_ = Joint.from_stored(stored, self.support_)
            self._curves_ = [Marginal.from_stored(each) for each in stored["curves"]]
        else:
            self.model_ = Curve.from_stored(stored)

    def _table(self) -> Table:
        assert isinstance(self.model_, Curve)
        return self.model_.table

    def _logpdf(self, points: Array) -> Array:
        if isinstance(self.model_, Joint):
            return self.model_.logpdf(points)
        return self.model_.logpdf(points[:, 0])

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        assert isinstance(self.model_, Joint)
        return self.model_.sample(n_samples, rng)

    def band(self, x: Any, level: float = 0.9) -> tuple[Any, Any]:
        """Lower and upper curves that hold the true density at each `x` with probability `level`.

        The band is pointwise: it is not a promise about the whole curve. One variable only.
        """
        x = self._one_variable("band", x)
        if not 0 < level < 1:
            raise ValueError(f"level must lie strictly between 0 and 1, not {level!r}.")
        assert isinstance(self.model_, Curve)
        density = self.pdf(x.ravel())
        marginal = Marginal(self.model_, self._set_aside(), self.effective_size_)
        lower, upper = marginal.band_factors(x.ravel(), level)
        return (density * lower).reshape(x.shape)[()], (density * upper).reshape(x.shape)[()]
