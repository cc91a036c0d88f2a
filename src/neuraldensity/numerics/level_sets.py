"""Moments and level sets of a distribution that has been cut into small pieces.

The region above a level of the density is the highest-density region of Hyndman (1996),
"Computing and graphing highest density regions".
"""

from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array, Indices, Mask

TIE = 1e-9  # log-densities this close are level: a flat density is flat only up to rounding


class Slices(NamedTuple):
    """A distribution of one variable in adjoining slices, along the first axis of each field."""

    left: Array
    right: Array  # equal to `left` for a point mass
    masses: Array
    logs: Array  # the log-density at the middle

    def column(self, j: int) -> "Slices":
        """One of several distributions, without the slices that have neither width nor mass."""
        one = Slices(*(field[:, j] for field in self))
        real = (one.left < one.right) | (one.masses > 0)
        return Slices(*(field[real] for field in one))

    def middles(self) -> Array:
        return self.left / 2 + self.right / 2

    def mean(self) -> Array:
        return np.average(self.middles(), axis=0, weights=self.masses)

    def std(self) -> Array:
        terms = (self.middles() - self.mean()) * np.sqrt(self.masses / self.masses.sum(axis=0))
        return np.hypot.reduce(terms, axis=0)  # squares would overflow in huge units

    def mode(self) -> float:
        return float(self.middles()[self._densest_first()[0]])

    def densest(self, level: float) -> Mask:
        """The fewest of the densest slices that hold the mass `level`."""
        order = self._densest_first()
        before = np.cumsum(self.masses[order]) - self.masses[order]
        chosen = np.zeros(len(order), dtype=bool)
        chosen[order] = before < level - TIE
        return chosen

    def intervals(self, chosen: Mask) -> Array:
        """A row (low, high) for each run of chosen slices."""
        starts, stops = np.flatnonzero(np.diff(np.r_[False, chosen, False])).reshape(-1, 2).T
        return np.column_stack([self.left[starts], self.right[stops - 1]])

    def _densest_first(self) -> Indices:
        """Of slices that are level the central ones lead, so that a plateau gives one interval."""
        off_centre = np.abs(np.cumsum(self.masses) - self.masses / 2 - 0.5)
        return np.lexsort([off_centre, -np.round((self.logs - self.logs.max()) / TIE)])


class Ranking(NamedTuple):
    """The distribution of the log-density at a draw.

    Below the lowest level that is well resolved, it is continued by an exponential with the same
    mean. That is exact for a Laplace or a Pareto tail, and it keeps far rows in order.
    """

    logs: Array  # rising
    below: Array  # the mass at or below each
    depth: float  # how far below `logs[0]` the rest lies on average

    @classmethod
    def of(cls, logs: Array, masses: Array, solid: Mask, resolved: float) -> "Ranking":
        """From pieces of a distribution. `solid` marks those that lie wholly at their level."""
        order = np.flatnonzero((masses > 0) & np.isfinite(logs))
        order = order[np.argsort(logs[order])]
        logs, masses = logs[order], masses[order] / masses[order].sum()
        below = np.cumsum(masses) - np.where(solid[order], 0, masses / 2)
        first = int(np.searchsorted(below, resolved))
        depth = masses[:first] @ (logs[first] - logs[:first]) / below[first]
        return cls(logs[first:], np.minimum(below[first:], 1), max(float(depth), TIE))

    def p_values(self, logs: Array) -> Array:
        shortfall = np.minimum(logs + TIE - self.logs[0], 0)
        with np.errstate(over="ignore"):
            tail = np.exp(shortfall / self.depth)
        return np.interp(logs + TIE, self.logs, self.below, right=1) * tail
