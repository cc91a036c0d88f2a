"""The one description of a column: its point masses, its rounding, and what its rows tell."""

from dataclasses import dataclass

import numpy as np

from neuraldensity.data.dispersion import Dispersion, dispersion
from neuraldensity.data.heaps import coarser_step, rounded
from neuraldensity.data.masses import PointMasses, find_masses
from neuraldensity.data.rounding import Grid, find_grid, intervals, usual_gap
from neuraldensity.data.serial import serial_time
from neuraldensity.data.tally import Tally, tally
from neuraldensity.numerics.arrays import Array, Indices

GAUSSIAN_QUARTILES = 1.349  # standard deviations apart
BOX = 1e-3  # the width of a point mass in `logpdf`, in scales, unless the rounding is coarser
SMALLEST_BOX = 1e-12  # relative to its value, so that floating point can tell its ends apart


@dataclass(frozen=True)
class Column:
    """All but `masses`, `grid` and `serial_time` describe the rows that are no point mass."""

    masses: PointMasses
    grid: Grid
    serial_time: float
    tally: Tally  # its weights sum to one
    lows: Array  # the interval for which each of its values stands
    highs: Array
    dispersion: Dispersion
    centre: float  # the median
    scale: float  # positive; the standard deviation of a Gaussian with the same quartiles
    step: float  # of the rounding, where that makes values repeat; otherwise zero

    @property
    def worth(self) -> float:
        """How many independent rows the values are worth, were their order random."""
        return self.dispersion.worth(self.tally)

    @property
    def repetition(self) -> float:
        """By how many times copies and heaps have lowered that."""
        return float(1 / (self.tally.weights @ self.dispersion.if_independent) / self.worth)

    @property
    def serial_factor(self) -> float:
        """By how many times the order of the rows lowers it further."""
        return max(self.serial_time / self.repetition, 1.0)

    def places(self, x: Array) -> Indices:
        """Where in the tally each of `x` was counted."""
        return np.searchsorted(self.lows[1:], x, side="right")

    def novelty(self, x: Array) -> Array:
        """How much a repeat of each of `x` tells: 1 if it is a new draw, and 0 if a copy."""
        shares = self.dispersion.novelty
        # The rows at a point mass are copies about as often as the others.
        return np.where(self.masses.at(x) < 0, shares[self.places(x)], self.tally.weights @ shares)

    def jitter_ranges(self, x: Array) -> tuple[Array, Array]:
        """Where each of `x` may really lie. One that shares its value with no other stays put."""
        places = self.places(x)
        is_tied = (np.bincount(places) > 1)[places] & (self.tally.repeats > 1)[places]
        lows, highs = (np.where(is_tied, ends[places], x) for ends in (self.lows, self.highs))
        mass = self.masses.at(x)
        lows[mass >= 0], highs[mass >= 0] = self.masses.boxes[mass[mass >= 0]].T
        return lows, highs


def describe(x: Array, weights: Array | None, low: float, high: float, support: Array) -> Column:
    """`weights` sum to one, or are None if equal. `low` and `high` are the extremes of `x`."""
    whole = tally(x, weights, low, high)
    is_mass = find_masses(whole)
    if is_mass.all():  # values never seen are expected where the listed ones are
        once = np.ones(len(is_mass))
        rest = Tally(whole.values, once.astype(np.int64), once, once, once)
    else:
        rest = whole.where(~is_mass) if is_mass.any() else whole
    total = rest.weights.sum()
    rest = rest._replace(weights=rest.weights / total, squares=rest.squares / total**2)

    grid = find_grid(whole if is_mass.all() else rest)
    step = usual_gap(rest) if grid.step else 0.0
    lower, centre, upper = _quartiles(rest, step)
    scale = (upper - lower) / GAUSSIAN_QUARTILES or high - low
    masses = _boxed(whole.where(is_mass), max(grid.step, BOX * scale), support)
    masses = masses._replace(least_rest=float(whole.squares.sum()))

    lows, highs = intervals(rest)
    if rest.repeats.max() > 1 and (coarser := coarser_step(rest, grid, scale)):
        first, last = rest.values[[0, -1]] + [-step / 2, step / 2]
        rest = rounded(rest, coarser)
        step = max(usual_gap(rest), coarser.step)
        lows, highs = np.clip(intervals(rest), first, last)
        rest = rest._replace(values=lows / 2 + highs / 2)
    return Column(
        masses, grid, serial_time(x), rest, lows, highs, dispersion(rest), centre, scale, step
    )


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
