"""Choose a Parzen window's bandwidth by leave-one-out cross-validation."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from neuraldensity.data.sample import Sample, on_a_grid
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.windows import WINDOWS, Windows

MOST_ROWS_ON_A_LINE = 20_000
MOST_ROWS = 2_000
IGNORED_SHARE = 0.02  # of the least likely rows, which would otherwise set the bandwidth alone
LEAST_DEVIATION = 0.6  # in rounding steps: Gaussians on a grid then ripple by under 0.2%


def cross_validated_bandwidth(sample: Sample, window: str = "gaussian") -> Array:
    """One bandwidth for each column: a common multiple of the columns' robust scales.

    The multiple is found for the Gaussian window, on a subset if there are many rows, and carried
    to the full size by the rate n^(-1/(d+4)). Other windows get the same standard deviation.
    """
    d = len(sample.scale)
    some = sample.thinned(MOST_ROWS_ON_A_LINE if d == 1 else MOST_ROWS)
    step = np.where(list(map(on_a_grid, some.points.T, some.step)), some.step, 0)
    points, weights = _untied(some, step)
    standard = (points - some.centre) / some.scale
    support = (some.support - some.centre[:, None]) / some.scale[:, None]
    choose = _least_squares_choice if d == 1 else _likelihood_choice
    multiple = choose(standard, weights, support)
    multiple *= min(some.n_effective / sample.n_effective, 1) ** (1 / (d + 4))
    bandwidth = np.maximum(multiple * some.scale, LEAST_DEVIATION * step) / WINDOWS[window].std()
    if window == "box":  # boxes on a grid make a comb unless they span whole steps
        bandwidth[step > 0] = np.rint(bandwidth[step > 0] / step[step > 0]) * step[step > 0]
    return bandwidth


def _least_squares_choice(points: Array, weights: Array, support: Array) -> float:
    """Minimise an unbiased estimate of the ISE, which outliers and heavy tails do not mislead."""

    def error(h: float) -> float:
        # Two Gaussians convolve to one that is wider by root two, so the integral is a sum.
        wide, narrow = (
            Windows.around(points, weights, support, np.array([width]), "gaussian")
            for width in (h * np.sqrt(2), h)
        )
        return weights @ (np.exp(wide.logpdf(points)) - 2 * np.exp(narrow.leave_one_out()))

    # The criterion has local minima, so scan it, from above what the smoothest density needs.
    ratio = 1.4
    widths = 1.6 * np.square(weights).sum() ** 0.2 / ratio ** np.arange(18)
    errors = np.array([error(h) for h in widths])
    best = int(errors.argmin())
    if best in (0, len(widths) - 1):
        return float(widths[best])
    wider, middle, narrower = errors[best - 1 : best + 2]
    return float(widths[best] * ratio ** ((narrower - wider) / (wider - 2 * middle + narrower) / 2))


def _likelihood_choice(points: Array, weights: Array, support: Array) -> float:
    """Maximise the trimmed likelihood. Squared error sees only the closest pairs as d grows."""
    n, d = points.shape
    rows = np.arange(0, n, 1 + d // 20 if n > 500 else 1)[:MOST_ROWS]
    shares = weights[rows] / weights[rows].sum()

    def loss(log_h: float) -> float:
        windows = Windows.around(points, weights, support, np.full(d, np.exp(log_h)), "gaussian")
        logs = windows.leave_one_out(rows)
        order = np.argsort(logs)[len(rows) > 4 :]  # the least likely row never counts
        kept = np.diff(np.maximum(shares[order].cumsum() - IGNORED_SHARE, 0), prepend=0)
        return -np.sum(kept * logs[order].clip(-1e300)) / (kept.sum() or 1)

    return float(np.exp(minimize_scalar(loss, bounds=(-7, 2), options={"xatol": 0.02}).x))


def _untied(sample: Sample, step: Array) -> tuple[Array, Array]:
    """Undo rounding, drop point masses and merge copies: ties would drive the bandwidth to zero."""
    ordinary = ~np.all(list(map(np.isin, sample.points.T, sample.atoms)), axis=0)
    if ordinary.sum() < 5:
        ordinary[:] = True
    rounded = replace(sample, step=step, atoms=[np.empty(0)] * len(step))
    points = rounded.jittered(np.random.default_rng(0))[ordinary]
    points, copies = np.unique(points, axis=0, return_inverse=True)
    weights = np.bincount(copies.ravel(), sample.weights[ordinary])
    return points, weights / weights.sum()
