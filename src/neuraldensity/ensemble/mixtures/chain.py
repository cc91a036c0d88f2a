"""The reversible-jump chain over mixtures. The cells' counts are multinomial."""

import math
from typing import Any, NamedTuple

import numpy as np

from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.mixtures import components as bells
from neuraldensity.ensemble.mixtures.components import WEIGHT_SHAPE, Components, Prior
from neuraldensity.ensemble.mixtures.moves import NOTHING, ROWS, Move, propose
from neuraldensity.ensemble.schedule import Schedule
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import inlined, loop
from neuraldensity.numerics.elementary import log

FIRST_COUNT, FIRST_WIDTH = 6, 0.5  # merging is easier than finding a peak, so start with several
# Many rows would freeze the first rough fit in place. So the burn-in hears them a few at first, and
# all of them only for its last spells.
FIRST_HEARD, SETTLING = 1000, 4
CENTRE_MARGIN = 0.1  # centres may lie this far beyond the data
LEAST_HEIGHT = 1e-12  # what subtracting a component leaves is rounding error below this
STEP_COST, CELL_COST = 0.4, 1 / 400  # in the schedule's units


class Draws(NamedTuple):
    """A row for each model that is kept."""

    heights: Array  # f on the grid, not normalised
    sizes: Indices


@inlined
def _add_up(components: Components, count: int, u: Array, outputs: Array, total: Array) -> None:
    for i in range(len(u)):
        total[i] = 0.0
    for row in range(count):
        bells.fill_outputs(components[row], u, outputs[row])
        for i in range(len(u)):
            total[i] += outputs[row, i]


@loop
def _log_likelihood(cells: Cells, n: float, heights: Array) -> float:
    logs, integral = 0.0, 0.0
    for i in range(len(heights)):
        height = heights[i] if heights[i] > LEAST_HEIGHT else LEAST_HEIGHT
        logs += cells.counts[i] * log(height)
        integral += cells.exposure[i] * height
    return logs - n * math.log(integral)


@inlined
def _heights_after(
    cells: Cells, components: Components, outputs: Array, move: Move, before: Array, after: Array
) -> None:
    for row in move.new, move.other_new:
        if row != NOTHING:
            bells.fill_outputs(components[row], cells.middles, outputs[row])
    new, other_new = outputs[move.new], outputs[move.other_new]
    old, other_old = outputs[move.old], outputs[move.other_old]
    for i in range(len(before)):
        after[i] = before[i] + new[i] + other_new[i] - old[i] - other_old[i]


@loop
def _copy(components: Components, outputs: Array, source: int, target: int) -> None:
    components[target] = components[source]
    for i in range(outputs.shape[1]):
        outputs[target, i] = outputs[source, i]


@inlined
def _accept(components: Components, outputs: Array, count: int, move: Move) -> int:
    """Returns the new number of components, which stay in the first rows."""
    for old, new in (move.old, move.new), (move.other_old, move.other_new):
        if old != NOTHING and new != NOTHING:
            _copy(components, outputs, new, old)
        elif new != NOTHING:
            _copy(components, outputs, new, count)
            count += 1
        elif old != NOTHING:
            count -= 1
            _copy(components, outputs, count, old)
    return count


@loop
def _run(
    cells: Cells,
    n: float,
    schedule: Schedule,
    grid: Array,
    prior: Prior,
    components: Components,
    outputs: Array,
    grid_outputs: Array,
    heights: Array,
    trial: Array,
    draws: Draws,
    rng: np.random.Generator,
) -> None:
    count: Any = np.int64(FIRST_COUNT)  # a literal would compile every callee twice
    steps = int(schedule.effort / (STEP_COST + CELL_COST * len(cells.middles)))
    for spell in range(-schedule.burn_in, schedule.kept):
        prior = bells.redraw_prior(prior, components, count, rng)
        _add_up(components, count, cells.middles, outputs, heights)
        likelihood = _log_likelihood(cells, n, heights)
        heard = min(FIRST_HEARD / n, 1.0) ** (max(-spell - SETTLING, 0) / schedule.burn_in)
        for _ in range(steps):
            rows_per_weight = heard * n / (WEIGHT_SHAPE * count)
            move = propose(cells, prior, components, count, rows_per_weight, rng)
            if not move.log_odds > -np.inf:
                continue
            _heights_after(cells, components, outputs, move, heights, trial)
            found = _log_likelihood(cells, n, trial)
            if heard * (found - likelihood) + move.log_odds > math.log(rng.random()):
                heights, trial, likelihood = trial, heights, found
                count = _accept(components, outputs, count, move)
        if spell >= 0:
            _add_up(components, count, grid, grid_outputs, draws.heights[spell])
            draws.sizes[spell] = count


def _start(cells: Cells) -> tuple[Prior, Components]:
    """Components at evenly ranked places, and among them a broad one that covers every row."""
    widths, below = np.diff(cells.edges), cells.counts.cumsum() / cells.counts.sum()
    first_cells = np.searchsorted(below, (np.arange(FIRST_COUNT) + 0.5) / FIRST_COUNT)
    filled = np.flatnonzero(cells.counts)
    low, high = cells.edges[filled[0]] - CENTRE_MARGIN, cells.edges[filled[-1] + 1] + CENTRE_MARGIN
    components = np.zeros(ROWS, bells.COMPONENT)
    first = components[:FIRST_COUNT]
    first["centre"], first["weight"] = cells.middles[first_cells], WEIGHT_SHAPE
    first["width"] = np.maximum(min(FIRST_WIDTH, (high - low) / 4), widths[first_cells])
    first["width"][FIRST_COUNT // 2] += (high - low) / FIRST_COUNT
    shape_ends = np.zeros(len(bells.SHAPES))
    return Prior(low, high, bells.LOG_WIDTH, bells.LOG_WIDTH_SD, shape_ends), components


def sample(cells: Cells, schedule: Schedule, grid: Array, rng: np.random.Generator) -> Draws:
    """Keep the chain's model after each spell."""
    size, n = len(cells.middles), float(cells.counts.sum())
    draws = Draws(np.zeros((schedule.kept, len(grid))), np.zeros(schedule.kept, np.int64))
    outputs = np.zeros((ROWS, size)), np.zeros((ROWS, len(grid)))
    heights = np.zeros(size), np.zeros(size)
    _run(cells, n, schedule, grid, *_start(cells), *outputs, *heights, draws, rng)
    return draws._replace(heights=np.maximum(draws.heights, LEAST_HEIGHT))
