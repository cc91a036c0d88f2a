"""The Parzen window estimate."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from neuraldensity.baselines.bandwidth import cross_validated_bandwidth
from neuraldensity.baselines.stand_in import evened_at_bounds
from neuraldensity.data.inputs import Support, as_numbers
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.estimators.parameters import NONE, POSITIVE, check_parameters, each, one_of
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.windows import WINDOWS, Windows
from neuraldensity.storage.archive import Stored

Bandwidth = float | Sequence[float] | Array | str | None

ALLOWED = {
    "bandwidth": one_of("cv") | POSITIVE | each(POSITIVE) | NONE,
    "window": one_of(*WINDOWS),
}


class ParzenWindow(DensityEstimator):
    """The mean of one window on each point (Trentin 2006, slide 7): a kernel density estimate.

    It keeps all its data and has one width everywhere, so it suits neither heavy tails nor
    densities with both sharp and broad features.

    Parameters
    ----------
    bandwidth : "cv", a number, or one number for each column
        In the data's units: the Gaussian's standard deviation, or the full edge of the other
        windows, as in the slides. "cv" cross-validates it. The result is `bandwidth_`.
    window : "gaussian", "box" or "epanechnikov"
        For several variables, the product of one such window for each.
    support : (low, high), or one such pair for each column
        Windows are reflected at its ends, so the estimate does not dip there.

    Examples
    --------
    >>> ParzenWindow(bandwidth=1, window="box").fit([0.0, 0.4, 2.0, 3.1]).pdf([0.2, 1.2])
    array([0.5, 0. ])
    """

    stored_as = "parzen window"

    def __init__(
        self, bandwidth: Bandwidth = "cv", window: str = "gaussian", support: Support = None
    ) -> None:
        self.bandwidth = bandwidth
        self.window = window
        self.support = support

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        super().fit(X, y, sample_weight)
        self._given_values_ = None
        if len(self._set_aside().values):  # those rows have no window, but `leave_one_out` has them
            x = as_numbers(X).flatten()
            self._given_values_ = x if sample_weight is None else x[as_numbers(sample_weight) > 0]
        return self

    def leave_one_out(self, rows: Any = None) -> Array:
        """The log-density at each training row, or at those in `rows`, from all the other rows.

        Rows of zero weight are not counted. A point mass keeps its share without any one row.
        """
        check_is_fitted(self)
        if self._given_values_ is None:
            return self._windows_.leave_one_out(rows)
        masses, rows = self._set_aside(), slice(None) if rows is None else rows
        has_window = masses.at(self._given_values_) < 0
        x, own_window = self._given_values_[rows], (has_window.cumsum() - 1)[rows]
        logs = self._windows_.logpdf(x[:, None])
        logs[has_window[rows]] = self._windows_.leave_one_out(own_window[has_window[rows]])
        return masses.logpdf(logs, x)

    def _fit(self, sample: Sample) -> None:
        check_parameters(self, ALLOWED)
        if self.bandwidth is None or isinstance(self.bandwidth, str):
            sample = evened_at_bounds(sample)
            widths = cross_validated_bandwidth(sample, self.window)
        else:
            widths = self._given_widths()
        windows = Windows.around(sample.points, sample.weights, sample.support, widths, self.window)
        self._keep(sample.points.copy(), windows)

    def _given_widths(self) -> Array:
        d = self.n_features_in_
        if np.asarray(self.bandwidth).shape not in ((), (d,)):
            raise ValueError(
                f"bandwidth must be one number, or one for each of the {d} columns, "
                f"not {self.bandwidth!r}."
            )
        return np.full(d, self.bandwidth, dtype=np.float64)

    def _keep(self, points: Array, windows: Windows) -> None:
        self._points_, self._windows_ = points, windows
        widths = windows.bandwidth
        self.bandwidth_ = float(widths[0]) if len(widths) == 1 else widths.copy()

    def _store_estimate(self) -> Stored:
        windows = self._windows_
        return {
            "window": windows.window,
            "bandwidth": windows.bandwidth,
            "points": self._points_,
            "weights": windows.weights[windows.places],
            "given_values": self._given_values_,
        }

    def _restore_estimate(self, stored: Stored) -> None:
        points, weights, bandwidth = stored["points"], stored["weights"], stored["bandwidth"]
        windows = Windows.around(points, weights, self.support_, bandwidth, stored["window"])
        self._keep(points, windows)
        self._given_values_ = stored["given_values"]

    def _logpdf(self, points: Array) -> Array:
        return self._windows_.logpdf(points)

    def _knots(self) -> Array:
        return self._windows_.knots()

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        rows, draws = self._windows_.sample(n_samples, rng)
        for x, centres, masses in zip(draws.T, self._points_[rows].T, self._masses_):
            np.copyto(x, centres, where=masses.at(centres) >= 0)  # a point mass is not blurred
        return draws.clip(*self.support_.T)
