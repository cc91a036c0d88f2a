"""The Parzen window estimate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from neuraldensity.data.inputs import Support
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.bandwidth import cross_validated_bandwidth
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.windows import WINDOWS, Windows
from neuraldensity.storage.archive import Stored

Bandwidth = float | Sequence[float] | Array | str | None


def parzen_windows(
    sample: Sample, bandwidth: Bandwidth = "cv", window: str = "gaussian"
) -> Windows:
    """Check the two settings, cross-validate if asked to, and put a window on every point."""
    if not isinstance(window, str) or window not in WINDOWS:
        raise ValueError(f"window must be one of {', '.join(map(repr, WINDOWS))}, not {window!r}.")
    d = len(sample.scale)
    if bandwidth is None or isinstance(bandwidth, str) and bandwidth == "cv":
        widths = cross_validated_bandwidth(sample, window)
    else:
        widths = np.asarray(bandwidth)
        fits = widths.dtype.kind in "iuf" and widths.shape in ((), (d,))
        if not (fits and np.all((widths > 0) & (widths < np.inf))):
            raise ValueError(
                f'bandwidth must be "cv", a positive number, or one for each of the {d} columns, '
                f"not {bandwidth!r}."
            )
        widths = np.full(d, widths, dtype=np.float64)
    return Windows.around(sample.points, sample.weights, sample.support, widths, window)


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

    def leave_one_out(self, rows: Any = None) -> Array:
        """The log-density at each training row, or at those in `rows`, from all the other rows.

        Rows of zero weight are not counted.
        """
        check_is_fitted(self)
        return self._windows_.leave_one_out(rows)

    def _fit(self, sample: Sample) -> None:
        self._keep(sample.points.copy(), parzen_windows(sample, self.bandwidth, self.window))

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
        }

    def _restore_estimate(self, stored: Stored) -> None:
        points, weights, bandwidth = stored["points"], stored["weights"], stored["bandwidth"]
        windows = Windows.around(points, weights, self.support_, bandwidth, stored["window"])
        self._keep(points, windows)

    def _logpdf(self, points: Array) -> Array:
        return self._windows_.logpdf(points)

    def _knots(self) -> Array:
        return self._windows_.knots()

    def _sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        return self._windows_.sample(n_samples, rng).clip(*self.support_.T)
