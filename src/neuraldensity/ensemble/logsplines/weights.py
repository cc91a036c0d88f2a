"""The best weights for a set of units, and the evidence for that set.

A cell's count is Poisson, with the mean exposure * f. So the log-likelihood is sum ln f(u_i) less
n times the integral of f: a soft constraint with nothing to tune, for the best f integrates to one
(Silverman 1982). It is concave in the weights, which Laplace's method integrates out.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.logsplines.units import RAMP, UNIT, Units, fill_outputs
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import inlined, loop
from neuraldensity.numerics.elementary import exp

MOST_STEPS = 40  # of Newton's method, halved ones included
CONVERGED = 0.03  # the log-likelihood that the next step would gain
ROUNDING = 0.01  # a gain further below zero means that the equations could not be solved
# A trial is given up when this many times the next step's gain, plus a margin, would not save it.
OPTIMISM, MARGIN = 3.0, 1.0


class Design(NamedTuple):
    """The units, a row each, and their outputs at the cells."""

    units: Units
    outputs: Array
    firsts: NDArray[np.uintp]  # a row's outputs are zero before this cell
    lasts: NDArray[np.uintp]  # and from this one on

    @classmethod
    def empty(cls, rows: int, cells: int) -> "Design":
        spans = np.zeros((2, rows), np.uintp)
        return cls(np.zeros(rows, UNIT), np.zeros((rows, cells)), *spans)


class Fit(NamedTuple):
    """Weights, and the quadratic model of the log-likelihood around them."""

    weights: Array
    curvature: Array
    target: Array  # the model's best weights solve (curvature + prior precision) w = target
    expected: Array  # counts, for each cell
    response: Array  # each cell's part in the target

    @classmethod
    def empty(cls, rows: int, cells: int) -> "Fit":
        return cls(*map(np.zeros, [(rows,), (rows, rows), (rows,), (cells,), (cells,)]))


class Scratch(NamedTuple):
    factor: Array  # Cholesky's, of the weights' precision, below the diagonal
    inverse_diagonal: Array  # one over that factor's diagonal
    previous: Array  # weights
    by_cell: Array

    @classmethod
    def empty(cls, rows: int, cells: int) -> "Scratch":
        return cls(np.zeros((rows, rows)), np.zeros(rows), np.zeros(rows), np.zeros(cells))


class Evidence(NamedTuple):
    """Logarithms, but for a constant."""

    laplace: float
    quadratic: float  # by the quadratic model alone: cheap, and good for comparing close sets


@loop
def activate(cells: Cells, design: Design, row: int) -> None:
    """Fill in the outputs of the unit in `row`."""
    unit, out = design.units[row], design.outputs[row]
    fill_outputs(unit, cells.middles, out)
    silent = 0
    if unit.kind == RAMP:
        for i in range(len(out)):
            silent += out[i] == 0
    first = silent if unit.centre >= 0 else 0
    design.firsts[row], design.lasts[row] = first, first + len(out) - silent


@loop
def enter_row(design: Design, about: Fit, fit: Fit, row: int, rows: int, scratch: Scratch) -> None:
    """Write a row of the quadratic model in `fit`, about the expected counts of `about`."""
    outputs, weighted = design.outputs, scratch.by_cell
    first, last = design.firsts[row], design.lasts[row]
    total = 0.0
    for i in range(first, last):
        weighted[i] = outputs[row, i] * about.expected[i]
        total += outputs[row, i] * about.response[i]
    fit.target[row] = total
    for other in range(rows):
        total = 0.0
        for i in range(max(first, design.firsts[other]), min(last, design.lasts[other])):
            total += weighted[i] * outputs[other, i]
        fit.curvature[row, other] = fit.curvature[other, row] = total


@loop
def factorise(design: Design, fit: Fit, rows: int, scratch: Scratch) -> float:
    """Cholesky's method on the weights' precision. Returns the log of Occam's penalty."""
    factor, inverse, penalty = scratch.factor, scratch.inverse_diagonal, 0.0
    for i in range(rows):
        for j in range(i + 1):
            rest = fit.curvature[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest * inverse[j]
            else:
                variance = design.units[i].spread ** 2
                inverse[i] = 1 / math.sqrt(rest + 1 / variance)
                penalty += math.log(1 + rest * variance) / 2
    return penalty


@loop
def maximise_model(design: Design, fit: Fit, rows: int, scratch: Scratch) -> tuple[float, float]:
    """Move the weights to the top of the quadratic model. Returns its height, and the penalty."""
    penalty = factorise(design, fit, rows, scratch)
    factor, inverse, weights = scratch.factor, scratch.inverse_diagonal, fit.weights
    height = 0.0
    for i in range(rows):
        rest = fit.target[i]
        for k in range(i):
            rest -= factor[i, k] * weights[k]
        weights[i] = rest * inverse[i]
        height += weights[i] ** 2 / 2
    for i in range(rows - 1, -1, -1):
        weights[i] *= inverse[i]
        for k in range(i):
            weights[k] -= factor[i, k] * weights[i]
    return height, penalty


@loop
def _log_posterior(cells: Cells, design: Design, fit: Fit, rows: int, logs: Array) -> float:
    """The log-likelihood less the weights' prior cost. It also refreshes the expected counts."""
    total = 0.0
    for i in range(len(logs)):
        logs[i] = 0.0
    for row in range(rows):
        weight = fit.weights[row]
        total -= (weight / design.units[row].spread) ** 2 / 2
        for i in range(design.firsts[row], design.lasts[row]):
            logs[i] += weight * design.outputs[row, i]
    for i in range(len(logs)):
        expected = cells.exposure[i] * exp(logs[i])
        total += cells.counts[i] * logs[i] - expected
        fit.expected[i] = expected
        fit.response[i] = expected * (logs[i] - 1) + cells.counts[i]
    return total


@inlined
def _promised_gain(design: Design, fit: Fit, previous: Array, rows: int) -> float:
    """What the quadratic model gains from the `previous` weights to its top."""
    gain = 0.0
    for row in range(rows):
        slope = fit.target[row] - previous[row] / design.units[row].spread ** 2
        for other in range(rows):
            slope -= fit.curvature[row, other] * previous[other]
        gain += slope * (fit.weights[row] - previous[row]) / 2
    return gain


@loop
def refit(
    cells: Cells, design: Design, fit: Fit, rows: int, needed: float, scratch: Scratch
) -> Evidence:
    """Newton's method from the present weights, given up once it cannot reach `needed`."""
    weights, previous, best = fit.weights, scratch.previous, -np.inf
    for row in range(rows):
        previous[row] = 0.0
    for _ in range(MOST_STEPS):
        value = _log_posterior(cells, design, fit, rows, scratch.by_cell)
        if not value > best:  # the step overshot
            for row in range(rows):
                weights[row] = (weights[row] + previous[row]) / 2
            continue
        best = value
        for row in range(rows):
            previous[row] = weights[row]
            enter_row(design, fit, fit, row, row + 1, scratch)
        height, penalty = maximise_model(design, fit, rows, scratch)
        gain = _promised_gain(design, fit, previous, rows)
        if not (gain > -ROUNDING and value - penalty + OPTIMISM * gain + MARGIN > needed):
            break
        if gain < CONVERGED:
            for row in range(rows):
                weights[row] = previous[row]
            return Evidence(value - penalty + gain, height - penalty)
    return Evidence(-np.inf, -np.inf)


@loop
def fill_variances(
    design: Design, fit: Fit, rows: int, scratch: Scratch, solved: Array, out: Array
) -> None:
    """The variance of ln f at each cell that comes from the weights. `solved` is scratch."""
    factorise(design, fit, rows, scratch)
    for i in range(len(out)):
        out[i] = 0.0
    for row in range(rows):
        for i in range(len(out)):
            solved[row, i] = design.outputs[row, i]
        for other in range(row):
            for i in range(len(out)):
                solved[row, i] -= scratch.factor[row, other] * solved[other, i]
        for i in range(len(out)):
            solved[row, i] *= scratch.inverse_diagonal[row]
            out[i] += solved[row, i] ** 2
