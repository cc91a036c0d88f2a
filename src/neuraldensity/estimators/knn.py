"""The kn-nearest-neighbour estimate."""

from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from scipy import special
from scipy.spatial import KDTree
from sklearn.utils.validation import check_is_fitted

from neuraldensity.data.inputs import Support
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.numerics.arrays import Array
from neuraldensity.papers.nearest_neighbours import log_ball_volume, neighbour_count
from neuraldensity.storage.archive import Stored


def knn_leave_one_out(sample: Sample, k: float, rows: Any = None) -> Array:
    """The logarithm of Eq. 1's target (kn / n) / V(B), at all of a sample's rows or at `rows`."""
    model = KNNDensity(k)
    model._fit(sample)
    return model._leave_one_out(rows)


class KNNDensity(DensityEstimator):
    """The share of the data in the smallest ball that holds kn points, over the ball's volume.

    It is no density: its integral is infinite, so it has no `sample`, `cdf` or `ppf`. Distances
    count each column in units of its robust scale. Rounded values are first spread over their
    rounding step, or balls would have no volume.

    Parameters
    ----------
    k : positive number
        kn = floor(k sqrt(n)), kept between 1 and n - 1. The result is `n_neighbors_`.
    support : (low, high), or one such pair for each column
        Only the part of a ball inside it counts as volume.

    Examples
    --------
    >>> KNNDensity(k=1).fit([0.0, 1.0, 3.0, 7.0]).pdf([0.5, 5.0])
    array([0.5  , 0.125])
    """

    stored_as = "nearest neighbours"

    def __init__(self, k: float = 2.0, support: Support = None) -> None:
        self.k = k
        self.support = support

    def leave_one_out(self, rows: Any = None) -> Array:
        """The log-estimate at each training row, or at those in `rows`, not counting itself.

        Rows of zero weight are not counted.
        """
        check_is_fitted(self)
        return self._leave_one_out(rows)

    def _is_density(self) -> bool:
        return False

    def _fit(self, sample: Sample) -> None:
        k: Any = self.k
        if not (isinstance(k, Real) and 0 < float(k) < np.inf):
            raise ValueError(f"k must be a positive number, not {k!r}.")
        n = len(sample.points)
        count = neighbour_count(self.k, sample.n_effective) * n / sample.n_effective
        self.n_neighbors_ = min(max(round(count), 1), n - 1)
        self.centre_, self.scale_, self.support_ = sample.centre, sample.scale, sample.support
        units = self._standard(sample.jittered(np.random.default_rng(0)))
        order = np.argsort(units[:, 0])
        self._points_, self._places_ = units[order], np.empty_like(order)
        self._places_[order] = np.arange(n)
        self._weights_ = sample.weights[order] if sample.weighted else None
        self.__dict__.pop("_search", None)

    def _store_estimate(self) -> Stored:
        return {
            "neighbours": self.n_neighbors_,
            "sorted_points": self._points_,
            "sorted_weights": self._weights_,
            "places": self._places_,
        }

    def _restore_estimate(self, stored: Stored) -> None:
        self.n_neighbors_, self._places_ = stored["neighbours"], stored["places"]
        self._points_, self._weights_ = stored["sorted_points"], stored["sorted_weights"]

    def _standard(self, points: Array) -> Array:
        with np.errstate(over="ignore"):
            return ((points - self.centre_) / self.scale_).clip(-1e150, 1e150)

    def _logpdf(self, points: Array) -> Array:
        units = self._standard(points)
        return self._log_estimate(units, *self._balls(units, self.n_neighbors_))

    def _leave_one_out(self, rows: Any) -> Array:
        places = self._places_ if rows is None else self._places_[rows]
        units = self._points_[places]
        radius, mass = self._balls(units, self.n_neighbors_ + 1)
        own = 1 / len(self._points_) if self._weights_ is None else self._weights_[places]
        return self._log_estimate(units, radius, mass - own)

    def _log_estimate(self, units: Array, radius: Array, mass: Array) -> Array:
        d = units.shape[1]
        radius = np.maximum(radius, 1e-12)
        log_volume = log_ball_volume(radius, d) + np.log(self.scale_).sum()
        for j in np.flatnonzero(np.isfinite(self.support_).any(axis=1)):
            # One coordinate of a uniform point in a ball is a beta variable. The product of the
            # columns' shares is exact where a ball crosses the bounds of only one.
            ends = (self.support_[j, :, None] - self.centre_[j]) / self.scale_[j]
            reach = np.minimum(np.abs(ends - units[:, j]) / radius, 1)
            log_volume += np.log(special.betainc(0.5, (d + 1) / 2, reach**2).mean(axis=0))
        return np.log(np.maximum(mass, 1e-16)) - log_volume

    @cached_property
    def _search(self) -> Any:
        """A tree, or on a line the weight below each point."""
        if self._points_.shape[1] > 1:
            return KDTree(self._points_, leafsize=32, balanced_tree=False)
        return None if self._weights_ is None else np.r_[0, self._weights_.cumsum()]

    def _balls(self, units: Array, count: int) -> tuple[Array, Array]:
        """The radius of the smallest ball that holds `count` points, and their weight."""
        n, d = self._points_.shape
        radius, mass = np.empty(len(units)), np.full(len(units), count / n)
        if d == 1:  # the nearest points are a run of the sorted ones
            x, line = units[:, 0], self._points_[:, 0]
            first = np.searchsorted(line[:-count] + line[count:], 2 * x)
            if self._weights_ is not None:
                mass = self._search[first + count] - self._search[first]
            return np.maximum(x - line[first], line[first + count - 1] - x), mass
        size = max(1, min(10**6 // count, 10**9 // (n * d)))  # bounds memory and time to Ctrl-C
        ranks = [count] if self._weights_ is None else np.arange(1, count + 1)
        for start in range(0, len(units), size):
            some = units[start : start + size]
            distances, nearest = self._search.query(some, ranks, workers=-1 if n > 2000 else 1)
            radius[start : start + size] = distances[:, -1]
            if self._weights_ is not None:
                mass[start : start + size] = self._weights_[nearest].sum(axis=1)
        return radius, mass
