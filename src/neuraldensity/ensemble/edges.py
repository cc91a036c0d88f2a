"""Where the cells' edges go: close where the data is uneven, and never through a rounded value."""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.column import Column
from neuraldensity.data.warp import KNEE, Warp
from neuraldensity.numerics.arrays import Array, Mask
from neuraldensity.numerics.tables import too_abrupt

MOST_CELLS = 1200
FINEST = 2.0**-22  # a cell's width in u: with finer ones the weights cannot be solved for
# The first cells number this many times the fourth root of n, within these limits.
CELLS_PER_ROOT, FEWEST_FIRST, MOST_FIRST = 14, 40, 300
FIRST_QUANTILES = 17
END_VALUES = 5  # their spacing sets the width of the cells just beyond the data
END_CELLS = np.array([0.3, 1.3])  # those cells' edges, in such spacings
MARGIN, WIDEST_MARGIN = 0.4, 4 * KNEE  # of empty cells on each side: a share of the range, in u
PROBES = np.arange(1, 8)[:, None] / 8  # the places in a cell at which its evenness is tested
KOLMOGOROV, SLACK = 1.3, 0.1  # that test's critical value, at about 7%, and rows that it forgives
FEWEST_CELLS = 20
ABOVE_NEIGHBOURS = 2  # a value counts for no more than this, or cells would close in on a heap

NINETY_PERCENT = 3.29  # of a Gaussian lies within this many standard deviations, end to end
WARP_QUANTILES, TWENTIETH = 101, 5
MANY_DECADES = 1e5  # the data is this much wider than its densest fiftieth
DENSEST_WIDTHS = 100  # then u is linear over about this many times that width
FARTHEST = 28.0  # in u: about a million standard deviations
WILD_GAP, WILD_SHARE = 4 * KNEE, 0.02


class Ranked(NamedTuple):
    """Sorted distinct values, the interval that each stands for, and running totals below them."""

    values: Array
    lows: Array
    highs: Array
    weight_below: Array  # this and the next have one more entry, for the total
    worth_below: Array  # in independent rows

    @classmethod
    def of(cls, column: Column, support: Array) -> "Ranked":
        values, weights = column.tally.values, column.tally.weights
        highs = column.highs.copy()
        if support[1] - values[-1] <= column.step:  # the hour 23 may stand for all up to 24
            highs[-1] = support[1]
        # Rows beyond the pilot were counted at its values, and say nothing of the spaces between.
        worth = np.minimum(weights / column.dispersion.measured, column.tally.repeats)
        beside = np.maximum(np.r_[0, worth[:-1]], np.r_[worth[1:], 0])
        worth = np.minimum(worth, np.maximum(ABOVE_NEIGHBOURS * beside, 1))
        totals = np.r_[0, weights.cumsum()], np.r_[0, worth.cumsum()]
        return cls(values, column.lows, highs, *totals)

    @property
    def extremes(self) -> Array:
        return np.array([self.lows[0], self.highs[-1]])

    def quantiles(self, count: int) -> Array:
        """Evenly ranked values, from the least to the greatest."""
        below = self.weight_below
        levels = np.linspace(below[0], below[-1], count)
        return np.interp(levels, (below[1:] + below[:-1]) / 2, self.values)

    def between(self, first: int, last: int) -> "Ranked":
        values, totals = slice(first, last), slice(first, last + 1)
        return Ranked(*(each[values] for each in self[:3]), *(each[totals] for each in self[3:]))


def choose_warp(ranked: Ranked, step: float) -> Warp:
    """Its bulk is the middle nine tenths of the data, or the densest part of many decades."""
    quantiles = ranked.quantiles(WARP_QUANTILES)
    low, high = quantiles[TWENTIETH], quantiles[-1 - TWENTIETH]
    centre, scale = low / 2 + high / 2, (high - low) / NINETY_PERCENT
    # The densest fiftieth, or in a small sample a stretch that holds five values.
    apart = int(np.clip(END_VALUES * (WARP_QUANTILES - 1) // len(ranked.values), 2, 60))
    widths = quantiles[apart:] - quantiles[:-apart]
    narrowest = max(widths.min(), step)
    if scale > MANY_DECADES * narrowest:
        centre = quantiles[widths.argmin() + apart // 2]
        finest = max(1e-30 * scale, 1e-9 * abs(centre))  # keeps u in range, and its digits real
        scale = max(DENSEST_WIDTHS * narrowest, finest)
    return Warp(centre, max(scale, step / 2) or float(np.ptp(ranked.values)))


def within_reach(ranked: Ranked, warp: Warp) -> tuple[int, int]:
    """The values that cells cover: all but a few wild ones, such as 1e20 for "missing"."""
    count = len(ranked.values)
    if np.abs(warp.forward(ranked.values[[0, -1]])).max() < FARTHEST:
        return 0, count
    u, below = warp.forward(ranked.values), ranked.weight_below
    few = max(WILD_SHARE, min(1.5 / count, 0.2))  # one value is few in any sample of five or more
    cuts = np.flatnonzero(np.diff(u) > WILD_GAP) + 1
    left = cuts[(u[cuts - 1] < -FARTHEST) & (below[cuts] < few)]
    right = cuts[(u[cuts] > FARTHEST) & (below[cuts] > 1 - few)]
    first, last = left.max(initial=0), right.min(initial=count)
    return (first, last) if last - first > 1 else (0, count)  # one value has no shape


def cell_edges(ranked: Ranked, warp: Warp, support: Array, discount: float) -> Array:
    """In the data's units. Cells are halved until the data is evenly spread within each."""
    worth_below = ranked.worth_below / discount
    low, high = warp.forward(support)

    def allowed(u: Array) -> Array:
        x = _between_values(ranked, warp.inverse(np.round(u / FINEST) * FINEST))
        u = warp.forward(x)  # an edge next to a bound would leave a sliver
        x[u < low + FINEST], x[u > high - FINEST] = support
        return np.unique(x)

    edges = allowed(_first_edges(ranked, warp, worth_below[-1] - worth_below[0]))
    while room := MOST_CELLS - len(edges):
        u = warp.forward(edges)
        widths = np.diff(u)
        coarse = _uneven(warp.inverse(u[:-1] + PROBES * widths), edges, ranked.values, worth_below)
        coarse |= too_abrupt(widths) | (widths > widths.sum() / FEWEST_CELLS)
        coarse &= widths > 2 * FINEST
        added = np.setdiff1d(allowed((u[:-1] + widths / 2)[coarse]), edges, assume_unique=True)
        if not len(added):
            break
        edges = np.union1d(edges, added[:: -(-len(added) // room)])
    return edges


def _between_values(ranked: Ranked, x: Array) -> Array:
    """Move each edge that cuts a value's interval to its nearer end, so that no comb appears."""
    place = np.maximum(np.searchsorted(ranked.lows, x, side="right") - 1, 0)
    lows, highs = ranked.lows[place], ranked.highs[place]
    # Intervals that touch must give the very same edge.
    following = np.append(ranked.lows, np.inf)[place + 1]
    highs = np.where(following - highs < 1e-6 * (highs - lows), following, highs)
    return np.where((lows < x) & (x < highs), np.where(x - lows < highs - x, lows, highs), x)


def _first_edges(ranked: Ranked, warp: Warp, n: float) -> Array:
    """Halfway between equal width and equal count, fine at both ends, with an empty margin."""
    low, high = warp.forward(ranked.extremes)
    span = high - low + FINEST
    quantiles = np.r_[low, warp.forward(ranked.quantiles(FIRST_QUANTILES))[1:-1], high]
    progress = (np.linspace(0, 1, FIRST_QUANTILES) + (quantiles - low) / span) / 2
    count = int(np.clip(CELLS_PER_ROOT * n**0.25, FEWEST_FIRST, MOST_FIRST))
    inner = np.interp(np.linspace(0, 1, count + 1), progress, quantiles)

    few = min(END_VALUES, len(ranked.values) - 1)
    spacing = np.abs(warp.forward(ranked.values[[few, -1 - few]]) - [low, high]) / max(few, 1)
    left, right = np.minimum(spacing, np.diff(inner)[[0, -1]]) + 4 * FINEST
    margin = min(MARGIN * span, WIDEST_MARGIN)
    before = low - np.append(END_CELLS * left, max(margin, (END_CELLS[-1] + 1) * left))
    after = high + np.append(END_CELLS * right, max(margin, (END_CELLS[-1] + 1) * right))
    tied_ends = np.array([low, high])[ranked.extremes != ranked.values[[0, -1]]]
    return np.r_[before, inner[1:-1], tied_ends, after]


def _uneven(probes: Array, edges: Array, values: Array, worth_below: Array) -> Mask:
    """Kolmogorov's test of each cell's rows against an even spread."""
    at_edges = worth_below[np.r_[0, np.searchsorted(values, edges[1:-1]), len(values)]]
    rows = np.diff(at_edges)
    seen = worth_below[np.searchsorted(values, probes)] - at_edges[:-1]
    return np.abs(seen - PROBES * rows).max(axis=0) > KOLMOGOROV * np.sqrt(rows) + SLACK
