"""Heaps come from rounding some rows more coarsely than others.

Rounded all alike, to that coarser step, the rows are smooth again and tell far more. Copies are
not like that: they favour no round numbers, so they are left to the dispersion.
"""

import numpy as np

from neuraldensity.data.dispersion import dispersion
from neuraldensity.data.rounding import Grid
from neuraldensity.data.tally import Tally

# Multiples of the recorded step that people round to: fractions, dozens and round numbers.
MULTIPLES = np.union1d([2, 3, 4, 5, 6, 12], np.outer([10, 20, 25, 50], 10 ** np.arange(7)))
WIDEST = 0.5  # in scales: a coarser step would hide the shape
FINEST_DIGIT = 1e-3  # in scales: stands for the step of a column that has none
LEAST_SURPLUS, SIGNIFICANT = 0.05, 1.5  # of weight on the round numbers, and in standard errors
LEAST_GAIN = 3  # times as many independent rows, or the lost detail is not worth it
NEARLY_BEST = 0.5
FEWEST_HEAPS, FEWEST_VALUES = 4, 10


def coarser_step(tally: Tally, grid: Grid, scale: float) -> Grid | None:
    """The finest grid on which the rows are worth about the most, if that gains a great deal."""
    worth = dispersion(tally).worth(tally)
    if LEAST_GAIN * worth > 1 / tally.squares.sum():
        return None
    step = grid.step or 10 ** np.floor(np.log10(FINEST_DIGIT * scale))
    heaviest = tally.repeats.argmax()
    steps = (tally.values - tally.values[heaviest]) / step
    others = np.where(steps == 0, 0, tally.weights) / (1 - tally.weights[heaviest])

    worths = {}
    for multiple in MULTIPLES[MULTIPLES * step <= WIDEST * scale]:
        on_round = np.abs(steps - multiple * np.rint(steps / multiple)) < 1 / 2
        surplus = others @ on_round - 1 / multiple
        chance = max(LEAST_SURPLUS, SIGNIFICANT / np.sqrt(multiple * worth))
        if surplus > chance and on_round.sum() >= FEWEST_HEAPS:
            # A heap lies in the middle of its interval, and no recorded value on an interval's end.
            origin = tally.values[heaviest] + (step / 2 if multiple % 2 == 0 else 0)
            coarse = rounded(tally, coarser := Grid(origin, multiple * step))
            if len(coarse.values) >= FEWEST_VALUES:
                worths[coarser] = dispersion(coarse).worth(coarse)
    needed = max(LEAST_GAIN * worth, NEARLY_BEST * max(worths.values(), default=0))
    return next((coarser for coarser, found in worths.items() if found >= needed), None)


def rounded(tally: Tally, grid: Grid) -> Tally:
    """The tally that rounding every row to the grid would give."""
    steps = np.rint((tally.values - grid.origin) / grid.step)
    starts = np.flatnonzero(np.r_[True, steps[1:] > steps[:-1]])
    sums = (np.add.reduceat(field, starts) for field in tally[1:])
    return Tally(grid.origin + grid.step * steps[starts], *sums)
