"""The terms of a logspline, and their prior.

A ramp is max(t, 0) with a rounded corner, for t = (u - centre) / width. It rises away from the
middle of the data. An edge is ln(distance from its centre + width), which makes f a power of that
distance. It sits at a bound of the support, or beyond the data on an open side.

The number of hidden units is geometric. Each weight is Gaussian, with a lognormal spread of its
own, so that a few may be large.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from neuraldensity.ensemble.cells import Cells, cell_width
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import inlined, loop
from neuraldensity.numerics.elementary import log, ramp

CONSTANT, LINEAR, SQUARE, RAMP, LOW_EDGE, HIGH_EDGE = range(6)
POLYNOMIAL = 3  # the terms 1, u and u^2 come before the hidden units
UNIT = np.dtype(
    [
        ("kind", np.int64),
        ("is_on", np.int64),  # u and u^2 may be switched off
        ("centre", np.float64),
        ("width", np.float64),
        ("spread", np.float64),  # the prior standard deviation of the unit's weight
    ]
)
Unit: TypeAlias = Any  # a record of type UNIT
Units: TypeAlias = Any  # an array of them

UNIT_ODDS = 0.8  # of one more hidden unit: four are expected before the data is heard
WIDTH_POWER = 0.6  # the prior of a ramp's ln(width) grows as this power: smooth is likelier
NARROWEST = 0.7  # in cells: nothing finer can be seen
WIDEST = 3.0  # a wider ramp is a parabola over all the data
LOG_SPREAD, LOG_SPREAD_SD = 1.0, 0.8  # a unit changes ln f by a few over its width
CONSTANT_SPREAD = 100.0  # w0 only normalises, so it is all but free
# The odds that u, or u^2, is switched on. A flat top is rare, but at a bound it is common.
ON_ODDS, ON_ODDS_AT_A_BOUND = 6.0, 0.7
BOUND_ODDS = 1.5  # of an edge at a given bound, against a ramp
OPEN_ODDS = 0.3  # the same for an open side
NEAREST_EDGE, FARTHEST_EDGE = 0.025, 1.5  # from the data, on an open side
EDGE_WIDTH = 0.025  # a sharper edge would cling to the outermost value


@inlined
def fill_outputs(unit: Unit, u: Array, out: Array) -> None:
    kind, centre, width = unit.kind, unit.centre, unit.width
    if kind == RAMP:
        gain = math.copysign(1 / width, centre)
        for i in range(len(u)):
            out[i] = ramp((u[i] - centre) * gain)
    elif kind in (LOW_EDGE, HIGH_EDGE):
        inwards = 1.0 if kind == LOW_EDGE else -1.0
        to_middle = abs(centre) + 0.5  # the output is about zero there, which keeps w0 small
        for i in range(len(u)):
            distance = inwards * (u[i] - centre)
            # Past its centre the logarithm goes on along its tangent.
            out[i] = log((max(distance, 0.0) + width) / to_middle) + min(distance, 0.0) / width
    else:
        for i in range(len(u)):
            power = 1.0 if kind == CONSTANT else u[i] if kind == LINEAR else u[i] * u[i]
            out[i] = unit.is_on * power


@inlined
def draw_spread(rng: np.random.Generator) -> float:
    return math.exp(LOG_SPREAD + LOG_SPREAD_SD * rng.standard_normal())


@inlined
def log_spread_prior(spread: float) -> float:
    return -(((math.log(spread) - LOG_SPREAD) / LOG_SPREAD_SD) ** 2) / 2


@loop
def draw_unit(cells: Cells, unit: Unit, rng: np.random.Generator) -> None:
    """Make `unit` a new hidden unit: from the prior, but for a ramp's width."""
    unit.is_on, unit.spread = 1, draw_spread(rng)
    low_odds = BOUND_ODDS if cells.bounded[0] else OPEN_ODDS
    high_odds = BOUND_ODDS if cells.bounded[1] else OPEN_ODDS
    choice = rng.random() * (low_odds + high_odds + 1)
    if choice < low_odds + high_odds:
        unit.kind = LOW_EDGE if choice < low_odds else HIGH_EDGE
        place_edge(cells, unit, rng)
        return
    cell = int(rng.random() * len(cells.middles))
    start, length = cells.edges[cell], cells.edges[cell + 1] - cells.edges[cell]
    narrowest, widest = _width_range(length)
    unit.kind = RAMP
    unit.centre = start + rng.random() * length
    unit.width = narrowest * (widest / narrowest) ** rng.random()


@loop
def place_edge(cells: Cells, unit: Unit, rng: np.random.Generator) -> None:
    """Draw an edge's place from its prior."""
    side, outwards = (0, -1.0) if unit.kind == LOW_EDGE else (1, 1.0)
    if cells.bounded[side]:
        unit.centre = cells.edges[-side]
        unit.width = cell_width(cells, unit.centre) / 2
    else:
        distance = NEAREST_EDGE * (FARTHEST_EDGE / NEAREST_EDGE) ** rng.random()
        unit.centre = cells.extremes[side] + outwards * distance
        unit.width = EDGE_WIDTH


@loop
def log_ramp_prior(cells: Cells, unit: Unit) -> float:
    """The density of a ramp's centre and ln(width), up to a factor. Cells are equally likely."""
    cell = cell_width(cells, unit.centre)
    narrowest, widest = _width_range(cell)
    if not (cells.edges[0] < unit.centre < cells.edges[-1] and narrowest <= unit.width <= widest):
        return -np.inf
    total = (widest / unit.width) ** WIDTH_POWER - (narrowest / unit.width) ** WIDTH_POWER
    return math.log(WIDTH_POWER / total / cell)


@loop
def log_birth_odds(cells: Cells, unit: Unit) -> float:
    """The prior odds of having this unit, over the density with which `draw_unit` gives it."""
    if unit.kind != RAMP:
        return math.log(UNIT_ODDS)
    cell = cell_width(cells, unit.centre)
    narrowest, widest = _width_range(cell)
    log_drawn = -math.log(cell * math.log(widest / narrowest))
    return math.log(UNIT_ODDS) + log_ramp_prior(cells, unit) - log_drawn


@inlined
def _width_range(cell: float) -> tuple[float, float]:
    return NARROWEST * cell, WIDEST + 2 * cell  # the range is never empty, however wide the cell
