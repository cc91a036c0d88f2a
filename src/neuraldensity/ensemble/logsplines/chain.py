"""The reversible-jump chain over logsplines. A step adds, removes or changes one unit.

Each move writes its new unit in the spare row, which follows those in use.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.logsplines import units as prior
from neuraldensity.ensemble.logsplines import weights
from neuraldensity.ensemble.logsplines.units import POLYNOMIAL, RAMP, Units
from neuraldensity.ensemble.logsplines.weights import Design, Evidence, Fit, Scratch
from neuraldensity.ensemble.schedule import Schedule
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import inlined, loop

MOST_ROWS = 64
# How often each move is tried. The rest of the steps change one term.
BIRTH, DEATH, REPLACEMENT = 0.25, 0.125, 0.125
RESCALE = 0.15  # the share of a ramp's changes that go to its spread
LONGEST_STRIDE, STRIDE_RANGE = 0.75, 3.0  # in widths; strides are log-uniform over e^3 below it
SCREENING_MARGIN = 0.3  # by which the quadratic model may underrate a good proposal
# A step's cost in the schedule's units: a fixed part, outputs by cell, and Cholesky's method.
STEP_COST, OUTPUT_COST, SOLVING_COST = 1.5, 1 / 2500, 1 / 170


class Move(NamedTuple):
    row: int  # that is added, removed or changed
    rows: int  # in use afterwards
    log_odds: float  # of accepting it, before the data is heard


class Draws(NamedTuple):
    """A row for each model that is kept."""

    logs: Array  # ln f on the grid
    variances: Array  # of ln f at each cell, from the weights alone
    sizes: Indices  # the number of hidden units


@inlined
def _impossible(rows: int) -> Move:
    return Move(0, rows, -np.inf)


@inlined
def _birth(cells: Cells, units: Units, rows: int, rng: np.random.Generator) -> Move:
    if rows == MOST_ROWS:
        return _impossible(rows)
    prior.draw_unit(cells, units[rows], rng)
    return Move(rows, rows + 1, prior.log_birth_odds(cells, units[rows]) + math.log(DEATH / BIRTH))


@inlined
def _death(cells: Cells, units: Units, rows: int, rng: np.random.Generator) -> Move:
    if rows == POLYNOMIAL:
        return _impossible(rows)
    row = POLYNOMIAL + int(rng.random() * (rows - POLYNOMIAL))
    return Move(row, rows - 1, math.log(BIRTH / DEATH) - prior.log_birth_odds(cells, units[row]))


@inlined
def _replacement(cells: Cells, units: Units, rows: int, rng: np.random.Generator) -> Move:
    if rows == POLYNOMIAL:
        return _impossible(rows)
    row = POLYNOMIAL + int(rng.random() * (rows - POLYNOMIAL))
    prior.draw_unit(cells, units[rows], rng)
    new, old = prior.log_birth_odds(cells, units[rows]), prior.log_birth_odds(cells, units[row])
    return Move(row, rows, new - old)


@inlined
def _rescale(units: Units, row: int, rows: int, rng: np.random.Generator) -> Move:
    """Change the prior spread of a term's weight."""
    old = units[row].spread
    units[rows].spread = new = old * math.exp(rng.standard_normal())
    return Move(row, rows, prior.log_spread_prior(new) - prior.log_spread_prior(old))


@inlined
def _switch(cells: Cells, units: Units, row: int, rows: int) -> Move:
    """Switch u or u^2 on or off. With an edge to hold it, f need not fall away as a bell does."""
    units[rows].is_on = 1 - units[row].is_on
    odds = prior.ON_ODDS_AT_A_BOUND if cells.bounded[0] or cells.bounded[1] else prior.ON_ODDS
    return Move(row, rows, (units[rows].is_on - units[row].is_on) * math.log(odds))


@inlined
def _slide(cells: Cells, units: Units, row: int, rows: int, rng: np.random.Generator) -> Move:
    """Shift and stretch a ramp."""
    old, new = units[row], units[rows]
    stride = LONGEST_STRIDE * math.exp(-STRIDE_RANGE * rng.random())
    new.width = old.width * math.exp(stride * rng.standard_normal())
    mean_width = math.sqrt(old.width * new.width)  # the same both ways, so the move is symmetric
    new.centre = old.centre + mean_width * stride * rng.standard_normal()
    return Move(row, rows, prior.log_ramp_prior(cells, new) - prior.log_ramp_prior(cells, old))


@loop
def _propose(cells: Cells, units: Units, rows: int, rng: np.random.Generator) -> Move:
    choice = rng.random()
    if choice < BIRTH:
        return _birth(cells, units, rows, rng)
    if choice < BIRTH + DEATH:
        return _death(cells, units, rows, rng)
    if choice < BIRTH + DEATH + REPLACEMENT:
        return _replacement(cells, units, rows, rng)
    row = 1 + int(rng.random() * (rows - 1))  # any term but the constant
    units[rows] = units[row]
    if rng.random() < (RESCALE if units[row].kind == RAMP else 0.5):
        return _rescale(units, row, rows, rng)
    if row < POLYNOMIAL:
        return _switch(cells, units, row, rows)
    if units[row].kind == RAMP:
        return _slide(cells, units, row, rows, rng)
    prior.place_edge(cells, units[rows], rng)
    return Move(row, rows, 0.0)


@loop
def _swap(design: Design, row: int, other: int) -> None:
    units, outputs = design.units, design.outputs
    units[-1] = units[row]  # the last row is kept free for this
    units[row] = units[other]
    units[other] = units[-1]
    for i in range(outputs.shape[1]):
        outputs[row, i], outputs[other, i] = outputs[other, i], outputs[row, i]
    design.firsts[row], design.firsts[other] = design.firsts[other], design.firsts[row]
    design.lasts[row], design.lasts[other] = design.lasts[other], design.lasts[row]


@inlined
def _copy_model(source: Fit, target: Fit, rows: int) -> None:
    for row in range(rows):
        target.target[row] = source.target[row]
        for other in range(rows):
            target.curvature[row, other] = source.curvature[row, other]


@loop
def _try_move(
    cells: Cells,
    design: Design,
    fit: Fit,
    trial: Fit,
    scratch: Scratch,
    rows: int,
    move: Move,
    needed: Evidence,
) -> Evidence:
    """Make the move, with its weights in `trial`, and take it back unless it beats `needed`."""
    partner = min(rows, move.rows)  # the spare row, or for a death the last in use
    if move.rows >= rows:
        weights.activate(cells, design, partner)
    _swap(design, move.row, partner)
    _copy_model(fit, trial, rows)
    weights.enter_row(design, fit, trial, move.row, move.rows, scratch)
    height, penalty = weights.maximise_model(design, trial, move.rows, scratch)
    # Most proposals fail on the quadratic model already, which costs a tenth of a refit.
    evidence = Evidence(-np.inf, -np.inf)
    if height - penalty > needed.quadratic - SCREENING_MARGIN:
        evidence = weights.refit(cells, design, trial, move.rows, needed.laplace, scratch)
    if not evidence.laplace > needed.laplace:
        _swap(design, move.row, partner)
    return evidence


@inlined
def _add_logs(design: Design, fit: Fit, rows: int, grid: Array, term: Array, out: Array) -> None:
    for row in range(rows):
        prior.fill_outputs(design.units[row], grid, term)
        for i in range(len(grid)):
            out[i] += fit.weights[row] * term[i]


@loop
def _run(
    cells: Cells,
    schedule: Schedule,
    grid: Array,
    design: Design,
    fit: Fit,
    trial: Fit,
    scratch: Scratch,
    solved: Array,
    term: Array,
    draws: Draws,
    rng: np.random.Generator,
) -> bool:
    """Fill `draws`. Returns False if not even the start could be fitted."""
    rows: Any = np.int64(POLYNOMIAL)  # a literal would compile every callee twice
    usual_rows = 0.0
    for row in range(rows):
        weights.activate(cells, design, row)
    evidence = weights.refit(cells, design, fit, rows, -np.inf, scratch)
    for spell in range(-schedule.burn_in, schedule.kept):
        # A spell's length must not follow the present size, or large models would linger.
        usual_rows += (rows - usual_rows) / max(spell + 1, 1)
        cost_of_row = len(cells.middles) * OUTPUT_COST + usual_rows * SOLVING_COST
        for _ in range(int(schedule.effort / (STEP_COST + usual_rows * cost_of_row))):
            move = _propose(cells, design.units, rows, rng)
            if not move.log_odds > -np.inf:
                continue
            gain = math.log(rng.random()) - move.log_odds  # that Metropolis's rule asks for
            needed = Evidence(evidence.laplace + gain, evidence.quadratic + gain)
            found = _try_move(cells, design, fit, trial, scratch, rows, move, needed)
            if found.laplace > needed.laplace:
                fit, trial = trial, fit
                rows, evidence = move.rows, found
        if spell >= 0:
            _add_logs(design, fit, rows, grid, term, draws.logs[spell])
            weights.fill_variances(design, fit, rows, scratch, solved, draws.variances[spell])
            draws.sizes[spell] = rows - POLYNOMIAL
    return evidence.laplace > -np.inf


def sample(cells: Cells, schedule: Schedule, grid: Array, rng: np.random.Generator) -> Draws:
    """Start from a Gaussian, and keep the chain's model after each spell."""
    shape = MOST_ROWS + 2, len(cells.middles)
    design, kept = Design.empty(*shape), schedule.kept
    start = design.units[:POLYNOMIAL]
    start["kind"] = prior.CONSTANT, prior.LINEAR, prior.SQUARE
    start["is_on"] = 1
    start["spread"] = prior.CONSTANT_SPREAD, np.exp(prior.LOG_SPREAD), np.exp(prior.LOG_SPREAD)
    draws = Draws(np.zeros((kept, len(grid))), np.zeros((kept, shape[1])), np.zeros(kept, np.int64))
    fits = Fit.empty(*shape), Fit.empty(*shape)
    scratch, solved, term = Scratch.empty(*shape), np.empty(shape), np.empty(len(grid))
    if not _run(cells, schedule, grid, design, *fits, scratch, solved, term, draws, rng):
        raise FloatingPointError("The fit diverged: no Gaussian could be fitted as a start.")
    return draws
