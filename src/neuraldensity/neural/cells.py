"""Cut the line into a few hundred cells and count the data. Nothing after this depends on n."""

from typing import NamedTuple

import numpy as np

from neuraldensity.compilation import compiled
from neuraldensity.estimators.sample import Sample, distinct_values
from neuraldensity.mlp import Array
from neuraldensity.tables import Axis, locate

PILOT_ROWS = 100_000  # the rows that place the edges; every row is then counted
MOST_CELLS = 600
BULK = 3.6  # standard deviations, were the data Gaussian
KNEE = BULK / 2


class Warp(NamedTuple):
    """The networks' input u: linear in x over the bulk of the data, and logarithmic beyond it."""

    centre: float
    scale: float

    def forward(self, x: Array) -> Array:
        z = (x - self.centre) / self.scale
        bulk = np.clip(z, -BULK, BULK)
        return bulk + KNEE * np.arcsinh((z - bulk) / KNEE)

    def inverse(self, u: Array) -> Array:
        bulk = np.clip(u, -BULK, BULK)
        return self.centre + self.scale * (bulk + KNEE * np.sinh((u - bulk) / KNEE))

    def log_slope(self, u: Array) -> Array:
        """ln du/dx."""
        past = np.maximum(np.abs(u) - BULK, 0) / KNEE
        return np.log(2 / self.scale) - np.logaddexp(past, -past)


class Cells(NamedTuple):
    """Counts between `edges` in u. A density f expects `exposure * f(middles)` in each cell."""

    edges: Array
    middles: Array
    exposure: Array
    counts: Array
    bounded: tuple[bool, bool]  # whether the support ends at the first edge, and at the last


@compiled
def _add_up(axis: Axis, x: Array, weights: Array, totals: Array) -> None:
    weighted = len(weights) > 0
    for n in range(len(x)):
        totals[locate(axis, x[n])] += weights[n] if weighted else 1.0


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False  # one array type, so one compilation
    return view


def _shares(sample: Sample, edges: Array) -> Array:
    totals = np.zeros(len(edges) - 1)
    weights = sample.weights if sample.weighted else np.empty(0)
    _add_up(Axis.over(edges), _read_only(sample.points.ravel()), _read_only(weights), totals)
    return totals / totals.sum()


def _rounding_breaks(x: Array, step: float) -> tuple[Array, Array]:
    """The repeated values, and how many rounding steps lie between each and the next."""
    values, _, counts = distinct_values(x)
    if (counts > 1).any():
        values, counts = values[counts > 1], counts[counts > 1]
    gaps = np.diff(values)
    steps = np.maximum(np.round(gaps / step), 1)
    # An uneven grid, such as logarithms of counts: nothing lies between well-filled neighbours.
    around = np.maximum(np.r_[0, gaps[:-1]], np.r_[gaps[1:], 0])
    steps[(np.minimum(counts[:-1], counts[1:]) >= 5) & (gaps < 2.5 * around)] = 1
    outside = np.ceil(2 + 1000 * (x[-1] - x[0]) / step)
    return (
        np.r_[values[0] - outside * step, values, values[-1] + outside * step],
        np.r_[-outside, 0, steps.cumsum(), steps.sum() + outside],
    )


def _first_edges(u: Array, below: Array, low: float, high: float, n: float) -> Array:
    """Half-way between equal width and equal count, fine at both ends, with an empty margin."""
    levels = np.linspace(0, 1, 17)
    quantiles = np.r_[low, np.interp(levels[1:-1], (below[1:] + below[:-1]) / 2, u), high]
    span, count = high - low, int(np.clip(14 * n**0.25, 40, 300))
    inner = np.interp(np.linspace(0, 2, count + 1), levels + (quantiles - low) / span, quantiles)
    few = min(5, len(u) - 1)
    spacing = np.array([u[few] - low, high - u[-1 - few]]) / few
    left, right = np.clip(spacing, span * 1e-7, np.diff(inner)[[0, -1]])
    margin = min(0.4 * span, 4 * KNEE)
    ends = np.r_[low - np.r_[0.3, 1.3] * left, high + np.r_[0.3, 1.3] * right]
    return np.r_[
        inner[1:-1], ends, min(low - margin, ends[1] - left), max(high + margin, ends[3] + right)
    ]


def _too_coarse(edges: Array, u: Array, below: Array, n: float) -> Array:
    """Whether each cell's data is plainly uneven, or the cell is far wider than a neighbour."""
    widths, starts = np.diff(edges), np.r_[0, np.searchsorted(u, edges[1:-1]), len(u)]
    share = np.diff(below[starts])
    # Kolmogorov's statistic against an even spread, at seven points of each cell.
    parts = np.arange(1, 8)[:, None] / 8
    seen = below[np.searchsorted(u, edges[:-1] + parts * widths)] - below[starts[:-1]]
    uneven = np.abs(seen - parts * share).max(axis=0) * n > 1.3 * np.sqrt(share * n) + 0.1
    neighbour = np.minimum(np.r_[np.inf, widths[:-1]], np.r_[widths[1:], np.inf])
    return uneven | (widths > 3.1 * neighbour) | (widths > widths.sum() / 20)


def count_cells(sample: Sample) -> tuple[Warp, Cells, Array]:
    """The warp, the cells, and a row (low, high, mass) for each point mass, which they omit."""
    pilot, atoms, step = sample.thinned(PILOT_ROWS), sample.atoms[0], sample.step[0]
    x, weights = pilot.points[:, 0], pilot.weights
    x, weights = (
        (x[order := x.argsort()], weights[order]) if pilot.weighted else (np.sort(x), weights)
    )
    x, weights = x[spread := ~np.isin(x, atoms)], weights[spread]
    below = np.r_[0, weights.cumsum()] / weights.sum()
    lower, upper = np.interp([0.05, 0.95], (below[1:] + below[:-1]) / 2, x)
    warp = Warp((lower + upper) / 2, max((upper - lower) / 3.29, step / 2) or sample.scale[0])

    ends = np.r_[sample.low, sample.high]
    u, (low, high) = warp.forward(x), warp.forward(np.where(np.isin(ends, atoms), x[[0, -1]], ends))
    grid = _rounding_breaks(np.r_[ends[0], x, ends[1]], step) if step else None

    def allowed(edges: Array) -> Array:
        edges = warp.inverse(edges)
        if grid:  # a cell holds whole rounding intervals, so that rounding makes no comb
            snapped = np.interp(np.floor(np.interp(edges, *grid)) + 0.5, *grid[::-1])
            edges = np.where((grid[0][0] < edges) & (edges < grid[0][-1]), snapped, edges)
        return np.unique(np.clip(edges, *sample.support[0]))

    first = _first_edges(u, below, low, high, sample.n_effective)
    edges = allowed(
        np.r_[first, warp.forward(ends[:, None] + step * np.r_[-1.2, -0.2, 0.2, 1.2]).ravel()]
        if step and not len(atoms)
        else first
    )
    while len(edges) < MOST_CELLS:
        warped = warp.forward(edges)
        middles = (warped[1:] + warped[:-1]) / 2
        coarse = _too_coarse(warped, u, below, pilot.n_effective) & (np.diff(warped) > 1e-9)
        edges, before = np.union1d(edges, allowed(middles[coarse])), len(edges)
        if len(edges) == before:
            break

    cuts = np.unique(np.r_[edges, atoms, np.nextafter(atoms, np.inf)])
    shares = _shares(sample, cuts)
    reach = np.clip(atoms[:, None] + sample.spike * [-0.5, 0.5], *sample.support[0])
    spikes = np.column_stack([reach, shares[at_atoms := np.searchsorted(cuts, atoms)]])
    shares[at_atoms] = 0
    shares = np.bincount(np.searchsorted(edges[1:-1], cuts[:-1], side="right"), shares)
    hidden = np.diff(np.clip(edges, reach[:, :1], reach[:, 1:])).sum(axis=0) / np.diff(edges)
    left, right = map(bool, edges[[0, -1]] == sample.support[0])
    edges, counts = warp.forward(edges), shares * sample.n_effective
    exposure = np.diff(edges) * np.maximum(1 - hidden, 1e-6) * counts.sum()
    return warp, Cells(edges, (edges[1:] + edges[:-1]) / 2, exposure, counts, (left, right)), spikes
