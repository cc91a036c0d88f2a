"""The contract that every density estimator keeps."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample, checked_sample
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table
from neuraldensity.numerics.threads import one_thread
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.models import Saveable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _has_unit_mass(estimator: "DensityEstimator") -> bool:
    return estimator._is_density()


class DensityEstimator(DensityMixin, Saveable):
    """A subclass takes a `support` parameter, and writes the methods that raise here.

    They work in the data's own units.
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
        before = vars(self).copy()
        try:
            for name in before:
                if name.endswith("_") or name == "_table":
                    delattr(self, name)
            points = inputs.as_points(self, X, reset=True)
            if sample_weight is not None:
                sample_weight = inputs.check_weights(sample_weight, len(points))
            if self.max_features and points.shape[1] > self.max_features:
                raise ValueError(
                    f"{type(self).__name__} takes at most {self.max_features} variables, but X has "
                    f"{points.shape[1]} columns. {inputs.TRANSPOSED}"
                )
            with one_thread():
                names = inputs.column_names(self)
                sample = checked_sample(points, sample_weight, self.support, names)
                self.support_ = sample.support
                self.centre_, self.scale_ = sample.centre, sample.scale
                self.data_range_ = np.column_stack([sample.low, sample.high])
                self._fit(sample)
        except BaseException:
            self.__dict__ = before
            raise
        return self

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
        return self._at(X, self._logpdf, -np.inf)

    def pdf(self, X: Any) -> Any:
        """The density at each row, in the data's own units."""
        logs = self.logpdf(X)
        return np.exp(logs, out=logs if np.ndim(logs) else None)

    def score_samples(self, X: Any) -> Any:
        """scikit-learn's name for `logpdf`."""
        return self.logpdf(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of all the rows."""
        return float(np.sum(self.logpdf(X)))

    @cached_property
    def _table(self) -> Table:
        knots = np.clip(self._knots(), *self.support_[0])
        return Table.of(lambda x: self._logpdf(x[:, None]), knots)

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
        return self._table.cdf(x.ravel()).reshape(x.shape)[()]

    @available_if(_has_unit_mass)
    def ppf(self, q: Any) -> Any:
        """The quantile function, the inverse of `cdf`. One variable only."""
        q = self._one_variable("ppf", q)
        if (wrong := q[(q < 0) | (q > 1)]).size:
            raise ValueError(f"Probabilities lie between 0 and 1, but {wrong[0]:g} does not.")
        return self._table.ppf(q.ravel()).reshape(q.shape)[()]

    @available_if(_has_unit_mass)
    def sample(self, n_samples: int = 1, random_state: inputs.RandomState = None) -> Array:
        """Independent draws, of shape (n_samples, d)."""
        check_is_fitted(self)
        if not isinstance(n_samples, Integral) or n_samples < 0:
            raise ValueError(f"n_samples must be a whole number, zero or more, not {n_samples!r}.")
        rng = inputs.generator(random_state)
        if self.n_features_in_ == 1:
            return self._table.ppf(rng.random(n_samples))[:, None]
        return self._sample(n_samples, rng) if n_samples else np.empty((0, self.n_features_in_))

    def plot(self, ax: "Axes | None" = None) -> Any:
        """Draw a curve for one variable, contours for two, a pair grid beyond; return the axes."""
        from neuraldensity.plotting import plot_density  # matplotlib is optional

        check_is_fitted(self)
        return plot_density(self, ax)

    def _store(self) -> Stored:
        return {
            "support": self.support_,
            "centre": self.centre_,
            "scale": self.scale_,
            "range": self.data_range_,
            "estimate": self._store_estimate(),
        }

    def _restore(self, stored: Stored) -> None:
        self.support_, self.data_range_ = stored["support"], stored["range"]
        self.centre_, self.scale_ = stored["centre"], stored["scale"]
        self._restore_estimate(stored["estimate"])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_table"}
