"""Cut the line into a few hundred cells and count the data. Nothing after this depends on n.

A cell's count and its exposure are both divided by the dispersion there, so the chains hear each
stretch of rows only as loudly as it deserves.
"""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.column import Column
from neuraldensity.data.sample import Sample
from neuraldensity.data.warp import Warp
from neuraldensity.ensemble.edges import Ranked, cell_edges
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import loop
from neuraldensity.numerics.counting import histogram

MOST_FOLDED = 0.125  # a value at a bound that holds more than this is a shape, not a rounding


class Cells(NamedTuple):
    """Counts between `edges` in u. A density f expects `exposure * f(middles)` in each cell."""

    edges: Array
    middles: Array
    exposure: Array
    counts: Array
    bounded: tuple[bool, bool]  # whether the support ends at the first edge, and at the last
    extremes: tuple[float, float]  # of the data


@loop
def cell_width(cells: Cells, u: float) -> float:
    """The width of the cell that holds u, or of the nearest one."""
    first, last = 0, len(cells.middles)
    while last - first > 1:
        middle = (first + last) >> 1
        first, last = (middle, last) if u >= cells.edges[middle] else (first, middle)
    return cells.edges[first + 1] - cells.edges[first]


def count_cells(sample: Sample, ranked: Ranked, warp: Warp, discount: float) -> Cells:
    """Cells over the `ranked` values, whose worth is divided by `discount`."""
    (column,), (support,) = sample.columns, sample.support
    x_edges = cell_edges(ranked, warp, support, discount)
    weights = sample.weights if sample.weighted else None
    shares = _shares(sample, x_edges, weights)
    edges = warp.forward(x_edges)
    middles = (edges[1:] + edges[:-1]) / 2
    bounded = bool(x_edges[0] == support[0]), bool(x_edges[-1] == support[1])
    widths = np.diff(edges) * _filled_parts(column, x_edges, shares, bounded)
    rows = np.interp(warp.inverse(middles), column.tally.values, 1 / column.dispersion.measured)
    rows /= discount
    low, high = warp.forward(ranked.extremes)
    return Cells(edges, middles, rows * widths * shares.sum(), rows * shares, bounded, (low, high))


def _shares(sample: Sample, edges: Array, weights: Array | None) -> Array:
    """Of all the weight. Wild values lie beyond the edges, and are left out."""
    first, last = edges[0], np.nextafter(edges[-1], np.inf)
    totals = histogram(sample.points[:, 0], np.r_[first, first, edges[1:-1], last, last], weights)
    return totals[1:-1] / totals.sum()


def _filled_parts(column: Column, edges: Array, shares: Array, bounded: tuple[bool, bool]) -> Array:
    """The length from which each cell's rows come, over its width.

    Next to a bound it depends on whether values were rounded or cut short, as whole hours are.
    Within that doubt of half a step, the cell is taken to be as dense as its neighbour.
    """
    widths = np.diff(edges)
    parts = np.ones(len(widths))
    for end, inner, is_bounded in (0, 1, bounded[0]), (-1, -2, bounded[1]):
        if is_bounded and column.step and len(widths) > 2 and 0 < shares[end] < MOST_FOLDED:
            as_dense = shares[end] / max(shares[inner], shares[end] / 4) * widths[inner]
            doubt = min(column.step / 2, widths[end])
            parts[end] = np.clip(as_dense, widths[end] - doubt, widths[end] + doubt) / widths[end]
    return parts
