"""The checked training data, and what every estimator needs to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuraldensity.data import inputs
from neuraldensity.data.column import Column, describe
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.resampling import resample

SUMMARY_ROWS = 20_000  # enough for a summary, which then costs nothing at large n
LEAST_WEIGHT = 1e-100  # relative to the largest: the square of a smaller one could underflow
CONSTANT = 8  # a column whose range is at most this many floating-point steps
COLLINEAR = 1e-12  # the least eigenvalue, relative to the largest
INVOLVED = 1e-3  # a column's part in the direction that has no thickness
MOST_NAMED = 5  # point masses in a warning


@dataclass(frozen=True)
class Sample:
    """Points in the data's own units. Never write to `points`: it may be the user's array."""

    points: Array  # (n, d), finite, inside the support
    weights: Array  # (n,), positive, summing to one
    weighted: bool  # False promises that all weights are equal
    n_effective: float  # how many independent rows these are worth
    support: Array  # (d, 2), infinite where open
    columns: list[Column]  # as they were given, whatever is thinned or merged later
    low: Array  # this and the rest have one entry for each column
    high: Array
    centre: Array  # the median, without the point masses
    scale: Array  # positive; the standard deviation of a Gaussian with the same quartiles
    step: Array  # the rounding step, or zero: no bandwidth, radius or cell should go below it

    def column(self, j: int) -> "Sample":
        """Column j alone."""
        one = slice(j, j + 1)
        columns = self.columns[one]
        return replace(
            self,
            points=np.ascontiguousarray(self.points[:, one]),
            n_effective=_effective_size(columns, kish(self.weights)),
            support=self.support[one],
            columns=columns,
            low=self.low[one],
            high=self.high[one],
            centre=self.centre[one],
            scale=self.scale[one],
            step=self.step[one],
        )

    def without_masses(self) -> "Sample":
        """For one variable: the rows that are no point mass, or if all are, each value once."""
        (column,) = self.columns
        if not len(column.masses.values):
            return self
        kept = column.masses.at(self.points[:, 0]) < 0
        if kept.any():
            points, weights = self.points[kept], self.weights[kept]
        else:
            points, weights = column.tally.values[:, None], column.tally.weights
        return replace(
            self,
            points=points,
            weights=weights / weights.sum(),
            n_effective=column.worth / column.serial_factor,
            columns=[replace(column, masses=column.masses.none())],
            low=points.min(axis=0),
            high=points.max(axis=0),
        )

    def thinned(self, size: int) -> "Sample":
        """At most `size` rows that stand for the whole, in order, the same ones every time."""
        if len(self.points) <= size:
            return self
        rng = np.random.default_rng(0)
        if self.weighted:
            rows, counts = np.unique(resample(self.weights, size, rng), return_counts=True)
            weights = counts / size
        else:
            rows = np.sort(rng.choice(len(self.points), size, replace=False))
            weights = _equal_weights(size)
        n_effective = min(self.n_effective, kish(weights))
        return replace(self, points=self.points[rows], weights=weights, n_effective=n_effective)

    def merged(self) -> "Sample":
        """Equal rows become as many heavier rows as they are worth, where they first stood.

        Copies become one row. Rows that are equal only through rounding all stay.
        """
        if any(column.dispersion.is_independent() for column in self.columns):
            return self
        order = np.lexsort(self.points.T)
        is_first = np.r_[True, np.diff(self.points[order], axis=0).any(axis=1)]
        starts, group = np.flatnonzero(is_first), is_first.cumsum() - 1
        distinct = self.points[order[starts]]
        novelty = np.max([each.novelty(x) for each, x in zip(self.columns, distinct.T)], axis=0)
        counts = np.bincount(group)
        worth = np.rint(1 + (counts - 1) * novelty)
        stays = np.arange(len(order)) - starts[group] < worth[group]
        if stays.all():
            return self
        weights = self.weights[order]
        shared = np.bincount(group, weights) / worth
        weights = np.where((worth < counts)[group], shared[group], weights)
        return self._with_rows(order[stays], weights[stays])

    def _with_rows(self, rows: Indices, weights: Array) -> "Sample":
        in_order = np.argsort(rows)
        weights = weights[in_order]
        return replace(
            self,
            points=self.points[rows[in_order]],
            weights=weights,
            weighted=bool(np.ptp(weights) > 0),
            n_effective=min(self.n_effective, kish(weights)),
        )

    def jittered(self, rng: np.random.Generator) -> Array:
        """The points with rounding and heaps undone and point masses spread, inside the support."""
        points = self.points.copy()
        (rng,) = inputs.child_generators(rng, 1)  # the data may have been drawn with this seed
        for x, column, support in zip(points.T, self.columns, self.support):
            if column.tally.repeats.max() > 1 or len(column.masses.values):
                lows, highs = column.jitter_ranges(x)
                x[:] = rng.uniform(lows.clip(*support), highs.clip(*support))
        return points


def kish(weights: Array) -> float:
    """Kish's effective sample size, of weights that sum to one."""
    return float(1 / (weights @ weights))


def _equal_weights(n: int) -> Array:
    return np.broadcast_to(1 / n, n)


def _effective_size(columns: list[Column], of_weights: float) -> float:
    """Copied rows show in every column, and heaps only in their own. Any column shows a series."""
    worth = max(column.worth / max(column.masses.rest, 1 / of_weights) for column in columns)
    return min(worth, of_weights) / max(column.serial_factor for column in columns)


def _warn_if_collinear(standard: Array, names: Sequence[str]) -> None:
    n, d = standard.shape
    if n <= d:
        inputs.warn(
            f"X has {d} columns but only {n} rows, so its columns are collinear and the estimate "
            f"means little. {inputs.TRANSPOSED}"
        )
        return
    rows = np.column_stack([standard, np.ones(n)])
    rows /= np.abs(rows).max(axis=1, keepdims=True)  # so that an outlier hides nothing
    energy, directions = np.linalg.eigh(rows.T @ rows)
    if energy[0] < COLLINEAR * energy[-1]:
        tied = [names[j] for j in np.flatnonzero(np.abs(directions[:-1, 0]) > INVOLVED)[:10]]
        inputs.warn(
            f"These are collinear: {', '.join(tied)}. The data has no density across them, so the "
            "estimate's thickness there is arbitrary. Drop one of them."
        )


def _warn_of_masses(columns: list[Column], names: Sequence[str]) -> None:
    found = [
        f"{value:g} in {name}"
        for column, name in zip(columns, names)
        for value in column.masses.values
    ]
    if found:
        listed = ", ".join(found[:MOST_NAMED]) + (" and more" if len(found) > MOST_NAMED else "")
        inputs.warn(
            f"There is a point mass at {listed}. A value that repeats so often has no density: "
            "pdf shows it as a narrow peak, and point_masses_ has its share."
        )


def _refuse_without_density(
    points: Array, low: Array, high: Array, support: Array, names: Sequence[str]
) -> None:
    if len(points) == 1:
        raise ValueError(
            f"With 1 sample, {names[0]} is constant: it has no density. {inputs.TRANSPOSED}"
        )
    for j, (first, last) in enumerate(support):
        if low[j] < first or high[j] > last:
            outside = points[(points[:, j] < first) | (points[:, j] > last), j]
            raise ValueError(
                f"{len(outside)} of the values in {names[j]} lie outside the support "
                f"({first:g}, {last:g}), for example {float(outside[0])!r}."
            )
        if high[j] - low[j] <= CONSTANT * np.spacing(abs(low[j])):
            raise ValueError(f"{names[j]} is constant at {low[j]:g}: it has no density.")


def checked_sample(
    points: Array, sample_weight: Array | None, support: inputs.Support, names: Sequence[str]
) -> Sample:
    """Refuse data that has no density, warn where part of it has none, and describe the rest."""
    bounds = inputs.check_support(support, points.shape[1])
    weights = None
    if sample_weight is not None:
        if not sample_weight.all():
            points, sample_weight = points[sample_weight > 0], sample_weight[sample_weight > 0]
        relative = np.maximum(sample_weight / sample_weight.max(), LEAST_WEIGHT)
        weights = relative / relative.sum() if relative.min() < 1 else None
    low, high = inputs.finite_range(points, names)
    _refuse_without_density(points, low, high, bounds, names)

    columns = [describe(x, weights, *ends) for x, *ends in zip(points.T, low, high, bounds)]
    sample = Sample(
        points=points,
        weights=_equal_weights(len(points)) if weights is None else weights,
        weighted=weights is not None,
        n_effective=_effective_size(columns, len(points) if weights is None else kish(weights)),
        support=bounds,
        columns=columns,
        low=low,
        high=high,
        centre=np.array([column.centre for column in columns]),
        scale=np.array([column.scale for column in columns]),
        step=np.array([column.step for column in columns]),
    )
    _warn_of_masses(columns, names)
    if len(names) > 1:
        some = sample.thinned(SUMMARY_ROWS).points
        _warn_if_collinear((some - sample.centre) / sample.scale, names)
    return sample
