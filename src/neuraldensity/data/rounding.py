"""The grid on which a column was recorded, and the interval for which each value stands."""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.tally import Tally
from neuraldensity.numerics.arrays import Array

MOST_VALUES = 500  # are tried against each step
ON_GRID = 0.9  # the share of them that must fit: a few imputed values do not hide a grid
TOLERANCE = 0.004  # in steps: single precision and printed fractions miss the grid by less
DIGITS = 9  # a step finer than this many digits of the range is no rounding
FINE_GAP = 0.25  # this quantile of the gaps is one step, even where the grid has holes
UNEVEN_GRID = 2.5  # a gap up to this many times the next is a wider step, and beyond it is empty


class Grid(NamedTuple):
    """The values origin + k step. A step of zero is no grid."""

    origin: float = 0.0
    step: float = 0.0

    def nearest(self, x: Array, support: Array) -> Array:
        """The nearest values of the grid that lie inside the support."""
        if not self.step:
            return x
        low, high = (support - self.origin) / self.step
        steps = np.rint((x - self.origin) / self.step)
        steps = steps.clip(np.ceil(low - TOLERANCE), np.floor(high + TOLERANCE))
        decimals = DIGITS - int(np.floor(np.log10(self.step)))
        # Rounding gives 0.3 for 3 * 0.1, and adding zero gives 0.0 for -0.0.
        return (np.round(self.origin + steps * self.step, decimals) + 0.0).clip(*support)


def find_grid(tally: Tally) -> Grid:
    """The coarsest grid that holds the values: of their usual gap, or of a power of ten."""
    origin = float(tally.values[tally.repeats.argmax()])
    offsets = tally.values[:: len(tally.values) // MOST_VALUES + 1] - origin
    gap = usual_gap(tally)
    top = np.floor(np.log10(np.median(np.diff(tally.values))) + TOLERANCE)
    steps = 10.0 ** (top - np.arange(DIGITS))
    steps = steps[steps > np.ptp(tally.values) * 10.0**-DIGITS]
    steps = np.sort(np.append(steps, gap) if gap else steps)[::-1]
    multiples = offsets / steps[:, None]
    fits = np.mean(np.abs(multiples - np.rint(multiples)) < TOLERANCE, axis=1) >= ON_GRID
    if not fits.any():
        return Grid()
    step = steps[fits.argmax()]
    return Grid(origin, float(f"{step:.{DIGITS + 2}g}"))


def usual_gap(tally: Tally) -> float:
    """The gap between neighbouring values that repeat, or zero if they do not."""
    repeated = tally.repeats > 1
    gaps = np.diff(tally.values)[repeated[1:] | repeated[:-1]]
    return float(np.quantile(gaps, FINE_GAP, method="lower")) if len(gaps) else 0.0


def intervals(tally: Tally) -> tuple[Array, Array]:
    """Where the rows at each repeated value may really lie: up to halfway to the next value.

    A value seen once stands for itself.
    """
    gaps = np.diff(tally.values)
    below, above = np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]
    half = (tally.repeats > 1) / 2
    widest = UNEVEN_GRID * np.minimum(below, above)
    lows = tally.values - half * np.minimum(below, widest)
    return lows, tally.values + half * np.minimum(above, widest)
