"""Summaries, tails and regions of any density, from its `logpdf`, `cdf` and `ppf`."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import ndtr, ndtri
from sklearn.utils.metaestimators import available_if

from neuraldensity.data import inputs
from neuraldensity.estimators.parameters import LEVEL, NONE, WHOLE, each
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.level_sets import Ranking, Slices

FAR = 1e-9  # in a tail with less mass than this, 1 - cdf is mostly the error of the cdf
OUTERMOST = 1e-12  # the mass beyond the last slice on each side
EVEN_BEYOND = 1e-4  # between these quantiles, evenly spaced cuts find the gaps between clusters
CDF_ROUNDING = 1e-14
ROWS_AT_ONCE = 512  # of a table's distributions, to bound the memory
DRAWS = 50_000  # behind the p-values of several variables: one of 1% has a relative error of 4%
FEWEST_DRAWS = 100  # a p-value that would rest on fewer is extrapolated


def _has_unit_mass(model: "Queries") -> bool:
    return model._is_density()


class Queries:
    """The questions that `scipy.stats` answers, and two about the densest regions.

    A subclass is one distribution, or one for each row of a table. In that case its `logpdf`,
    `cdf` and `ppf` broadcast over the rows as their last axis, and it writes `_rows`. A density of
    several variables has `n_features_in_` and `sample` instead of `cdf` and `ppf`, and answers only
    `p_value`. What is worth keeping between calls is in `_derived`, which a new fit must drop.
    """

    logpdf: Any
    cdf: Any
    ppf: Any
    sample: Any
    _quantile_cuts: ClassVar[int] = 8192  # the slices are then 0.002 of a Gaussian's deviation

    def _is_density(self) -> bool:
        """False hides every query."""
        return True

    def _one_variable(self, method: str, values: Any) -> Array:
        """`values` as numbers, or an error if `method` cannot be answered."""
        return inputs.as_numbers(values)

    def _mass_points(self) -> Array:
        """The values at which the cdf may jump."""
        return getattr(self, "point_masses_", [np.empty((0, 2))])[0][:, 0]

    def _rows(self, rows: slice) -> Self:
        """The distributions of some of a table's rows."""
        raise NotImplementedError

    @available_if(_has_unit_mass)
    def mean(self) -> Any:
        """The expected value. One variable only."""
        return self._summary("mean", Slices.mean)

    @available_if(_has_unit_mass)
    def std(self) -> Any:
        """The standard deviation. One variable only."""
        return self._summary("std", Slices.std)

    @available_if(_has_unit_mass)
    def var(self) -> Any:
        """The variance. One variable only."""
        return self._summary("var", Slices.std) ** 2

    @available_if(_has_unit_mass)
    def median(self) -> Any:
        """The value with half of the mass on each side. One variable only."""
        return self.ppf(self._one_variable("median", 0.5))

    @available_if(_has_unit_mass)
    def mode(self) -> Any:
        """Where `pdf` is highest. One variable only."""
        return self._summary("mode", lambda slices: [one.mode() for one in _columns(slices)])

    @available_if(_has_unit_mass)
    def sf(self, x: Any) -> Any:
        """The probability of a value above `x`, however small. One variable only."""
        x = self._one_variable("sf", x)
        above = np.array(1 - _ask(self.cdf, x))
        return self._in_far_tail(Queries._far_sf, x, above, above < FAR)

    @available_if(_has_unit_mass)
    def isf(self, q: Any) -> Any:
        """The value exceeded with probability `q`, the inverse of `sf`. One variable only."""
        q = _probabilities(self._one_variable("isf", q))
        x = np.array(_ask(self.ppf, 1 - q))
        return self._in_far_tail(Queries._far_isf, q, x, (q > 0) & (q < FAR))

    @available_if(_has_unit_mass)
    def interval(self, confidence: Any) -> tuple[Any, Any]:
        """The ends of the interval of this mass that leaves equal tails. One variable only."""
        tail = (1 - _probabilities(self._one_variable("interval", confidence))) / 2
        return self.ppf(tail), self.isf(tail)

    @available_if(_has_unit_mass)
    def rvs(self, size: Any = None, random_state: inputs.RandomState = None) -> Any:
        """Independent draws in an array of shape `size`, by default one. One variable only."""
        (WHOLE | each(WHOLE) | NONE).check("size", size)
        table = self._table_shape("rvs")
        shape = table if size is None else tuple(np.ravel(size).astype(int).tolist())
        if table and shape[-1:] != table:
            raise ValueError(
                f"size must end in the {table[0]} rows of the table, as (100, {table[0]}) does, "
                f"but it is {size!r}."
            )
        return _ask(self.ppf, inputs.generator(random_state).random(shape))[()]

    @available_if(_has_unit_mass)
    def hdi(self, level: float = 0.95) -> Any:
        """The smallest region of mass `level`, with a row (low, high) for each of its intervals.

        A point mass that stands alone is a row with equal ends. A table gives a list of regions.
        One variable only.
        """
        LEVEL.check("level", level)
        table = self._table_shape("hdi")
        regions = []
        for _, part in self._parts(table):
            ends = np.column_stack([part.ppf(0.0), part.ppf(1.0)])
            for slices, (low, high) in zip(_columns(part._slices(table)), ends, strict=True):
                region = slices.intervals(chosen := slices.densest(level))
                if chosen[0] and slices.left[0] < slices.right[0]:  # it runs up to a bound
                    region[0, 0] = low
                if chosen[-1] and slices.left[-1] < slices.right[-1]:
                    region[-1, 1] = high
                regions.append(region)
        return regions if table else regions[0]

    @available_if(_has_unit_mass)
    def p_value(self, X: Any) -> Any:
        """The chance that a draw has a density no higher than each row's. Any number of variables.

        Flagging the rows under 0.01 flags 1% of the model's own draws, and the rows at 0.05 or more
        are those in its 95% highest-density region. It is 0 outside the support, and NaN at a NaN.
        """
        logs = np.asarray(self.logpdf(X))
        if getattr(self, "n_features_in_", 1) > 1:
            return self._kept("ranking", self._ranking_of_draws).p_values(logs)[()]
        table = self._table_shape("p_value")
        if not table:
            ranking = self._kept("ranking", lambda: _ranking(self._slices(table).column(0)))
            return ranking.p_values(logs)[()]
        chances = np.empty_like(logs)
        for rows, part in self._parts(table):
            for row, slices in enumerate(_columns(part._slices(table)), rows.start):
                chances[..., row] = _ranking(slices).p_values(logs[..., row])
        return chances

    # One distribution, or a table of them

    def _table_shape(self, method: str) -> tuple[int, ...]:
        return np.shape(self.ppf(self._one_variable(method, 0.5)))

    def _parts(self, table: tuple[int, ...]) -> Iterator[tuple[slice, Self]]:
        for start in range(0, table[0] if table else 1, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            yield rows, self._rows(rows) if table else self

    def _summary(self, method: str, of_slices: Callable[[Slices], Any]) -> Any:
        table = self._table_shape(method)
        found = [of_slices(part._slices(table)) for _, part in self._parts(table)]
        return np.concatenate([np.empty(0), *found]).reshape(table)[()]

    def _kept(self, name: str, compute: Callable[[], Any]) -> Any:
        derived = vars(self).setdefault("_derived", {})
        if name not in derived:
            derived[name] = compute()
        return derived[name]

    # Slices and rankings

    def _slices(self, table: tuple[int, ...]) -> Slices:
        """With a column for each distribution."""
        return self._cut() if table else self._kept("slices", self._cut)

    def _cut(self) -> Slices:
        levels = ndtr(np.linspace(1, -1, self._quantile_cuts) * ndtri(OUTERMOST))
        quantiles = _ask(self.ppf, levels[:, None])
        low, high = quantiles[np.searchsorted(levels, [EVEN_BEYOND, 1 - EVEN_BEYOND])]
        even = np.linspace(low, high, self._quantile_cuts // 2)
        points = np.outer(self._mass_points(), np.ones_like(low))
        cuts = np.sort(np.vstack([quantiles, even, points, np.nextafter(points, -np.inf)]), axis=0)

        masses = np.diff(np.maximum.accumulate(_ask(self.cdf, cuts)), axis=0)
        right = cuts[1:]
        left = np.where(np.isin(right, self._mass_points()), right, cuts[:-1])
        logs = _ask(self.logpdf, left / 2 + right / 2)
        # `logpdf` shows a point mass as a narrow peak, whose flanks must not pass for dense.
        with np.errstate(divide="ignore"):
            ceilings = np.log(2 * masses + CDF_ROUNDING) - np.log(right - left)
        return Slices(left, right, masses, np.minimum(logs, ceilings))

    def _ranking_of_draws(self) -> Ranking:
        logs = self.logpdf(self.sample(DRAWS, random_state=0))
        return Ranking.of(logs, np.ones(DRAWS), np.ones(DRAWS, dtype=bool), FEWEST_DRAWS / DRAWS)

    # The far upper tail

    def _in_far_tail(self, function: Any, values: Array, found: Array, far: Any) -> Any:
        """`found`, with `function` of the `values` wherever they are `far`."""
        if not np.any(far):
            return found[()]
        values, far = np.broadcast_to(values, found.shape), np.broadcast_to(far, found.shape)
        if table := self._table_shape("sf"):
            for row in np.flatnonzero(far.reshape(-1, *table).any(axis=0)):
                here = far & (np.arange(*table) == row)
                found[here] = function(self._rows(slice(row, row + 1)), values[here])
        else:
            found[far] = function(self, values[far])
        return found[()]

    def _far_sf(self, x: Array) -> Array:
        """Integrate the density from `x` on, by the trapezoid rule in the log of the distance."""
        step = 0.5
        multiples = np.exp(np.arange(-16, 16, step))
        above = np.zeros(len(x))
        with np.errstate(over="ignore"):
            reach = np.nan_to_num(x - self.ppf(1 - 10 * FAR)).clip(min=0)
            for start in range(0, len(x), DRAWS):
                some = slice(start, start + DRAWS)
                points = x[some, None] + reach[some, None] * multiples
                density = np.exp(_ask(self.logpdf, points.reshape(-1, 1))).reshape(points.shape)
                above[some] = density @ multiples * reach[some] * step
        return np.minimum(above, FAR)

    def _far_isf(self, q: Array) -> Array:
        """Bisect on the log of the distance from where the far tail starts."""
        start = self.ppf(1 - FAR)
        low, high = (np.full(len(q), np.log(end)) for end in (1e-300, 1e300))
        for _ in range(32):
            middle = (low + high) / 2
            short = self._far_sf(start + np.exp(middle)) > q
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return start + np.exp(low)


def _ask(method: Callable[[Any], Any], values: Any) -> Array:
    """Call `logpdf`, `cdf` or `ppf`, and keep the shape of a column, which estimators flatten."""
    found = np.asarray(method(values))
    return found[:, None] if found.ndim < np.ndim(values) else found


def _columns(slices: Slices) -> Iterator[Slices]:
    return map(slices.column, range(slices.masses.shape[1]))


def _ranking(slices: Slices) -> Ranking:
    return Ranking.of(slices.logs, slices.masses, slices.left == slices.right, FAR)


def _probabilities(q: Array) -> Array:
    if (wrong := q[(q < 0) | (q > 1)]).size:
        raise ValueError(f"Probabilities lie between 0 and 1, but {wrong[0]:g} does not.")
    return q
