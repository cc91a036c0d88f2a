"""Cut the line into a few hundred cells and count the data. Nothing after this depends on n."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuraldensity.data.sample import Sample, distinct_values
from neuraldensity.data.warp import KNEE, Warp
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, loop
from neuraldensity.numerics.tables import Axis, locate

PILOT_ROWS = 100_000  # the rows that place the edges; every row is then counted
MOST_CELLS = 1200
FINEST = 2.0**-20  # a cell's width in u, which the networks' single precision can still place
FARTHEST = 28.0  # in u: about a million standard deviations


class Cells(NamedTuple):
    """Counts between `edges` in u. A density f expects `exposure * f(middles)` in each cell."""

    edges: Array
    middles: Array
    exposure: Array
    counts: Array
    bounded: tuple[bool, bool]  # whether the support ends at the first edge, and at the last


@loop
def cell_width(cells: Cells, u: float) -> float:
    """The width of the cell that holds u, or of the nearest one."""
    i, last = 0, len(cells.middles)
    while last - i > 1:
        middle = (i + last) >> 1
        i, last = (middle, last) if u >= cells.edges[middle] else (i, middle)
    return cells.edges[i + 1] - cells.edges[i]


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
    axis, totals = Axis.over(edges), np.zeros((2, len(edges) - 1))
    weights = sample.weights if sample.weighted else np.empty(0)
    halves = (map(_read_only, np.array_split(each, 2)) for each in (sample.points.ravel(), weights))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(_add_up, axis), *halves, totals))
    return totals.sum(axis=0) / totals.sum()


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


def _first_edges(u: Array, below: Array, n: float) -> Array:
    """Half-way between equal width and equal count, fine at both ends, with an empty margin."""
    levels, low, high = np.linspace(0, 1, 17), u[0], u[-1]
    quantiles = np.r_[low, np.interp(levels[1:-1], (below[1:] + below[:-1]) / 2, u), high]
    span, count = high - low + FINEST, int(np.clip(14 * n**0.25, 40, 300))
    inner = np.interp(np.linspace(0, 2, count + 1), levels + (quantiles - low) / span, quantiles)
    few = min(5, len(u) - 1)
    spacing = np.array([u[few] - low, high - u[-1 - few]]) / few
    left, right = np.clip(spacing, 4 * FINEST, np.diff(inner)[[0, -1]] + 4 * FINEST)
    margin = min(0.4 * span, 4 * KNEE)
    ends = np.r_[low - np.r_[0.3, 1.3] * left, high + np.r_[0.3, 1.3] * right]
    return np.r_[
        inner[1:-1], ends, min(low - margin, ends[1] - left), max(high + margin, ends[3] + right)
    ]


def _too_coarse(edges: Array, u: Array, below: Array, n: float) -> NDArray[np.bool]:
    """Whether each cell's data is plainly uneven, or the cell is far wider than a neighbour."""
    widths, starts = np.diff(edges), np.r_[0, np.searchsorted(u, edges[1:-1]), len(u)]
    share = np.diff(below[starts])
    # Kolmogorov's statistic against an even spread, at seven points of each cell.
    parts = np.arange(1, 8)[:, None] / 8
    seen = below[np.searchsorted(u, edges[:-1] + parts * widths)] - below[starts[:-1]]
    uneven = np.abs(seen - parts * share).max(axis=0) * n > 1.3 * np.sqrt(share * n) + 0.1
    neighbour = np.minimum(np.r_[np.inf, widths[:-1]], np.r_[widths[1:], np.inf])
    return uneven | (widths > 3.1 * neighbour) | (widths > widths.sum() / 20)


def _pilot(sample: Sample) -> tuple[Array, Array]:
    """Sorted values that are no point mass, from least to greatest, and the weight below each."""
    pilot = sample.thinned(PILOT_ROWS)
    spread = ~pilot.in_spikes().any(axis=1)
    x, weights = pilot.points[spread, 0], pilot.weights[spread]
    x, weights = (
        (x[order := x.argsort()], weights[order]) if pilot.weighted else (np.sort(x), weights)
    )
    ends = replace(sample, points=np.array([sample.low, sample.high]))
    x[[0, -1]] = np.where(ends.in_spikes().any(axis=1), x[[0, -1]], ends.points[:, 0])
    return x, np.r_[0, weights.cumsum()] / weights.sum()


def _warp(x: Array, below: Array, step: float) -> Warp:
    quantiles = np.interp(np.linspace(0, 1, 21), (below[1:] + below[:-1]) / 2, x)
    centre, scale = quantiles[1] / 2 + quantiles[-2] / 2, (quantiles[-2] - quantiles[1]) / 3.29
    # Data that spans many orders of magnitude is seen logarithmically, from where it is densest.
    apart = int(np.clip(100 // len(x), 2, 12))
    widths = quantiles[apart:] - quantiles[:-apart]
    densest, narrowest = quantiles[widths.argmin() + apart // 2], max(widths.min(), step)
    if scale > 1e4 * narrowest:
        centre, scale = densest, max(30 * narrowest, 1e-30 * scale, 1e-9 * abs(densest))
    return Warp(centre, max(scale, step / 2) or x[-1] - x[0])


def _within_reach(u: Array, below: Array) -> tuple[int, int]:
    """The rows that cells cover: all but a few wild values, such as 1e20 for "missing"."""
    cuts, few = np.flatnonzero(np.diff(u) > 4 * KNEE) + 1, max(0.02, min(1.5 / len(u), 0.2))
    left = cuts[(u[cuts - 1] < -FARTHEST) & (below[cuts] < few)]
    right = cuts[(u[cuts] > FARTHEST) & (below[cuts] > 1 - few)]
    return left.max(initial=0), right.min(initial=len(u))


def _edges(sample: Sample, warp: Warp, x: Array, below: Array) -> Array:
    """In the data's units. Cells are halved until the data is evenly spread within each."""
    u, step, n = warp.forward(x), sample.step[0], sample.n_effective
    grid = _rounding_breaks(x, step) if step else None
    low, high = warp.forward(sample.support[0])

    def allowed(edges: Array) -> Array:
        edges = np.round(edges / FINEST) * FINEST
        edges += 2 * FINEST * ((edges > high - FINEST) * 1.0 - (edges < low + FINEST))  # no slivers
        edges = warp.inverse(edges)
        if grid:  # a cell holds whole rounding intervals, so that rounding makes no comb
            snapped = np.interp(np.floor(np.interp(edges, *grid)) + 0.5, *grid[::-1])
            edges = np.where((grid[0][0] < edges) & (edges < grid[0][-1]), snapped, edges)
        return np.unique(np.clip(edges, *sample.support[0]))

    first = _first_edges(u, below, n)
    if step and not len(sample.atoms[0]):
        first = np.append(
            first, warp.forward(x[[0, -1], None] + step * np.r_[-1.2, -0.2, 0.2, 1.2])
        )
    edges = allowed(first)
    while room := MOST_CELLS - len(edges):
        warped = warp.forward(edges)
        coarse = _too_coarse(warped, u, below, min(n, PILOT_ROWS)) & (np.diff(warped) > 2 * FINEST)
        added = np.setdiff1d(allowed((warped[1:] + warped[:-1])[coarse] / 2), edges)
        if not len(added):
            break
        edges = np.union1d(edges, added[:: -(-len(added) // room)])
    return edges


def count_cells(sample: Sample) -> tuple[Warp, Cells, Array]:
    """The warp, the cells, and a row (low, high, mass) for each point mass or wild group."""
    x, below = _pilot(sample)
    first, last = _within_reach(_warp(x, below, sample.step[0]).forward(x), below)
    below = (below[first : last + 1] - below[first]) / (below[last] - below[first])
    warp = _warp(x[first:last], below, sample.step[0])
    edges = _edges(sample, warp, x[first:last], below)

    boxes = [*sample.spike_ends]
    for group in x[:first], x[last:]:
        if len(group):
            boxes.append(group[[0, -1]] + np.abs(group[[0, -1]] - warp.centre) * [-0.05, 0.05])
    low, high = np.reshape(boxes, (-1, 2)).clip(*sample.support[0]).T
    cuts = np.unique(np.r_[edges, low, np.nextafter(high, np.inf)])
    shares, boxed = (
        _shares(sample, cuts),
        (low[:, None] <= cuts[:-1]) & (cuts[:-1] <= high[:, None]),
    )
    spikes = np.column_stack([low, high, (boxed / np.maximum(boxed.sum(axis=0), 1)) @ shares])
    shares[boxed.any(axis=0)] = 0
    homes = np.searchsorted(edges[1:-1], cuts[:-1], side="right")
    counts = np.bincount(homes, shares).astype(float) * sample.n_effective

    hidden = np.diff(np.clip(edges, spikes[:, :1], spikes[:, 1:2])).sum(axis=0) / np.diff(edges)
    left, right = map(bool, edges[[0, -1]] == sample.support[0])
    edges = warp.forward(edges)
    exposure = np.diff(edges) * np.maximum(1 - hidden, 1e-6) * counts.sum()
    return warp, Cells(edges, (edges[1:] + edges[:-1]) / 2, exposure, counts, (left, right)), spikes
