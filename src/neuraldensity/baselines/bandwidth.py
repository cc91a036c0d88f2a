"""Choose a Parzen window's bandwidth by leave-one-out cross-validation."""

import numpy as np
from scipy.optimize import minimize_scalar

from neuraldensity.baselines.stand_in import untied, without_copies
from neuraldensity.data.sample import Sample, kish
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.windows import WINDOWS, Windows

MOST_ROWS_ON_A_LINE = 20_000
MOST_ROWS = 2_000
FEWEST_ROWS = 5  # with fewer, none can be spared

# Windows on tied values make a comb unless they are wide beside the stretch that a tie stands for.
LEAST_DEVIATION = 0.6  # of that stretch: Gaussians on a grid then ripple by under 0.2%
COVERED_SHARE = 0.9  # of the weight: a few coarse values in a tail do not set the bandwidth

# Least squares scans widths, in units of the scale, from above what the smoothest density needs.
WIDEST = 1.6  # times n^(-1/5); a Gaussian needs 1.06
RATIO = 1.4
SCANNED = 18

# The likelihood is searched over ln(width), in units of the scale.
LOG_WIDTHS = (-7, 2)
LOG_TOLERANCE = 0.02
IGNORED_SHARE = 0.02  # of the least likely rows, which would otherwise set the bandwidth alone
COLUMNS_PER_STRIDE = 20  # each row tells more as columns are added, so fewer rows are scored
ALWAYS_SCORED = 500
LOWEST_LOG = -1e300  # in place of minus infinity, whose product with zero is no number


def cross_validated_bandwidth(sample: Sample, window: str = "gaussian") -> Array:
    """One bandwidth for each column: a common multiple of the columns' robust scales.

    The multiple is found for the Gaussian window, on a subset with its ties undone, and carried to
    the whole sample by the rate n^(-1/(d+4)). Other windows get the same standard deviation.
    """
    d = len(sample.scale)
    sample = without_copies(sample)
    some = sample.thinned(MOST_ROWS_ON_A_LINE if d == 1 else MOST_ROWS)
    points, weights = _searched_rows(some)
    standard = (points - some.centre) / some.scale
    support = (some.support - some.centre[:, None]) / some.scale[:, None]
    # The noise that heaps add to that of the rows, as the inverse of a number of rows.
    excess = max(1 / sample.n_effective - 1 / kish(sample.weights), 0)
    if d == 1:
        multiple = _least_squares_choice(standard, weights, support, excess)
    else:
        multiple = _likelihood_choice(standard, weights, support)
    searched_size = 1 / (1 / kish(some.weights) + excess)
    multiple *= (searched_size / sample.n_effective) ** (1 / (d + 4))

    deviation = np.maximum(multiple * some.scale, LEAST_DEVIATION * _tie_widths(some))
    bandwidth = deviation / WINDOWS[window].std()
    if window == "box":  # boxes on a grid make a comb unless they span whole steps
        rounded, step = some.step > 0, some.step[some.step > 0]
        bandwidth[rounded] = np.ceil(bandwidth[rounded] / step - 1 / 2).clip(1) * step
    return bandwidth


def _searched_rows(sample: Sample) -> tuple[Array, Array]:
    """The untied rows, less those at a point mass in every column: they want a width of zero."""
    columns = zip(sample.columns, sample.points.T)
    ordinary = np.any([column.masses.at(x) < 0 for column, x in columns], axis=0)
    if ordinary.sum() < FEWEST_ROWS:
        ordinary[:] = True
    points, weights = untied(sample).points[ordinary], sample.weights[ordinary]
    order = np.argsort(points[:, 0])  # sorted queries are faster, and evenly strided ones spread
    return points[order], weights[order] / weights.sum()


def _tie_widths(sample: Sample) -> Array:
    """For each column, a stretch as wide as those that most of its values stand for."""
    ranges = [column.jitter_ranges(x) for column, x in zip(sample.columns, sample.points.T)]
    widths = np.transpose([highs - lows for lows, highs in ranges])
    return np.quantile(widths, COVERED_SHARE, axis=0, weights=sample.weights, method="inverted_cdf")


def _least_squares_choice(points: Array, weights: Array, support: Array, excess: float) -> float:
    """Minimise an unbiased estimate of the ISE, which outliers and heavy tails do not mislead."""

    def error(h: float) -> float:
        # Two Gaussians convolve to one that is wider by root two, so the integral is a sum.
        narrow = Windows.around(points, weights, support, np.array([h]), "gaussian")
        wide = Windows.around(points, weights, support, np.array([h * np.sqrt(2)]), "gaussian")
        # A row that is left out still has its heap around it, which must not count either.
        unseen = weights @ np.exp(narrow.leave_one_out()) - excess / (h * np.sqrt(2 * np.pi))
        return float(weights @ np.exp(wide.logpdf(points)) - 2 * unseen)

    # The criterion has local minima, so scan it, and then put a parabola through the best three.
    widths = WIDEST * (1 / kish(weights) + excess) ** (1 / 5) / RATIO ** np.arange(SCANNED)
    errors = np.array([error(h) for h in widths])
    best = int(errors.argmin())
    if best in (0, SCANNED - 1):
        return float(widths[best])
    wider, middle, narrower = errors[best - 1 : best + 2]
    vertex = (narrower - wider) / (wider - 2 * middle + narrower) / 2
    return float(widths[best] * RATIO**vertex)


def _likelihood_choice(points: Array, weights: Array, support: Array) -> float:
    """Maximise the trimmed likelihood. Squared error sees only the closest pairs as d grows."""
    n, d = points.shape
    rows = np.arange(0, n, 1 + d // COLUMNS_PER_STRIDE if n > ALWAYS_SCORED else 1)
    shares = weights[rows] / weights[rows].sum()
    spared = int(len(rows) >= FEWEST_ROWS)  # the least likely row never counts

    def loss(log_h: float) -> float:
        windows = Windows.around(points, weights, support, np.full(d, np.exp(log_h)), "gaussian")
        logs = windows.leave_one_out(rows)
        order = np.argsort(logs)[spared:]
        kept = np.diff(np.maximum(shares[order].cumsum() - IGNORED_SHARE, 0), prepend=0)
        return -np.sum(kept * logs[order].clip(LOWEST_LOG)) / (kept.sum() or 1)

    best = minimize_scalar(loss, bounds=LOG_WIDTHS, options={"xatol": LOG_TOLERANCE})
    return float(np.exp(best.x))
