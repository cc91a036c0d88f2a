"""Sums of Parzen windows, exact to rounding, in linear memory.

`papers.parzen_window` has the formula. Here one variable takes sums made in advance: the fast Gauss
transform (Greengard and Strain 1991), or running moments. Several take a direct sum in blocks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.numerics.elementary import exp
from neuraldensity.numerics.threads import Workers

# Each window at bandwidth one, which is the Gaussian's deviation and the edge of the other two.
WINDOWS = {
    "gaussian": stats.norm(),
    "box": stats.uniform(-0.5),
    "epanechnikov": stats.beta(2, 2, -0.5),
}
GAUSSIAN, BOX, EPANECHNIKOV = range(3)
LOG_HEIGHTS = np.log([window.pdf(0) for window in WINDOWS.values()])

BLOCK = 128  # points that are summed together, and skipped together when out of reach
EDGE = 0.5 + 1e-9  # a box covers [-EDGE, 1 - EDGE), so that rounding error settles no ties
WORK_PER_CALL = 10**8  # Python sees Ctrl-C between calls
FARTHEST = 1e307  # of a query, in bandwidths: its mirror image is still a number
LEAST_WEIGHT = 1e-16  # of the other rows, when one is left out
NARROW_SUPPORT = 10  # in bandwidths: a window spills past the mirror images of a narrower one

# The direct sum, which is held as total * exp(top).
NEGLIGIBLE = 38  # a term this far below the top is under the rounding error
LOG_MIRRORS = 1.1  # the two mirror images can triple a term, in each column
COLUMNS_PER_PRODUCT = 512  # three to this power does not overflow
LARGEST_TOTAL = 1e100  # beyond it the top is raised
LOWEST_TOP = -1e308

# The series, for one variable. Its cells are half a bandwidth wide.
TERMS = 16  # its error is then under 1e-16 of a cell's weight
CELLS = 40  # are added for a query: those further away add under 1e-20
REACH = (CELLS - 1) / 4  # from a query to the first of them
VANISHED = 40.0  # at this offset a Gaussian is zero in floating point
SERIES_WORK = 200  # a query costs about as much as this many points of the direct sum
# Under these totals the series' rounding error shows, and the direct sum takes over.
LEAST_GAUSSIAN_TOTAL = 1e-8
LEAST_COMPACT_TOTAL = 1e-6

# Knots for the table of the cdf: how many to a bandwidth, and how far from a point they go.
GAUSSIAN_KNOTS = 2, 8
COMPACT_KNOTS = 16, 0.625
COARSE_FLOATS = 1e14  # in bandwidths: beyond this, floats cannot resolve a window
MOST_EDGES_MARKED = 5000  # with more windows each one's jump is too small to matter
BESIDE_AN_EDGE = 1e-7


@inlined
def _compact(window: int, u: float) -> float:
    """A compact window of height one. The box is half open, so that boxes side by side tile."""
    height = 1.0 if window == BOX else max(1 - 4 * u * u, 0.0)
    return height if (u >= -EDGE) & (u < 1 - EDGE) else 0.0


@inlined
def _terms(window: int, x: Array, block: Array, bounds: Array, logs: Array, gains: Array) -> None:
    """Make gains * exp(logs) each point's window at `x`, plus its mirror images in the bounds."""
    for j in range(len(x)):
        at, low, high = x[j], bounds[j, 0], bounds[j, 1]
        if window != GAUSSIAN:
            for i in range(BLOCK):
                p = block[j, i]
                mirrors = _compact(window, 2 * low - at - p) + _compact(window, 2 * high - at - p)
                gains[i] *= _compact(window, at - p) + mirrors
            continue
        for i in range(BLOCK):
            logs[i] -= 0.5 * (at - block[j, i]) ** 2
        if low > -np.inf or high < np.inf:
            for i in range(BLOCK):
                p = block[j, i]
                gains[i] *= 1 + exp(2 * (low - at) * (p - low)) + exp(2 * (at - high) * (high - p))
        if (j + 1) % COLUMNS_PER_PRODUCT == 0:
            for i in range(BLOCK):
                logs[i], gains[i] = logs[i] + np.log(gains[i]), 1.0


@compiled
def _add_blocks(
    window: int,
    blocks: Array,
    log_weights: Array,
    bounds: Array,
    queries: Array,
    homes: NDArray[np.int64],
    left_out: NDArray[np.int64],
    work: Array,
    tops: Array,
    totals: Array,
) -> None:
    """Make totals * exp(tops) the sum at each query. Its home block comes first, for scale."""
    logs, gains = work[0], work[1]
    negligible = NEGLIGIBLE + LOG_MIRRORS * len(bounds)
    for turn in range(-1, len(blocks)):
        for q in range(len(queries)):
            b = homes[q] if turn < 0 else turn
            gap = max(blocks[b, 0, 0] - queries[q, 0], queries[q, 0] - blocks[b, 0, BLOCK - 1], 0.0)
            far = -0.5 * gap * gap < tops[q] - negligible if window == GAUSSIAN else gap > EDGE
            if far or turn == homes[q]:
                continue
            for i in range(BLOCK):
                logs[i], gains[i] = log_weights[b, i], 1.0
            if left_out[q] // BLOCK == b:
                logs[left_out[q] % BLOCK] = -np.inf
            _terms(window, queries[q], blocks[b], bounds, logs, gains)
            for rescaled in (False, True):
                top, part = tops[q], 0.0
                for i in range(BLOCK):
                    part += gains[i] * exp(logs[i] - top)
                if part < LARGEST_TOTAL or rescaled:
                    break
                for i in range(BLOCK):
                    tops[q] = max(tops[q], logs[i])
                totals[q] *= exp(top - tops[q])
            totals[q] += part


@compiled
def _add_series(
    cells: Array, moments: Array, queries: Array, first: NDArray[np.int64], totals: Array
) -> None:
    """Add each query's cells, from `first` on."""
    for q in range(len(queries)):
        total, start = 0.0, np.uintp(first[q])
        for c in range(start, start + np.uintp(CELLS)):
            t = min(max(queries[q] - cells[c], -VANISHED), VANISHED)
            series = 0.0
            for k in range(TERMS):
                series = series * t + moments[TERMS - 1 - k, c]
            total += exp(-0.5 * t * t) * series
        totals[q] += total


def _expansion(x: Array, weights: Array) -> tuple[Array, Array]:
    """The fast Gauss transform, in Taylor form, for sorted points on a line.

    A point at offset u from its cell's centre adds exp(-t^2/2) exp(-u^2/2) exp(t u) at offset t,
    and the series of exp(t u) lets all the points of a cell be summed once and for all.
    """
    centres = np.rint(2 * x) / 2
    starts = np.flatnonzero(np.r_[True, centres[1:] > centres[:-1]])
    offsets = x - centres
    term = weights * np.exp(-0.5 * offsets**2)
    moments = np.zeros((TERMS, len(starts) + CELLS))
    for k in range(TERMS):
        moments[k, : len(starts)] = np.add.reduceat(term, starts)
        term *= offsets / (k + 1)
    return np.r_[centres[starts], np.full(CELLS, np.inf)], moments


def _running_moments(x: Array, weights: Array) -> tuple[Array, Array]:
    """Running sums of 1, u and u^2, for the offsets u of sorted points from whole numbers."""
    terms = weights * (x - np.floor(x + 0.5)) ** np.arange(3)[:, None]
    return x, np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))


def _compact_sums(window: str, x: Array, moments: Array, queries: Array) -> Array:
    """A compact window is a polynomial, over points that round to one of two whole numbers."""
    queries = queries.clip(x[0] - 1, x[-1] + 1)
    below = np.floor(queries)
    ends = np.searchsorted(x, [queries + EDGE - 1, queries + EDGE], side="right")
    if window == "box":
        return moments[0, ends[1]] - moments[0, ends[0]]
    split = np.searchsorted(x, below + 0.5).clip(*ends)
    mass, first, second = np.diff(moments[:, [ends[0], split, ends[1]]], axis=1)
    t = queries - [below, below + 1]
    return (mass - 4 * (t * t * mass - 2 * t * first + second)).sum(axis=0)


class Windows(NamedTuple):
    """A window on each of some weighted points, reflected at the ends of the support.

    Everything is held in units of the bandwidth, sorted along the first column.
    """

    window: str
    origin: Array
    bandwidth: Array
    bounds: Array
    weights: Array  # as given, in sorted order
    places: NDArray[np.int64]  # where each given row went
    blocks: Array  # (blocks, d, BLOCK)
    log_weights: Array  # (blocks, BLOCK), made up for what the mirrors lose, and summing to one
    log_scale: float
    series: tuple[Array, Array] | None  # for one variable: sums made in advance

    @classmethod
    def around(
        cls, points: Array, weights: Array, support: Array, bandwidth: Array, window: str
    ) -> "Windows":
        """`weights` sum to one; `support` is (d, 2) and `bandwidth` is (d,)."""
        n, d = points.shape
        order, places = np.argsort(points[:, 0]), np.empty(n, dtype=np.int64)
        places[order] = np.arange(n)
        padded = np.r_[order, np.full(-n % BLOCK, order[-1])]
        origin, weights = points[order[n // 2]].copy(), weights[order]
        units = points[padded]
        units -= origin
        units /= bandwidth
        bounds = (support - origin[:, None]) / bandwidth[:, None]
        logs = np.r_[np.log(weights), np.full(-n % BLOCK, -np.inf)]
        for j, (low, high) in enumerate(bounds):
            if high - low < NARROW_SUPPORT:
                lower, upper = _mirrored_levels(window, units[:, j], low, high)
                logs -= np.log(upper - lower)
        shares = np.exp(logs - logs.max())
        log_total = logs.max() + np.log(shares.sum())
        log_scale = log_total + np.sum(LOG_HEIGHTS[list(WINDOWS).index(window)] - np.log(bandwidth))
        summarise = _expansion if window == "gaussian" else _running_moments
        series = summarise(units[:, 0], shares / shares.sum()) if d == 1 else None
        blocks = units.reshape(-1, BLOCK, d).transpose(0, 2, 1).copy()
        logs = (logs - log_total).reshape(-1, BLOCK)
        return cls(
            window, origin, bandwidth, bounds, weights, places, blocks, logs, log_scale, series
        )

    def logpdf(self, points: Array) -> Array:
        """The logarithm of slide 7's estimate, at finite points inside the support."""
        with np.errstate(over="ignore"):
            queries = ((points - self.origin) / self.bandwidth).clip(-FARTHEST, FARTHEST)
        return self._log_sums(queries, np.full(len(points), -1))

    def leave_one_out(self, rows: NDArray[np.int64] | None = None) -> Array:
        """The logarithm of slide 10's step 3.2: the estimate at each row from all the others."""
        places = self.places if rows is None else self.places[rows]
        others = np.maximum(1 - self.weights[places], LEAST_WEIGHT)
        return self._log_sums(self._units(places), places) - np.log(others)

    def sample(self, n_samples: int, rng: np.random.Generator) -> tuple[NDArray[np.int64], Array]:
        """Rows picked by weight, and a draw from each one's window, reflected into the support."""
        places = rng.choice(len(self.weights), n_samples, p=self.weights)
        centres = self._units(places)
        low, high = self.bounds.T
        units = centres + WINDOWS[self.window].rvs(centres.shape, rng)
        i, j = np.nonzero((units < 2 * low - high) | (units > 2 * high - low))  # past the mirrors
        levels = rng.uniform(*_mirrored_levels(self.window, centres[i, j], low[j], high[j]))
        units[i, j] = centres[i, j] + WINDOWS[self.window].ppf(levels)
        units = np.where(units < low, 2 * low - units, np.minimum(units, 2 * high - units))
        rows = np.empty_like(self.places)
        rows[self.places] = np.arange(len(rows))
        return rows[places], self.origin + self.bandwidth * units

    def knots(self) -> Array:
        """For one variable: a grid under every window, and both sides of each edge of a few."""
        units = np.unique(self.blocks[abs(self.blocks) < COARSE_FLOATS])
        steps, reach = GAUSSIAN_KNOTS if self.window == "gaussian" else COMPACT_KNOTS
        occupied = np.unique(np.rint(steps * units))
        knots = np.unique(occupied[:, None] + np.arange(-steps * reach, steps * reach + 1)) / steps
        if self.window != "gaussian" and len(units) <= MOST_EDGES_MARKED:
            edges = np.add.outer(units, [-0.5, 0.5])
            knots = np.append(knots, [edges - BESIDE_AN_EDGE, edges + BESIDE_AN_EDGE])
        return self.origin + self.bandwidth * np.sort(knots)

    def _units(self, places: NDArray[np.int64]) -> Array:
        return self.blocks[places // BLOCK, :, places % BLOCK]

    def _log_sums(self, queries: Array, left_out: NDArray[np.int64]) -> Array:
        tops, totals = np.zeros(len(queries)), np.zeros(len(queries))
        if self.series and (self.window == "gaussian" or np.all(left_out < 0)):
            for part in _chunks(len(queries), SERIES_WORK):
                totals[part] = self._series_sums(queries[part, 0], left_out[part])
        # Where the series is too small to be trusted, and everywhere without one, sum directly.
        least = LEAST_GAUSSIAN_TOTAL if self.window == "gaussian" else LEAST_COMPACT_TOTAL
        direct = np.flatnonzero(totals < least)
        tops[direct], totals[direct] = LOWEST_TOP, 0
        model = (list(WINDOWS).index(self.window), self.blocks, self.log_weights, self.bounds)

        def add(part: slice) -> None:
            rows = direct[part]
            homes = np.searchsorted(self.blocks[1:, 0, 0], queries[rows, 0])
            sums = tops[rows], totals[rows]
            _add_blocks(*model, queries[rows], homes, left_out[rows], np.empty((2, BLOCK)), *sums)
            tops[rows], totals[rows] = sums

        if len(parts := _chunks(len(direct), self.blocks.size)) > 1:
            with Workers() as workers:
                list(workers.map(add, parts))
        elif parts:
            add(parts[0])
        with np.errstate(divide="ignore"):
            return np.log(totals) + tops + self.log_scale

    def _series_sums(self, x: Array, left_out: NDArray[np.int64]) -> Array:
        assert self.series
        cells, moments = self.series
        totals = np.zeros(len(x))
        own = np.exp(self.log_weights.ravel()[left_out]) if left_out[0] >= 0 else None
        for image in (x, *(2 * end - x for end in self.bounds[0] if np.isfinite(end))):
            if self.window != "gaussian":
                totals += _compact_sums(self.window, cells, moments, image)
                continue
            _add_series(cells, moments, image, np.searchsorted(cells, image - REACH), totals)
            if own is not None:
                totals -= own * np.exp(-0.5 * (image - x).clip(-VANISHED, VANISHED) ** 2)
        return totals


def _mirrored_levels(window: str, x: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The cdf of a window on `x` at the far ends of the support's two mirror images."""
    cdf = WINDOWS[window].cdf
    return cdf(2 * low - high - x), cdf(2 * high - low - x)


def _chunks(n_queries: int, work_each: int) -> list[slice]:
    size = max(1, WORK_PER_CALL // work_each)
    return [slice(start, start + size) for start in range(0, n_queries, size)]
