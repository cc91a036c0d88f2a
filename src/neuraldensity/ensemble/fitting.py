"""From a sample of one variable to its curve: count, average, correct, and add the tails."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from neuraldensity.data.column import Column
from neuraldensity.data.sample import Sample
from neuraldensity.data.warp import Warp
from neuraldensity.ensemble.averaging import PARTS, Average, average_models, cell_masses
from neuraldensity.ensemble.cells import Cells, count_cells
from neuraldensity.ensemble.corrections import corrections
from neuraldensity.ensemble.curve import Curve, Errors, Tails
from neuraldensity.ensemble.edges import Ranked, choose_warp, within_reach
from neuraldensity.numerics.arrays import Array

# A series errs most in its broad shape, and less in the detail that the chains must judge.
SERIAL_SHARE = 0.4
# The chains hear at least this many times the root of the number of rows, and more of a series
# that never settles: that is a history to describe closely, and only the band should be wide.
HEARD_OF_A_CHAIN, HEARD_OF_A_TREND, SETTLED = 1.5, 6.0, 25  # the last in independent rows
LIGHTEST_INDEX = 4.0  # beyond the data a tail falls at least as this power of the distance
MATCHING_ROUNDS = 3
MOST_REPETITION = 10  # where rows repeat more, what the models miss is clumps of heaps, not shape
WILD_BOX = 0.05  # a group of wild values is spread over this share of its distance, on each side


def fit_curve(sample: Sample, rng: np.random.Generator) -> Curve:
    """`sample` has one column, and no point mass."""
    (column,) = sample.columns
    everything = Ranked.of(column, sample.support[0])
    first, last = within_reach(everything, choose_warp(everything, column.step))
    ranked = everything.between(first, last)
    warp = choose_warp(ranked, column.step)

    serial = max(SERIAL_SHARE * column.serial_factor, 1.0)
    discount = min(serial, _largest_discount(column))
    cells = count_cells(sample, ranked, warp, discount)
    average = average_models(cells, rng)
    correct = column.repetition < MOST_REPETITION
    average = _matched(average, cells, correct)
    errors = Errors(average.grid[::2], average.errors[::2] * np.sqrt(serial / discount))

    wild = [everything.between(0, first), everything.between(last, len(everything.values))]
    boxes = [_box(group, warp, sample.support[0]) for group in wild if len(group.values)]
    return _tabulated(average, _tails(average, cells, warp), errors, boxes, warp, sample.support[0])


def _largest_discount(column: Column) -> float:
    unsettled = max(SETTLED * column.serial_factor / column.worth, 1.0)
    heard = min(HEARD_OF_A_CHAIN * unsettled, HEARD_OF_A_TREND) * np.sqrt(column.worth)
    return max(column.worth / heard, 1.0)


def _matched(average: Average, cells: Cells, correct: bool) -> Average:
    """The chains fit a cell's mean density by the height at its middle. Make the two agree."""
    means, errors = average.heights[PARTS // 2 :: PARTS], average.errors
    expected = means * cells.exposure
    expected *= cells.counts.sum() / expected.sum()
    if correct and (found := corrections(cells.counts, expected)):
        factors, factor_errors = found
        means = means * factors
        errors = np.hypot(errors, np.interp(average.grid, cells.middles, factor_errors) / 2)
    masses, heights = means * np.diff(cells.edges), average.heights
    for _ in range(MATCHING_ROUNDS):
        shortfalls = np.log(masses / masses.sum() / cell_masses(heights, cells.edges))
        heights = heights * np.exp(np.interp(average.grid, cells.middles, shortfalls))
    return Average(average.grid, heights, errors)


def _tails(average: Average, cells: Cells, warp: Warp) -> Tails:
    """Each starts where the data ends, with the models' height there and their mass beyond.

    The models know nothing out there, and some of them would carry draws absurdly far.
    """
    starts = np.where(cells.bounded, cells.edges[[0, -1]], cells.extremes)
    heights = np.exp(np.interp(starts, average.grid, np.log(average.heights)))
    beyond = np.zeros(2)
    for side, outwards in enumerate([-1, 1]):
        outside = outwards * average.grid > outwards * starts[side]
        u, f = np.r_[starts[side], average.grid[outside][::outwards]], average.heights[outside]
        beyond[side] = outwards * np.trapezoid(np.r_[heights[side], f[::outwards]], u)
    slowest = LIGHTEST_INDEX / warp.knee
    rates = np.divide(heights, beyond, np.zeros(2), where=beyond > 0)
    return Tails(starts, np.log(heights), np.maximum(rates, slowest))


def _box(group: Ranked, warp: Warp, support: Array) -> tuple[float, float, float]:
    """The ends and the mass of a flat density for a group of wild values."""
    ends = group.values[[0, -1]]
    low, high = np.clip(ends + np.abs(ends - warp.centre) * [-WILD_BOX, WILD_BOX], *support)
    return low, high, max(float(np.ptp(group.weight_below)), np.finfo(float).eps)


def _tabulated(
    average: Average,
    tails: Tails,
    errors: Errors,
    boxes: list[tuple[float, float, float]],
    warp: Warp,
    support: Array,
) -> Curve:
    body = PchipInterpolator(average.grid, np.log(average.heights))
    left, right = tails.starts
    log_share = np.log1p(-sum(mass for _, _, mass in boxes))

    def logpdf(x: Array) -> Array:
        u = warp.forward(x)
        logs = np.where((left <= u) & (u <= right), body(u.clip(left, right)), tails.logpdf(u))
        logs += warp.log_slope(u) + log_share
        for low, high, mass in boxes:
            logs[(low <= x) & (x <= high)] = np.log(mass / (high - low))
        return logs

    coarse = average.grid[:: PARTS // 2]
    u = np.r_[coarse[(left < coarse) & (coarse < right)], tails.knots()]
    ends = np.reshape(boxes, (-1, 3))[:, :2]
    with np.errstate(over="ignore"):
        knots = np.r_[warp.inverse(u), ends.ravel(), np.nextafter(ends, [-np.inf, np.inf]).ravel()]
    return Curve.tabulated(logpdf, np.nan_to_num(knots).clip(*support), warp, tails, errors)
