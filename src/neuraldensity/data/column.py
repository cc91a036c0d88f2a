"""The one description of a column: its point masses, its rounding, and what its rows tell."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from neuraldensity.data.dispersion import FEWEST_NEIGHBOURS, Dispersion, dispersion
from neuraldensity.data.masses import PointMasses, find_masses
from neuraldensity.data.rounding import Grid, find_grid, reaches, usual_gap
from neuraldensity.data.serial import serial_time
from neuraldensity.data.tally import Tally, tally
from neuraldensity.numerics.arrays import Array, Indices

GAUSSIAN_QUARTILES = 1.349  # standard deviations apart
BOX = 1e-3  # the width of a point mass in `logpdf`, in scales, unless the rounding is coarser
SMALLEST_BOX = 1e-12  # relative to its value, so that floating point can tell its ends apart
HEAP_BLUR = 4  # a heap is spread over this many times the width that its surplus would fill
SAME_COPIES = 1.5  # a column's dispersion may exceed the whole rows' by this much by chance


@dataclass(frozen=True)
class Column:
    """All but `masses`, `grid` and `serial_time` describe the rows that are no point mass."""

    masses: PointMasses
    grid: Grid
    serial_time: float
    tally: Tally  # its weights sum to one
    dispersion: Dispersion
    centre: float  # the median
    scale: float  # positive; the standard deviation of a Gaussian with the same quartiles
    step: float  # of the rounding, where that makes values repeat; otherwise zero

    @property
    def worth(self) -> float:
        """How many independent rows the values are worth, were their order random."""
        return float(1 / (self.tally.weights @ self.dispersion.measured))

    @property
    def serial_factor(self) -> float:
        """By how much the order of the rows lowers that. Rows that repeat are not counted twice."""
        repetition = 1 / (self.tally.weights @ self.dispersion.if_independent) / self.worth
        return max(self.serial_time / repetition, 1.0)

    def places(self, x: Array) -> Indices:
        """Where in the tally each of `x` was counted."""
        return np.searchsorted(self.tally.values[1:], x, side="right")

    def novelty(self, x: Array) -> Array:
        """How much a repeat of each of `x` tells: 1 if it is a new draw, and 0 if a copy."""
        measured, independent, copies = (1 / each for each in self.dispersion)
        shares = np.ones(len(measured))
        np.divide(measured - copies, independent - copies, shares, where=independent > copies)
        # The rows at a point mass are copies about as often as the others.
        return np.where(self.masses.at(x) < 0, shares[self.places(x)], self.tally.weights @ shares)

    def jitter_ranges(self, x: Array, copies: float) -> tuple[Array, Array]:
        """Where each of `x` may really lie, given that whole rows were copied `copies` times."""
        lows, highs = x.copy(), x.copy()
        if self.tally.repeats.max() > 1:
            places = self.places(x)
            still_tied = np.bincount(places)[places] > 1
            below, above = reaches(self.tally)
            blur = self._heap_widths(copies) / 2
            lows -= still_tied * (below + blur)[places]
            highs += still_tied * (above + blur)[places]
        mass = self.masses.at(x)
        lows[mass >= 0], highs[mass >= 0] = self.masses.boxes[mass[mass >= 0]].T
        return lows, highs

    def _heap_widths(self, copies: float) -> Array:
        measured, independent, _ = self.dispersion
        surplus = np.maximum(measured - SAME_COPIES * copies * independent, 0)
        gaps = np.pad(np.diff(self.tally.values), (0, 1), "edge")
        gap, weight = (
            median_filter(each, FEWEST_NEIGHBOURS) for each in (gaps, self.tally.weights)
        )
        return np.minimum(HEAP_BLUR * surplus * gap / weight, self.scale)


def describe(x: Array, weights: Array | None, low: float, high: float, support: Array) -> Column:
    """`weights` sum to one, or are None if equal. `low` and `high` are the extremes of `x`."""
    whole = tally(x, weights, low, high)
    is_mass = find_masses(whole)
    if is_mass.all():  # values never seen are expected where the listed ones are
        once = np.ones(len(is_mass), dtype=np.int64)
        rest = Tally(whole.values, once, once * 1.0, once * 1.0, once * 1.0)
    else:
        rest = whole.where(~is_mass) if is_mass.any() else whole
    total = rest.weights.sum()
    rest = rest._replace(weights=rest.weights / total, squares=rest.squares / total**2)

    grid = find_grid(whole if is_mass.all() else rest)
    step = usual_gap(rest) if grid.step else 0.0
    lower, centre, upper = _quartiles(rest, step)
    scale = (upper - lower) / GAUSSIAN_QUARTILES or high - low
    masses = _boxed(whole.where(is_mass), max(step, BOX * scale), support)
    masses = masses._replace(least_rest=float(whole.squares.sum()))
    return Column(masses, grid, serial_time(x), rest, dispersion(rest), centre, scale, step)


def _quartiles(tally: Tally, step: float) -> Array:
    levels, below = np.array([0.25, 0.5, 0.75]), tally.weights.cumsum()
    quartiles = np.interp(levels, below - tally.weights / 2, tally.values)
    nearest = tally.values[below.searchsorted(levels)]
    # A heavy value is spread over its rounding step, and not as far as a distant neighbour.
    return quartiles.clip(nearest - step, nearest + step) if step else quartiles


def _boxed(masses: Tally, width: float, support: Array) -> PointMasses:
    width = min(width, np.diff(masses.values).min(initial=np.inf))  # boxes do not overlap
    widths = np.maximum(width, SMALLEST_BOX * np.abs(masses.values))
    boxes = masses.values[:, None] + np.outer(widths, [-0.5, 0.5])
    return PointMasses(masses.values, masses.weights, boxes.clip(*support))
