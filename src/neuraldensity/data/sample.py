"""The checked training data, and what every estimator needs to know about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuraldensity.data import inputs
from neuraldensity.numerics.arrays import Array

SUMMARY_ROWS = 20_000  # enough for quartiles and ties, so that summaries cost nothing at large n


@dataclass(frozen=True)
class Sample:
    """Points in the data's own units. Never write to `points`: it may be the user's array."""

    points: Array  # (n, d), finite, inside the support
    weights: Array  # (n,), positive, summing to one; a read-only broadcast when all are equal
    n_effective: float  # Kish's effective sample size
    support: Array  # (d, 2), infinite where open
    low: Array  # this and the rest have one entry for each column
    high: Array
    centre: Array  # the median
    scale: Array  # positive; the standard deviation of a Gaussian with the same quartiles
    step: Array  # the rounding step, or zero: no bandwidth, radius or cell should go below it
    atoms: list[Array]  # values that hold a point mass; centre and scale ignore them

    @property
    def weighted(self) -> bool:
        return self.weights.strides != (0,)

    @property
    def spike(self) -> Array:
        """The width over which a point mass is spread."""
        return np.maximum(self.step, self.scale / 1000)

    @property
    def spike_ends(self) -> Array:
        """For one variable: a row (low, high) for each point mass."""
        atoms = self.atoms[0][:, None]
        widths = np.maximum(self.spike, 1e-12 * np.abs(atoms))
        return np.clip(atoms + widths * [-0.5, 0.5], *self.support[0])

    def in_spikes(self) -> NDArray[np.bool]:
        """For one variable: whether each row lies within each point mass, shape (n, masses)."""
        low, high = self.spike_ends.T
        return (low <= self.points) & (self.points <= high)

    def thinned(self, size: int) -> "Sample":
        """At most `size` rows that stand for the whole, the same ones every time."""
        points, weights = _thin(self.points, self.weights, size)
        return replace(self, points=points, weights=weights, n_effective=_kish(weights))

    def merged(self) -> "Sample":
        """Copies of a row, as in a bootstrap sample, become one heavier row: they tell no more."""
        columns = zip(self.thinned(SUMMARY_ROWS).points.T, self.step, self.atoms, strict=True)
        copied = np.array([_has_copies(*column) for column in columns])
        if not copied.any():
            return self
        at_atom = np.all(list(map(np.isin, self.points.T, self.atoms)), axis=0)
        keys = np.column_stack([self.points, at_atom.cumsum() * at_atom])
        order = np.lexsort(keys.T[::-1])
        starts = np.flatnonzero(np.r_[True, np.diff(keys[order], axis=0).any(axis=1)])
        points, weights = self.points[order[starts]], np.add.reduceat(self.weights[order], starts)
        step = np.where(copied & (len(points) < len(order)), 0, self.step)
        return replace(self, points=points, weights=weights, n_effective=_kish(weights), step=step)

    def jittered(self, rng: np.random.Generator) -> Array:
        """The points with rounding undone and point masses spread, inside the support."""
        points = self.points.copy()
        for j, (low, high) in enumerate(self.support):
            if self.step[j] or len(self.atoms[j]):
                x = points[:, j]
                half = np.where(np.isin(x, self.atoms[j]), self.spike[j], self.step[j]) / 2
                x[:] = rng.uniform(np.maximum(x - half, low), np.minimum(x + half, high))
        return points


def _equal_weights(n: int) -> Array:
    return np.broadcast_to(1 / n, n)


def _kish(weights: Array) -> float:
    return float(len(weights) if weights.strides == (0,) else 1 / np.square(weights).sum())


def _thin(points: Array, weights: Array, size: int) -> tuple[Array, Array]:
    if len(points) <= size:
        return points, weights
    rng = np.random.default_rng(0)
    if weights.strides == (0,):
        return points[np.sort(rng.choice(len(points), size, replace=False))], _equal_weights(size)
    marks = (np.arange(size) + rng.random(size)) / size
    rows, counts = np.unique(np.searchsorted(weights.cumsum()[:-1], marks), return_counts=True)
    return points[rows], counts / size


def distinct_values(x: Array) -> tuple[Array, Any, Any]:
    """`np.unique` with inverse and counts, for which 0.1 + 0.2 and 0.3 are one value."""
    values, which = np.unique(x, return_inverse=True)
    if len(values) > 2:
        gaps = np.diff(values)
        usual = np.quantile(gaps, 0.8, method="lower")
        is_new = np.r_[True, gaps > np.minimum(1e-4 * usual, 1e-10 * np.abs(values[1:]))]
        values, which = values[is_new], (is_new.cumsum() - 1)[which]
    return values, which, np.bincount(which)


def rounding_step(values: Array, counts: Array) -> float:
    """The spacing of the grid that sorted distinct `values` lie on; zero if ties are rare."""
    repeated = counts > 1
    if len(values) < 2 or len(values) > 0.995 * counts.sum():
        return 0.0
    # A few values off the grid, such as imputed ones, must not hide it.
    if repeated.sum() >= 8 and counts[repeated].sum() - counts.max() > (~repeated).sum():
        values = values[repeated]
    return float(np.quantile(np.diff(values), 0.25, method="lower"))


def on_a_grid(x: Array, step: float) -> bool:
    """Whether the gaps between the values are whole numbers of steps."""
    gaps = np.diff(np.unique(x)) / (step or np.nan)
    return bool(len(gaps) and np.median(np.abs(gaps - np.rint(gaps))) < 0.05)


def _has_copies(x: Array, step: float, atoms: Array) -> bool:
    """Whether values repeat although their gaps are as irregular as those of unrounded data."""
    if not step:
        return False
    values, _, counts = distinct_values(x[~np.isin(x, atoms)])
    if not 20 <= len(values) < 0.8 * counts.sum() or on_a_grid(values, np.diff(values).min()):
        return False
    irregular = np.median(np.abs(np.diff(np.log(np.diff(values))))) > 0.6  # 1.1 for random gaps
    return bool(irregular and _kish(counts / counts.sum()) > len(values) / 4)


def _is_atom(values: Array, counts: Array, step: float) -> NDArray[np.bool]:
    """Whether each value repeats far more often than those around it can explain."""
    found = np.zeros(len(values), dtype=bool)
    for i in np.flatnonzero(counts >= max(8, counts.sum() / 200)):
        near = np.abs(values - values[i]) < 1.5 * step
        near[max(i - 1, 0) : i + 2] = True
        near[i] = False
        found[i] = near.any() and counts[i] >= 6 * (counts[near].max() + 1)
    # With hardly any other values, the column is coarsely rounded and nothing more.
    return found & (len(values) - found.sum() >= 5)


def _describe(x: Array, weights: Array, spread: float) -> tuple[float, float, float, Array]:
    values, which, counts = distinct_values(x)
    step = rounding_step(values, counts)
    is_atom = _is_atom(values, counts, step)
    rest, mass = values[~is_atom], np.bincount(which, weights)[~is_atom]
    levels, below = np.array([0.25, 0.5, 0.75]) * mass.sum(), mass.cumsum()
    quartiles, nearest = np.interp(levels, below - mass / 2, rest), rest[below.searchsorted(levels)]
    # A heavy value is spread over its rounding step, and not as far as a distant neighbour.
    lower, centre, upper = quartiles.clip(nearest - step, nearest + step) if step else quartiles
    return centre, (upper - lower) / 1.349 or spread, step, values[is_atom]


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
    if energy[0] < 1e-12 * energy[-1]:
        tied = [names[j] for j in np.flatnonzero(np.abs(directions[:-1, 0]) > 1e-3)[:10]]
        inputs.warn(
            f"These are collinear: {', '.join(tied)}. The data has no density across them, so the "
            "estimate's thickness there is arbitrary. Drop one of them."
        )


def checked_sample(
    points: Array, sample_weight: Array | None, support: inputs.Support, names: Sequence[str]
) -> Sample:
    """Refuse data that has no density, warn where part of it has none, and summarise the rest."""
    bounds = inputs.check_support(support, points.shape[1])
    weights = _equal_weights(len(points))
    if sample_weight is not None:
        weights = sample_weight / sample_weight.max()
        if not weights.all():
            points, weights = points[weights > 0], weights[weights > 0]
        weights = _equal_weights(len(points)) if weights.min() == 1 else weights / weights.sum()
    low, high = inputs.finite_range(points, names)
    if len(points) == 1:
        raise ValueError(
            f"With 1 sample, {names[0]} is constant: it has no density. {inputs.TRANSPOSED}"
        )
    for j, (first, last) in enumerate(bounds):
        if low[j] < first or high[j] > last:
            outside = points[(points[:, j] < first) | (points[:, j] > last), j]
            raise ValueError(
                f"{len(outside)} of the values in {names[j]} lie outside the support "
                f"({first:g}, {last:g}), for example {float(outside[0])!r}."
            )
        if high[j] - low[j] <= 8 * np.spacing(abs(low[j])):
            raise ValueError(f"{names[j]} is constant at {low[j]:g}: it has no density.")

    some, their_weights = _thin(points, weights, SUMMARY_ROWS)
    *summaries, atoms = zip(
        *(
            _describe(x, their_weights, spread)
            for x, spread in zip(some.T, high - low, strict=True)
        ),
        strict=True,
    )
    centre, scale, step = np.array(summaries)
    if spikes := [f"{value:g} in {names[j]}" for j, found in enumerate(atoms) for value in found]:
        inputs.warn(
            f"There is a point mass at {', '.join(spikes[:5])}{' and more' * (len(spikes) > 5)}. "
            "A value that repeats so often has no density; it shows as a narrow peak."
        )
    if len(names) > 1:
        _warn_if_collinear((some - centre) / scale, names)
    return Sample(points, weights, _kish(weights), bounds, low, high, centre, scale, step, [*atoms])
