"""Lookup tables that give any one-variable density a fast `cdf`, `ppf` and `sample`."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import exprel

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined, loop

SLOTS = 2**14
MOST_KNOTS, MOST_PARTS = 50_000, 64
# For an interval's mass. The relative bound keeps far quantiles right, where the other is silent.
MASS_TOLERANCE, RELATIVE_TOLERANCE, NO_MASS = 2e-7, 1e-2, 1e-14
LENIENT_DEPTH = 25  # where an interval's ln(mass) is lower still, the log tolerance grows with it
GRADING = 3.1  # over two, so that halving a cell does not force its neighbours to follow
LOG_DENSITY, CDF, PPF = range(3)


class Axis(NamedTuple):
    """Sorted knots, with a guide that finds a value's interval in about one step."""

    knots: Array
    guide: NDArray[np.uint32]
    centre: float
    scale: float

    @classmethod
    def over(cls, knots: Array) -> "Axis":
        lower, centre, upper = knots[np.arange(2, 5) * len(knots) // 6]
        knots, guide = np.array(knots, dtype=np.float64), np.zeros(SLOTS + 2, np.uint32)
        axis = cls(knots, guide, centre, upper - lower or 1.0)
        _count_inner_knots(axis)
        np.cumsum(guide, out=guide)
        return axis


@inlined
def _slot(axis: Axis, x: float) -> np.uint32:
    offset = x - axis.centre
    return np.uint32((offset / (abs(offset) + axis.scale) + 1) * (SLOTS / 2))


@loop
def _count_inner_knots(axis: Axis) -> None:
    for i in range(1, len(axis.knots) - 1):
        axis.guide[_slot(axis, axis.knots[i]) + np.uint32(1)] += 1


@inlined
def locate(axis: Axis, x: float) -> int:
    """The interval between knots that holds the finite value `x`, or the nearest one."""
    slot = _slot(axis, x)
    first, last = np.uint32(axis.guide[slot]), np.uint32(axis.guide[slot + np.uint32(1)])
    while last - first > 1:
        middle = np.uint32((first + last + 1) >> 1)
        first, last = (middle, last) if x >= axis.knots[middle] else (first, np.uint32(middle - 1))
    return last if x >= axis.knots[last] else first  # type: ignore[return-value]


@compiled
def _look_up(axis: Axis, terms: Array, kind: int, queries: Array, out: Array) -> None:
    knots = axis.knots
    for n in range(len(queries)):
        query = queries[n]
        if not knots[0] <= query <= knots[-1]:
            out[n] = np.nan
            continue
        i = locate(axis, query)
        past = (query - knots[i]) * terms[i, 3]  # the share of the interval
        if kind == PPF:  # the root of the quadratic below, in a form that does not cancel
            start = terms[i, 2]
            past = 2 * past / (start + math.sqrt(start * start + 4 * (1 - start) * past) + 1e-300)
        elif kind == CDF:
            past *= terms[i, 2] + (1 - terms[i, 2]) * past
        out[n] = terms[i, 0] + terms[i, 1] * past


class Table:
    """A density whose logarithm is `logs` at sorted `knots`. `mass` is its integral over them."""

    @classmethod
    def of(
        cls, logpdf: Callable[[Array], Array], knots: Array, log_tolerance: float = np.inf
    ) -> "Table":
        """Tabulate between the ends of `knots`, which must be close enough to see each peak.

        Intervals are halved until a straight line gives their mass, and their log-density if
        `log_tolerance` is set.
        """
        return cls(*refined(logpdf, knots, log_tolerance, MASS_TOLERANCE))

    @classmethod
    def log_linear(cls, knots: Array, logs: Array) -> "Table":
        """The density whose logarithm is straight between the knots."""
        masses = log_linear_masses(knots, logs)
        errors = masses * np.diff(logs) ** 2 / 12  # of the trapezoid rule, which a table uses
        allowed = np.minimum(MASS_TOLERANCE, RELATIVE_TOLERANCE * masses) + NO_MASS
        parts = np.ceil(np.cbrt(errors / allowed)).clip(1, MOST_PARTS).astype(np.int64)
        ranks = np.arange(len(knots))
        places = np.interp(np.arange(parts.sum() + 1), np.r_[0, parts.cumsum()], ranks)
        return cls(*(np.interp(places, ranks, each) for each in (knots, logs)))

    def __init__(self, knots: Array, logs: Array) -> None:
        x, self.logs = knots, logs
        density = np.exp(logs)
        pairs = density[:-1] + density[1:]
        cumulative = np.r_[0, np.cumsum(np.diff(x) * pairs / 2)]
        self.mass = float(cumulative[-1])
        if not 0 < self.mass < np.inf:
            raise FloatingPointError(f"The estimate is no density: its integral is {self.mass}.")
        cumulative /= self.mass
        start = np.divide(2 * density[:-1], pairs, out=np.ones_like(pairs), where=pairs > 0)

        def terms(source: Array, target: Array) -> Array:
            with np.errstate(invalid="ignore"):
                rates = 1 / np.maximum(np.diff(source), 1e-305)
                return np.column_stack([target[:-1], np.diff(target), start, rates])

        self.knots, along = x, Axis.over(x)
        self._parts = {
            LOG_DENSITY: (along, terms(x, logs - math.log(self.mass))),
            CDF: (along, terms(x, cumulative)),
            PPF: (Axis.over(cumulative), terms(cumulative, x)),
        }

    def _at(self, kind: int, queries: Array) -> Array:
        out = np.empty(len(queries))
        _look_up(*self._parts[kind], kind, np.require(queries, np.float64, ["C", "W"]), out)
        return out

    def logpdf(self, x: Array) -> Array:
        """The interpolated log-density, and NaN beyond the knots."""
        return self._at(LOG_DENSITY, x)

    def cdf(self, x: Array) -> Array:
        found = self._at(CDF, x)
        found[x <= self.knots[0]], found[x >= self.knots[-1]] = 0, 1
        return np.minimum(found, 1, out=found)

    def ppf(self, q: Array) -> Array:
        found = self._at(PPF, q)
        return np.minimum(found, self.knots[-1], out=found)


def log_linear_masses(knots: Array, logs: Array) -> Array:
    """The exact integrals between the knots, of a density whose logarithm is straight there."""
    highest, falls = np.maximum(logs[:-1], logs[1:]), np.abs(np.diff(logs))
    return np.diff(knots) * np.exp(highest) * exprel(-falls)


def refined(
    logpdf: Callable[[Array], Array],
    knots: Array,
    log_tolerance: float,
    mass_tolerance: float = np.inf,
) -> tuple[Array, Array]:
    """Knots, and the log-density at each, between which straight lines are close enough."""
    x = np.unique(knots)
    logs = logpdf(x)
    rough = np.arange(len(x) - 1)
    while len(rough) and len(x) < MOST_KNOTS:
        middles = x[rough] / 2 + x[rough + 1] / 2
        can_split = (x[rough] < middles) & (middles < x[rough + 1])
        rough, middles = rough[can_split], middles[can_split]
        left, found, right = logs[rough], logpdf(middles), logs[rough + 1]
        width = x[rough + 1] - x[rough]
        mass = np.exp(found) * width
        error = np.abs((np.exp(left) + np.exp(right)) / 2 * width - mass)
        split = error > np.minimum(mass_tolerance, RELATIVE_TOLERANCE * mass) + NO_MASS
        with np.errstate(invalid="ignore"):
            depth = np.maximum(-(found + np.log(width)) / LENIENT_DEPTH, 1)
            split |= np.abs((left + right) / 2 - found) > log_tolerance * depth
        x, logs = np.insert(x, rough + 1, middles), np.insert(logs, rough + 1, found)
        halves = (rough + np.arange(len(rough)))[split]
        rough = np.column_stack([halves, halves + 1]).ravel()
    return x, logs


def subdivided(edges: Array, parts: int) -> Array:
    """The edges, with each interval between them cut into equal parts."""
    places = np.arange(parts * (len(edges) - 1) + 1) / parts
    return np.interp(places, np.arange(len(edges)), edges)


def too_abrupt(widths: Array) -> NDArray[np.bool]:
    """Whether each cell is far wider than a neighbour, so that a peak's flank could hide in it."""
    neighbour = np.minimum(np.r_[np.inf, widths[:-1]], np.r_[widths[1:], np.inf])
    return widths > GRADING * neighbour
