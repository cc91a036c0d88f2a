"""Networks whose exponential output is the density, sampled by Metropolis-Hastings.

    ln f(u) = w0 + w1 u + w2 u^2 + sum of w ramp((u - centre) / width)

The criterion is the Poisson log-likelihood, sum ln f(u_i) - n integral f. Its second term is a soft
constraint with nothing to tune, for the best f integrates to one (Silverman 1982). The chain adds,
removes or moves one hidden unit a step. The output weights are integrated out by Laplace's method.

At an end of the support a unit may be ln |u - end| instead, which makes f a power of the distance.
Such a unit is flat within its width of the end, and that width is stored with a minus sign.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from neuraldensity.ensemble.cells import Cells, cell_width
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined, loop
from neuraldensity.numerics.elementary import exp, log, ramp

DIRECT = 3  # the rows for 1, u and u^2 come before the hidden units
MOST_ROWS = 64
CENTRE, WIDTH, WEIGHT, DRAW = range(4)  # DRAW is a draw of the weight's error, for bands
SPREAD = 2  # in the chain, this column holds the prior standard deviation of the weight

UNIT_ODDS = 0.8  # the prior odds of one more hidden unit
WIDTH_POWER = 0.6  # the prior of a width's logarithm grows as this power of the width
WIDEST = 3.0
EDGE_ODDS = 1.5  # of a unit at a given end of the support, against a ramp
OFF = 1e-4  # the spread of a direct term that is switched off
LOG_SPREAD, LOG_SPREAD_SD = 1.0, 0.8


class Fit(NamedTuple):
    """The best output weights for a set of units, and the quadratic model around them."""

    weights: Array
    curvature: Array
    target: Array  # the weights solve (curvature + prior precision) weights = target
    expected: Array  # counts, for each cell
    response: Array  # each cell's part in the target
    evidence: Array  # by Laplace's method, and by the quadratic model alone


class Chain(NamedTuple):
    units: Array
    outputs: Array  # of each unit at each cell
    spans: NDArray[np.uintp]  # the cells from which, and up to which, each output is not zero
    factor: Array  # this and the rest are scratch space
    previous: Array
    weighted: Array


@inlined
def _unit_output(row: int, centre: float, width: float, u: Array, out: Array) -> None:
    if row < DIRECT:
        for i in range(len(u)):
            out[i] = 1.0 if row == 0 else u[i] if row == 1 else u[i] * u[i]
    elif width < 0:
        gain = 1 / (abs(centre) + 0.5)
        for i in range(len(u)):
            out[i] = log(max(abs(u[i] - centre), -width) * gain)
    else:
        gain = math.copysign(1 / width, centre)  # each ramp rises away from the middle
        for i in range(len(u)):
            out[i] = ramp((u[i] - centre) * gain)


@compiled
def outputs(
    units: Array, starts: NDArray[np.int64], column: int, u: Array, sums: Array, out: Array
) -> None:
    """Add to row m of `sums` the output of network m, with the weights in `column`."""
    for m in range(len(starts) - 1):
        for j in range(starts[m], starts[m + 1]):
            _unit_output(j - starts[m], units[j, CENTRE], units[j, WIDTH], u, out)
            for i in range(len(u)):
                sums[m, i] += units[j, column] * out[i]


@loop
def _enter_row(chain: Chain, about: Fit, fit: Fit, j: int, rows: int) -> None:
    """Row j of the quadratic model about the fitted counts of `about`."""
    x, weighted, total = chain.outputs, chain.weighted, 0.0
    first, last = chain.spans[j, 0], chain.spans[j, 1]
    for i in range(first, last):
        weighted[i] = x[j, i] * about.expected[i]
        total += x[j, i] * about.response[i]
    fit.target[j] = total
    for k in range(rows):
        total = 0.0
        for i in range(max(first, chain.spans[k, 0]), min(last, chain.spans[k, 1])):
            total += weighted[i] * x[k, i]
        fit.curvature[j, k] = fit.curvature[k, j] = total


@loop
def _solve(chain: Chain, fit: Fit, rows: int) -> float:
    """Maximise the quadratic model by Cholesky's method; returns the log of Occam's penalty."""
    factor, w, fitness, penalty = chain.factor, fit.weights, 0.0, 0.0
    for i in range(rows):
        for j in range(i + 1):
            rest = fit.curvature[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest * factor[j, j]
            else:
                variance = chain.units[i, SPREAD] ** 2
                factor[i, i] = 1 / math.sqrt(rest + 1 / variance)
                penalty += math.log(1 + rest * variance) / 2
        rest = fit.target[i]
        for k in range(i):
            rest -= factor[i, k] * w[k]
        w[i] = rest * factor[i, i]
        fitness += w[i] ** 2 / 2
    for i in range(rows - 1, -1, -1):
        w[i] *= factor[i, i]
        for k in range(i):
            w[k] -= factor[i, k] * w[i]
    fit.evidence[1] = fitness - penalty
    return penalty


@loop
def _criterion(cells: Cells, chain: Chain, fit: Fit, rows: int) -> float:
    """The log-likelihood less the weights' prior cost; also refreshes the fitted counts."""
    logs, total = fit.response, 0.0
    for i in range(len(logs)):
        logs[i] = 0.0
    for k in range(rows):
        total -= (fit.weights[k] / chain.units[k, SPREAD]) ** 2 / 2
        weight = fit.weights[k]
        for i in range(chain.spans[k, 0], chain.spans[k, 1]):
            logs[i] += weight * chain.outputs[k, i]
    for i in range(len(logs)):
        expected = cells.exposure[i] * exp(logs[i])
        total += cells.counts[i] * logs[i] - expected
        fit.expected[i], logs[i] = expected, expected * (logs[i] - 1) + cells.counts[i]
    return total


@loop
def _reaches(cells: Cells, chain: Chain, fit: Fit, rows: int, needed: float) -> bool:
    """Newton's method on the output weights, given up once the evidence cannot reach `needed`."""
    w, previous, best = fit.weights, chain.previous, -np.inf
    for _ in range(40):
        value = _criterion(cells, chain, fit, rows)
        if not value > best:
            for k in range(rows):  # the step overshot
                w[k] = (w[k] + previous[k]) / 2 if best > -np.inf else w[k] / 2
            continue
        best = value
        for k in range(rows):
            previous[k] = w[k]
            _enter_row(chain, fit, fit, k, k + 1)
        evidence = value - _solve(chain, fit, rows)
        gain = 0.0
        for k in range(rows):
            slope = fit.target[k] - previous[k] / chain.units[k, SPREAD] ** 2
            for j in range(rows):
                slope -= fit.curvature[k, j] * previous[j]
            gain += slope * (w[k] - previous[k]) / 2
        if gain < 0.03 or not evidence + 3 * gain + 1 > needed:
            for k in range(rows):
                w[k] = previous[k]
            fit.evidence[0] = evidence + gain
            return evidence + gain > needed and gain > -0.01
    return False


@loop
def _log_prior(cells: Cells, unit: Array, is_hidden: bool) -> tuple[float, float]:
    """A unit's prior log-density, and its ratio to the density with which new units are drawn."""
    spread = -(((math.log(unit[SPREAD]) - LOG_SPREAD) / LOG_SPREAD_SD) ** 2) / 2
    if not is_hidden or unit[WIDTH] < 0:
        return spread, 0.0
    cell = cell_width(cells, unit[CENTRE])
    narrowest, widest = _width_range(cell)
    if not (cells.edges[0] < unit[CENTRE] < cells.edges[-1] and narrowest <= unit[WIDTH] <= widest):
        return -np.inf, -np.inf
    total = (widest / unit[WIDTH]) ** WIDTH_POWER - (narrowest / unit[WIDTH]) ** WIDTH_POWER
    width = WIDTH_POWER / total
    return spread + math.log(width / cell), math.log(width * math.log(widest / narrowest))


@inlined
def _width_range(cell: float) -> tuple[float, float]:
    return 0.7 * cell, WIDEST + 2 * cell  # nothing finer than a cell can be seen


@loop
def _swap(chain: Chain, j: int, k: int) -> None:
    for table in (chain.units, chain.outputs):
        for i in range(table.shape[1]):
            table[j, i], table[k, i] = table[k, i], table[j, i]
    for i in range(2):
        chain.spans[j, i], chain.spans[k, i] = chain.spans[k, i], chain.spans[j, i]


@inlined
def _activate(cells: Cells, chain: Chain, row: int, place: int) -> None:
    """Fill in the outputs of the unit at `place`, which is meant for `row`."""
    centre, width = chain.units[place, CENTRE], chain.units[place, WIDTH]
    out, silent = chain.outputs[place], 0
    _unit_output(row, centre, width, cells.middles, out)
    if row >= DIRECT and width > 0:
        for i in range(len(out)):
            silent += out[i] == 0
    first = silent if centre >= 0 else 0
    chain.spans[place, 0], chain.spans[place, 1] = first, first + len(out) - silent


@loop
def _propose(cells: Cells, units: Array, rows: int, dice: Array) -> tuple[int, int, float]:
    """Put a new unit in the spare row. Returns the row it is for, the new number of rows, and
    the log-odds of the step before the data is heard."""
    kind, new, (left, right) = dice[0], units[rows], cells.bounded
    fresh_spread = math.exp(LOG_SPREAD + LOG_SPREAD_SD * dice[6])
    if kind >= 0.5:  # move a unit, or rescale the prior of its weight
        j = 1 + int(dice[1] * (rows - 1))
        # Inside a support f need not fall away, so u and u^2 may be switched off.
        if j < DIRECT and (left or right) and dice[3] < 0.5:
            new[SPREAD] = fresh_spread if units[j, SPREAD] == OFF else OFF
            return j, rows, 0.0
        stride = 1.5 * math.exp(-3 * dice[2])
        rescale = j < DIRECT or units[j, WIDTH] < 0 or dice[3] < 0.15
        stretch = 1.0 if rescale else math.exp(stride * dice[6] / 4)
        shift = 0.0 if rescale else units[j, WIDTH] * stretch * stride * dice[7] / 2
        new[CENTRE], new[WIDTH] = units[j, CENTRE] + shift, units[j, WIDTH] * stretch**2
        new[SPREAD] = units[j, SPREAD] * (math.exp(dice[6]) if rescale else 1.0)
        odds = _log_prior(cells, new, j >= DIRECT)[0] - _log_prior(cells, units[j], j >= DIRECT)[0]
        return j, rows, -np.inf if units[j, SPREAD] == OFF else odds
    adds, removes = kind < 0.375, kind >= 0.25  # both at once replace a unit
    j, odds = DIRECT + int(dice[1] * (rows - DIRECT)) if removes else rows, 0.0
    if rows == (DIRECT if removes else MOST_ROWS):
        return j, rows, -np.inf
    if adds:
        place = dice[2] * len(cells.middles)
        start, cell = cells.edges[int(place)], cells.edges[int(place) + 1] - cells.edges[int(place)]
        narrowest, widest = _width_range(cell)
        new[CENTRE] = start + (place - int(place)) * cell
        new[WIDTH] = narrowest * (widest / narrowest) ** dice[3]
        new[SPREAD] = fresh_spread
        side = (dice[4] * (1 + EDGE_ODDS * (left + right)) - 1) / EDGE_ODDS
        if side >= 0:
            end, inner = (0, 1) if left and side < 1 else (-1, -2)
            new[CENTRE] = cells.edges[end]
            new[WIDTH] = -abs(cells.edges[end] - cells.edges[inner]) / 2
        odds += _log_prior(cells, new, j >= DIRECT)[1] + math.log(UNIT_ODDS / 2)
    if removes:
        odds -= _log_prior(cells, units[j], j >= DIRECT)[1] + math.log(UNIT_ODDS / 2)
    return j, rows + int(adds) - int(removes), odds


@loop
def _advance(
    cells: Cells, chain: Chain, fit: Fit, trial: Fit, rows: int, dice: Array
) -> tuple[int, bool]:
    """One step for each row of `dice`. Returns the rows in use, and whether the fits swapped."""
    swapped = False
    for step in range(len(dice)):
        j, count, odds = _propose(cells, chain.units, rows, dice[step])
        needed = math.log(dice[step, 5]) - odds
        if not needed < np.inf:
            continue
        spare = count if count < rows else rows
        if count >= rows:
            _activate(cells, chain, j, spare)
        _swap(chain, j, spare)
        for a in range(rows):
            trial.target[a] = fit.target[a]
            for b in range(rows):
                trial.curvature[a, b] = fit.curvature[a, b]
        _enter_row(chain, fit, trial, j, count)
        _solve(chain, trial, count)
        # Most proposals fail on the quadratic model already, which costs a tenth of a refit.
        promising = trial.evidence[1] - fit.evidence[1] > needed - 0.3
        if promising and _reaches(cells, chain, trial, count, fit.evidence[0] + needed):
            fit, trial, rows, swapped = trial, fit, count, not swapped
        else:
            _swap(chain, j, spare)
    return rows, swapped


def networks(
    cells: Cells, effort: float, burn_in: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """The chain's network after each spell of `effort`, and the variance of its ln f by cell."""
    size, count = MOST_ROWS + 1, len(cells.middles)
    fit, trial = (
        Fit(*map(np.zeros, [(size,), (size, size), (size,), (count,), (count,), (2,)]))
        for _ in range(2)
    )
    units, x, *scratch = map(np.zeros, [(size, 3), (size, count), (size, size), (size,), (count,)])
    chain = Chain(units, x, np.full((size, 2), (0, count), np.uintp), *scratch)
    rows, usual = DIRECT, 0.0
    chain.units[:rows, SPREAD] = 100, np.exp(LOG_SPREAD), np.exp(LOG_SPREAD)
    chain.outputs[:rows] = cells.middles ** np.arange(rows)[:, None]
    if not _reaches(cells, chain, fit, rows, -np.inf):
        raise FloatingPointError("The fit diverged: no Gaussian could be fitted as a start.")
    for spell in itertools.count():
        # A spell's length must not follow the present size, or large networks would linger.
        usual += (rows - usual) / max(spell - burn_in, 1)
        steps = int(effort / (1.5 + usual * (count / 2500 + usual / 170)))
        dice = np.hstack([rng.random((steps, 6)), rng.standard_normal((steps, 2))])
        rows, swapped = _advance(cells, chain, fit, trial, rows, dice)
        fit, trial = (trial, fit) if swapped else (fit, trial)
        if spell < burn_in:
            continue
        precision = fit.curvature[:rows, :rows] + np.diag(chain.units[:rows, SPREAD] ** -2)
        root = lapack.dtrtri(np.linalg.cholesky(precision), lower=True)[0]
        draw = rng.standard_normal(size)[:rows] @ root
        variance = np.square(root @ chain.outputs[:rows]).sum(axis=0)
        yield np.column_stack([chain.units[:rows, :2], fit.weights[:rows], draw]), variance
