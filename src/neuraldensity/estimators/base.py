"""The contract that every density estimator keeps."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from neuraldensity.data import inputs
from neuraldensity.data.masses import PointMasses
from neuraldensity.data.rounding import Grid
from neuraldensity.data.sample import Sample, checked_sample
from neuraldensity.estimators.parameters import WHOLE
from neuraldensity.estimators.queries import Queries, _has_unit_mass, _probabilities
from neuraldensity.estimators.refitting import all_or_nothing
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table
from neuraldensity.numerics.threads import one_thread
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.models import Saveable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class DensityEstimator(Queries, DensityMixin, Saveable):
    """A subclass takes a `support` parameter, and writes the methods that raise here.

    They work in the data's own units. A density of one variable never sees the point masses, which
    are set aside before `_fit` and put back in every answer.
    """

    support: inputs.Support
    max_features: ClassVar[int | None] = None

    def _fit(self, sample: Sample) -> None:
        """Learn, keeping everything in attributes whose names end in an underscore."""
        raise NotImplementedError

    def _logpdf(self, points: Array) -> Array:
        """The log-density at finite (n, d) points inside the support."""
        raise NotImplementedError

    def _knots(self) -> Array:
        """For one variable: points that span the mass, close enough to see each peak."""
        raise NotImplementedError

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        """For several variables: independent draws."""
        raise NotImplementedError

    def _store_estimate(self) -> Stored:
        """For `save`: what `_fit` learned, as plain values and arrays."""
        raise NotImplementedError

    def _restore_estimate(self, stored: Stored) -> None:
        """For `load`: the inverse of `_store_estimate`."""
        raise NotImplementedError

    def _is_density(self) -> bool:
        """False hides `sample`, `cdf` and `ppf`. May be asked before `fit`."""
        return True

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Estimate the density of the rows of `X`, of shape (n, d) or (n,). `y` is ignored.

        Weights are relative, and zero drops a row. A fit that fails leaves the model as it was.
        """
        with all_or_nothing(self), one_thread():
            points = inputs.as_points(self, X, reset=True)
            if sample_weight is not None:
                sample_weight = inputs.check_weights(sample_weight, len(points))
            if self.max_features and points.shape[1] > self.max_features:
                raise ValueError(
                    f"{type(self).__name__} takes at most {self.max_features} variables, but X has "
                    f"{points.shape[1]} columns. {inputs.TRANSPOSED}"
                )
            sample = checked_sample(points, sample_weight, self.support, inputs.column_names(self))
            self.support_, self.effective_size_ = sample.support, sample.n_effective
            self.centre_, self.scale_ = sample.centre, sample.scale
            self.data_range_ = np.column_stack([sample.low, sample.high])
            self._masses_ = [column.masses for column in sample.columns]
            self._grids_: list[Grid] | None = [column.grid for column in sample.columns]
            self._fit(sample.without_masses() if len(self._set_aside().values) else sample)
        return self

    @property
    def point_masses_(self) -> list[Array]:
        """For each column, a row (value, share) for each value that holds a point mass."""
        return [np.column_stack([masses.values, masses.shares]) for masses in self._masses_]

    def _set_aside(self) -> PointMasses:
        alone = self.n_features_in_ == 1 and self._is_density()
        return self._masses_[0] if alone else PointMasses.none()

    def _logpdf_with_masses(self, points: Array) -> Array:
        return self._set_aside().logpdf(self._logpdf(points), points[:, 0])

    def _at(self, X: Any, function: Callable[[Array], Array], outside: float) -> Any:
        """`function` at the rows inside the support, NaN at missing ones, `outside` at the rest."""
        check_is_fitted(self)
        points = inputs.as_points(self, X, reset=False)
        low, high = np.nan_to_num(self.support_.T)  # open sides exclude only infinity
        if not len(points):
            return np.empty(0)
        if np.all((points.min(axis=0) >= low) & (points.max(axis=0) <= high)):
            values = function(points)
        else:
            inside = ((points >= low) & (points <= high)).all(axis=1)
            values = np.where(np.isnan(points).any(axis=1), np.nan, outside)
            if inside.any():
                values[inside] = function(points[inside])
        return values[0] if len(values) == 1 and np.ndim(X) == 0 else values

    def logpdf(self, X: Any) -> Any:
        """The log-density at each row: minus infinity outside the support, and NaN at a NaN."""
        return self._at(X, self._logpdf_with_masses, -np.inf)

    def pdf(self, X: Any) -> Any:
        """The density at each row, in the data's own units."""
        logs = self.logpdf(X)
        return np.exp(logs, out=logs if np.ndim(logs) else None)

    def score_samples(self, X: Any) -> Any:
        """scikit-learn's name for `logpdf`."""
        return self.logpdf(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The log-likelihood of all the rows. Weights are relative: they are scaled to mean one."""
        logs = np.atleast_1d(self.logpdf(X))
        if sample_weight is None:
            return float(logs.sum())
        weights = inputs.check_weights(sample_weight, len(logs))
        weights = weights / weights.max()
        return float(weights[weights > 0] @ logs[weights > 0] / weights.mean())

    def _table(self) -> Table:
        """For one variable: the density without its point masses."""

        def tabulate() -> Table:
            knots = np.clip(self._knots(), *self.support_[0])
            return Table.of(lambda x: self._logpdf(x[:, None]), knots)

        return self._kept("table", tabulate)

    def _quantiles(self, q: Array) -> Array:
        return self._set_aside().ppf(self._table().cdf, self._table().ppf, q)

    def _one_variable(self, method: str, values: Any) -> Array:
        check_is_fitted(self)
        if self.n_features_in_ > 1:
            raise ValueError(
                f"{method} needs one variable, but the model has {self.n_features_in_}."
            )
        numbers = inputs.as_numbers(values)
        return numbers[:, 0] if numbers.shape[1:] == (1,) else numbers

    @available_if(_has_unit_mass)
    def cdf(self, x: Any) -> Any:
        """The probability of a value at most `x`. One variable only."""
        x = self._one_variable("cdf", x)
        return self._set_aside().cdf(self._table().cdf, x.ravel()).reshape(x.shape)[()]

    @available_if(_has_unit_mass)
    def ppf(self, q: Any) -> Any:
        """The quantile function, the inverse of `cdf`. One variable only."""
        q = _probabilities(self._one_variable("ppf", q))
        return self._quantiles(q.ravel()).reshape(q.shape)[()]

    @available_if(_has_unit_mass)
    def sample(
        self, n_samples: int = 1, random_state: inputs.RandomState = None, *, rounded: bool = False
    ) -> Array:
        """Independent draws, of shape (n_samples, d).

        `rounded` puts each column on the step at which it was recorded, if it has one.
        """
        check_is_fitted(self)
        WHOLE.check("n_samples", n_samples)
        rng = inputs.generator(random_state)
        if not n_samples:
            return np.empty((0, self.n_features_in_))
        if self.n_features_in_ == 1:
            draws = self._quantiles(rng.random(n_samples))[:, None]
        else:
            draws = self._sample(n_samples, rng)
        return self._rounded(draws) if rounded else draws

    def _rounded(self, draws: Array) -> Array:
        if self._grids_ is None:
            raise ValueError("This model was saved without its columns' steps. Fit it again.")
        for x, grid, masses, support in zip(draws.T, self._grids_, self._masses_, self.support_):
            x[:] = np.where(masses.at(x) < 0, grid.nearest(x, support), x)
        return draws

    def plot(self, ax: "Axes | None" = None, **options: Any) -> Any:
        """Draw a curve for one variable, contours for two, a corner plot beyond; return the axes.

        The options are those of `neuraldensity.plotting.plot_density`.
        """
        from neuraldensity.plotting import plot_density  # matplotlib is optional

        check_is_fitted(self)
        return plot_density(self, ax, **options)

    def _store(self) -> Stored:
        return {
            "support": self.support_,
            "centre": self.centre_,
            "scale": self.scale_,
            "range": self.data_range_,
            "effective_size": self.effective_size_,
            "point_masses": [masses.stored() for masses in self._masses_],
            "grids": self._grids_ and [[grid.origin, grid.step] for grid in self._grids_],
            "estimate": self._store_estimate(),
        }

    def _restore(self, stored: Stored) -> None:
        self.support_, self.data_range_ = stored["support"], stored["range"]
        self.centre_, self.scale_ = stored["centre"], stored["scale"]
        self.effective_size_ = stored["effective_size"]
        self._masses_ = [PointMasses.from_stored(each) for each in stored["point_masses"]]
        self._grids_ = stored["grids"] and [Grid(origin, step) for origin, step in stored["grids"]]
        self._restore_estimate(stored["estimate"])

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_derived"}
