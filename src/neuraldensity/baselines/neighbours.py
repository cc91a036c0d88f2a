"""The kn-nearest-neighbour estimate, for weighted points inside a support."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
from scipy.spatial import KDTree

from neuraldensity.data.sample import Sample
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.papers.nearest_neighbours import log_ball_volume, neighbour_count

FARTHEST = 1e150  # in units of the scale: its square is still a number
LEAST_RADIUS = 1e-12  # this and the next keep the logarithm finite
LEAST_MASS = 1e-16
LEAF_SIZE = 32  # balls hold many points, which suits leaves larger than SciPy's
MOST_NEIGHBOURS_PER_CALL = 10**6  # bounds the memory
MOST_WORK_PER_CALL = 10**9  # Python sees Ctrl-C between calls
ROWS_WORTH_THREADS = 2000


def rows_in_a_ball(sample: Sample, k: float) -> int:
    """As many rows as are worth kn independent ones."""
    n = len(sample.points)
    count = neighbour_count(k, sample.n_effective) * n / sample.n_effective
    return min(max(round(count), 1), n - 1)


@dataclass(frozen=True)
class Neighbours:
    """Balls that hold `count` points. Distances count each column in units of its `scale`."""

    count: int
    points: Array  # in those units, sorted along the first column
    weights: Array | None  # in the same order; None if all are equal
    places: Indices  # where each given row went
    centre: Array
    scale: Array
    support: Array

    @classmethod
    def among(cls, sample: Sample, k: float) -> "Neighbours":
        n = len(sample.points)
        units = _standard(sample.points, sample.centre, sample.scale)
        order = np.argsort(units[:, 0])
        places = np.empty_like(order)
        places[order] = np.arange(n)
        return cls(
            count=rows_in_a_ball(sample, k),
            points=units[order],
            weights=sample.weights[order] if sample.weighted else None,
            places=places,
            centre=sample.centre,
            scale=sample.scale,
            support=sample.support,
        )

    def logpdf(self, points: Array) -> Array:
        """The logarithm of the weight in the ball around each point, over the ball's volume."""
        units = _standard(points, self.centre, self.scale)
        return self._log_estimate(units, *self._balls(units, self.count))

    def leave_one_out(self, rows: Any = None) -> Array:
        """The same at each given row, or at those in `rows`, not counting the row itself."""
        places = self.places if rows is None else self.places[rows]
        units = self.points[places]
        radius, mass = self._balls(units, self.count + 1)
        own = 1 / len(self.points) if self.weights is None else self.weights[places]
        return self._log_estimate(units, radius, mass - own)

    def _log_estimate(self, units: Array, radius: Array, mass: Array) -> Array:
        d = units.shape[1]
        radius = np.maximum(radius, LEAST_RADIUS)
        log_volume = log_ball_volume(radius, d) + np.log(self.scale).sum()
        for j in np.flatnonzero(np.isfinite(self.support).any(axis=1)):
            # One coordinate of a uniform point in a ball is a beta variable. The product of the
            # columns' shares is exact where a ball crosses the bounds of only one.
            ends = (self.support[j, :, None] - self.centre[j]) / self.scale[j]
            reach = np.minimum(np.abs(ends - units[:, j]) / radius, 1)
            share_of_each_half = special.betainc(1 / 2, (d + 1) / 2, reach**2)
            log_volume += np.log(share_of_each_half.mean(axis=0))
        return np.log(np.maximum(mass, LEAST_MASS)) - log_volume

    def _balls(self, units: Array, count: int) -> tuple[Array, Array]:
        """The radius of the smallest ball that holds `count` points, and their weight."""
        n, d = self.points.shape
        if d == 1:
            return self._intervals(units[:, 0], count)
        radius, mass = np.empty(len(units)), np.full(len(units), count / n)
        size = max(1, min(MOST_NEIGHBOURS_PER_CALL // count, MOST_WORK_PER_CALL // (n * d)))
        ranks = [count] if self.weights is None else np.arange(1, count + 1)
        workers = -1 if n > ROWS_WORTH_THREADS else 1
        for start in range(0, len(units), size):
            part = slice(start, start + size)
            distances, nearest = self._tree.query(units[part], ranks, workers=workers)
            radius[part] = distances[:, -1]
            if self.weights is not None:
                mass[part] = self.weights[nearest].sum(axis=1)
        return radius, mass

    def _intervals(self, x: Array, count: int) -> tuple[Array, Array]:
        """On a line the nearest points are a run of the sorted ones."""
        line = self.points[:, 0]
        first = np.searchsorted(line[:-count] + line[count:], 2 * x)
        radius = np.maximum(x - line[first], line[first + count - 1] - x)
        if self.weights is None:
            return radius, np.full(len(x), count / len(line))
        return radius, self._weight_below[first + count] - self._weight_below[first]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=LEAF_SIZE, balanced_tree=False)

    @cached_property
    def _weight_below(self) -> Array:
        assert self.weights is not None
        return np.append(0, self.weights.cumsum())


def _standard(points: Array, centre: Array, scale: Array) -> Array:
    with np.errstate(over="ignore"):
        return ((points - centre) / scale).clip(-FARTHEST, FARTHEST)
