"""What `marginal` and `conditional` return, where that is no `NeuralDensity`."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from neuraldensity.data import inputs
from neuraldensity.ensemble.joint.coordinates import Scores
from neuraldensity.ensemble.joint.model import Joint
from neuraldensity.ensemble.joint.slices import Slices
from neuraldensity.ensemble.marginal import Marginal
from neuraldensity.estimators.parameters import LEVEL, WHOLE
from neuraldensity.estimators.queries import Queries, _probabilities
from neuraldensity.numerics.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

P_VALUE_DRAWS = 2000  # for each row of a table: a p-value of 5% has a relative error of 10%
DRAWS_AT_ONCE = 500_000


def _broadcast(shape: tuple[int, ...], table: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(shape, table)
    except ValueError:
        raise ValueError(
            f"Values of shape {shape} do not match the {table[0]} given rows. Pass one value for "
            "each row, or a column such as x[:, None] to try every value on every row."
        ) from None


class OneColumn(Queries):
    """The distribution of one column, with the methods of a frozen `scipy.stats` distribution."""

    n_features_in_ = 1
    _table: tuple[int, ...] = ()

    def __init__(self, slices: Slices, names: Any) -> None:
        joint, column, _ = slices.lines
        self._slices_ = slices
        self.support_ = joint.background.support[[column]]
        if names is not None:
            self.feature_names_in_ = names

    def _mass_points(self) -> Array:
        coordinate = self._slices_.coordinate
        return coordinate.point_masses if isinstance(coordinate, Scores) else np.empty(0)

    def _each(self, function: Callable[[Array], Array], values: Any) -> Any:
        """`function` of an array with a column for each distribution, and NaN at a NaN."""
        numbers = inputs.as_numbers(values)
        if not self._table and numbers.shape[1:] == (1,):
            numbers = numbers[:, 0]
        shape = _broadcast(numbers.shape, self._table)
        numbers = np.broadcast_to(numbers, shape).reshape(-1, len(self._slices_.log_masses))
        missing = np.isnan(numbers)
        found = np.where(missing, np.nan, function(np.where(missing, 0.5, numbers)))
        return found.reshape(shape)[()]

    def logpdf(self, x: Any) -> Any:
        """The log-density: minus infinity outside the support, and NaN at a NaN."""

        def logs(x: Array) -> Array:
            within = x.clip(*np.nan_to_num(self.support_[0]))
            return np.where(x == within, self._slices_.logpdf(within), -np.inf)

        return self._each(logs, x)

    def pdf(self, x: Any) -> Any:
        """The density, in the data's own units."""
        return np.exp(self.logpdf(x))

    def cdf(self, x: Any) -> Any:
        """The probability of a value at most `x`."""
        return self._each(self._slices_.cdf, x)

    def ppf(self, q: Any) -> Any:
        """The quantile function, the inverse of `cdf`."""
        q = _probabilities(inputs.as_numbers(q))
        return self._each(lambda q: self._slices_.ppf(q).clip(*self.support_[0]), q)

    def sample(self, n_samples: int = 1, random_state: inputs.RandomState = None) -> Array:
        """Independent draws, of shape (n_samples, 1), or for a table (n_samples, rows, 1)."""
        WHOLE.check("n_samples", n_samples)
        return self.rvs((n_samples, *self._table), random_state)[..., None]

    @property
    def point_masses_(self) -> list[Array]:
        """A row (value, share) for each point mass. Over a table, the share is the mean."""
        values = self._mass_points()[:, None]
        below = np.nextafter(values, -np.inf)
        jumps = np.reshape(self.cdf(values) - self.cdf(below), (len(values), *(self._table or [1])))
        return [np.column_stack([values, jumps.mean(axis=1)])]

    def plot(self, ax: "Axes | None" = None, **options: Any) -> Any:
        """Draw the curve, with the options of `neuraldensity.plotting.plot_density`."""
        from neuraldensity.plotting import plot_density  # matplotlib is optional

        return plot_density(self, ax, **options)


class OneColumnWithBand(OneColumn):
    """A marginal, whose uncertainty is known from the column's own curve."""

    def __init__(self, slices: Slices, names: Any, curve: Marginal) -> None:
        super().__init__(slices, names)
        self._curve = curve

    def band(self, x: Any, level: float = 0.9) -> tuple[Any, Any]:
        """Lower and upper curves that hold the true density at each `x` with probability `level`.

        It is the band of the column fitted alone, widened where needed to hold `pdf` too.
        """
        LEVEL.check("level", level)
        density = np.asarray(self.pdf(x))
        inside, lower, upper = density > 0, density.copy(), density.copy()
        x = inputs.as_numbers(x).reshape(density.shape)[inside]
        ends = np.exp(self._curve.logpdf(x)) * self._curve.band_factors(x, level)
        lower[inside] = np.minimum(ends[0], density[inside])
        upper[inside] = np.maximum(ends[1], density[inside])
        return lower[()], upper[()]


class OneColumnByRow(OneColumn):
    """A distribution for each row of a table. Arguments broadcast, with the rows as last axis."""

    _quantile_cuts: ClassVar[int] = 256

    def __init__(self, slices: Slices, names: Any) -> None:
        super().__init__(slices, names)
        self._table = slices.log_masses.shape

    def mean(self) -> Array:
        """The expected value for each row."""
        return self._slices_.mean_and_variance()[0]

    def var(self) -> Array:
        """The variance for each row."""
        return self._slices_.mean_and_variance()[1]

    def std(self) -> Array:
        """The standard deviation for each row."""
        return np.sqrt(self.var())

    def _rows(self, rows: slice) -> Self:
        some = copy.copy(self)
        some._slices_ = self._slices_.of_rows(rows)
        some._table = some._slices_.log_masses.shape
        return some


class ColumnsByRow:
    """A density of several columns for each row of a table. Points have shape (..., rows, d)."""

    def __init__(self, projection: Joint, given: Array, names: Any) -> None:
        self._projection, self._given = projection, given
        self.support_ = projection.background.support[projection.given :]
        self.n_features_in_ = len(self.support_)
        if names is not None:
            self.feature_names_in_ = names

    def _points(self, X: Any) -> Array:
        names = list(getattr(self, "feature_names_in_", []))
        if names and hasattr(X, "columns") and [str(name) for name in X.columns] != names:
            raise ValueError(f"X must have the columns {names}, in that order.")
        points = inputs.as_numbers(X)
        if points.shape[-1:] != (self.n_features_in_,):
            raise ValueError(
                f"X must have {self.n_features_in_} columns, but its shape is {points.shape}."
            )
        return points

    def logpdf(self, X: Any) -> Array:
        """The log-density: minus infinity outside the support, and NaN at a NaN."""
        points = self._points(X)
        shape = _broadcast(points.shape[:-1], (len(self._given),))
        given, points = (np.broadcast_to(x, (*shape, x.shape[-1])) for x in (self._given, points))
        inside = (points == points.clip(*np.nan_to_num(self.support_.T))).all(axis=-1)
        logs = np.where(np.isnan(points).any(axis=-1), np.nan, -np.inf)
        logs[inside] = self._projection.logpdf(np.hstack([given[inside], points[inside]]))
        return logs

    def pdf(self, X: Any) -> Array:
        """The density, in the data's own units."""
        return np.exp(self.logpdf(X))

    def sample(self, n_samples: int = 1, random_state: inputs.RandomState = None) -> Array:
        """Independent draws, of shape (n_samples, rows, d)."""
        WHOLE.check("n_samples", n_samples)
        given = np.tile(self._given, (n_samples, 1))
        draws = self._projection.sample_given(given, inputs.generator(random_state))
        return draws.reshape(n_samples, len(self._given), self.n_features_in_)

    def p_value(self, X: Any) -> Array:
        """The chance that a draw for its row has a density no higher than each point's."""
        logs, rng = self.logpdf(X), np.random.default_rng(0)
        rarer, done = np.zeros(logs.shape), 0
        while done < P_VALUE_DRAWS:
            count = min(DRAWS_AT_ONCE // len(self._given) + 1, P_VALUE_DRAWS)
            for drawn in self.logpdf(self.sample(count, rng)):
                rarer += drawn <= logs
            done += count
        return np.where(np.isfinite(logs), (rarer + 1) / (done + 1), np.exp(logs))
