"""Point masses: which values hold one, and how they combine with the density of the rest."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from neuraldensity.data.tally import FLOAT_NOISE, Tally
from neuraldensity.numerics.arrays import Array, Indices, Mask

FEWEST_ROWS, LEAST_SHARE = 8, 0.005
ABOVE_NEIGHBOURS = 6  # times as many rows as the values beside it
# Heaps come in families. A point mass has this many times the surplus of the fifth largest pile,
# unless it is overwhelming. Less will do at either end, where floors and ceilings collect rows.
FAMILY, ABOVE_FAMILY, ABOVE_FAMILY_AT_AN_END, OVERWHELMING = 5, 8, 2, 0.25
FEWEST_OTHERS = 5  # with fewer other values, a column is coarsely rounded and nothing more
# A list, such as of prices, has uneven gaps, and far more rows at a value than any copying makes.
LIST_ROWS, LIST_ROWS_PER_VALUE = 100, 3
UNEVEN = 0.3  # the usual change in ln(gap): 0 on a grid, and 1.1 between random values


def find_masses(tally: Tally) -> Mask:
    """Whether each value repeats far more often than a smooth law, heaps or copies explain."""
    rows, total = tally.repeats, tally.repeats.sum()
    if rows.max() < FEWEST_ROWS:
        return np.zeros(len(rows), dtype=bool)
    if _is_a_list(tally):
        return np.ones(len(rows), dtype=bool)
    beside = np.maximum(np.r_[0, rows[:-1]], np.r_[rows[1:], 0])
    family = np.sort(rows - beside)[-FAMILY:].min()
    needed = np.full(len(rows), ABOVE_FAMILY * family)
    needed[[0, -1]] = ABOVE_FAMILY_AT_AN_END * family
    found = rows >= np.maximum(ABOVE_NEIGHBOURS * (beside + 1), LEAST_SHARE * total)
    found &= rows >= np.minimum(needed, OVERWHELMING * total)
    return found & (np.count_nonzero(~found) >= FEWEST_OTHERS)


def _is_a_list(tally: Tally) -> bool:
    if len(tally.values) < FEWEST_OTHERS:  # too few to show any shape, such as yes and no
        return bool(tally.rows.mean() >= FEWEST_ROWS)
    if tally.rows.mean() < max(LIST_ROWS, LIST_ROWS_PER_VALUE * len(tally.values)):
        return False
    changes = np.abs(np.diff(np.log(np.diff(tally.values))))
    return bool(np.median(changes) > UNEVEN)


class PointMasses(NamedTuple):
    """Sorted values, with their shares of all the weight.

    `cdf` and `ppf` treat them as exact. A density must be finite and integrate to one, so
    `logpdf` shows each as a narrow box.
    """

    values: Array
    shares: Array
    boxes: Array  # a row (low, high) for each
    least_rest: float = 0.0  # the share that `logpdf` keeps for values never seen

    @classmethod
    def none(cls) -> "PointMasses":
        return cls(np.empty(0), np.empty(0), np.empty((0, 2)))

    @property
    def rest(self) -> float:
        return max(1 - float(self.shares.sum()), 0.0)

    def at(self, x: Array) -> Indices:
        """The number of the mass that each value is, or -1."""
        noise = np.minimum(FLOAT_NOISE * np.abs(self.values), np.diff(self.boxes)[:, 0] / 2)
        return _interval_of(x, self.values - noise, self.values + noise)

    def box_of(self, x: Array) -> Indices:
        """The number of the box that holds each value, or -1."""
        return _interval_of(x, *self.boxes.T)

    def logpdf(self, rest_logs: Array, x: Array) -> Array:
        if not len(self.values):
            return rest_logs
        logs = rest_logs + np.log(max(self.rest, self.least_rest))
        box = self.box_of(x)
        heights = np.log(self.shares / np.diff(self.boxes)[:, 0])
        logs[box >= 0] = np.logaddexp(logs[box >= 0], heights[box[box >= 0]])
        return logs

    def cdf(self, rest_cdf: Callable[[Array], Array], x: Array) -> Array:
        if not len(self.values):
            return rest_cdf(x)
        jumps = np.r_[0, self.shares.cumsum()]
        below = jumps[np.searchsorted(self.values, x, side="right")]
        return (below + self.rest * rest_cdf(x)) / (jumps[-1] + self.rest)

    def ppf(
        self, rest_cdf: Callable[[Array], Array], rest_ppf: Callable[[Array], Array], q: Array
    ) -> Array:
        if not len(self.values):
            return rest_ppf(q)
        tops = self.cdf(rest_cdf, self.values)
        passed = np.searchsorted(tops, q)  # the number of masses wholly below each level
        following = np.minimum(passed, len(tops) - 1)
        within = (passed < len(tops)) & (q >= (tops - self.shares)[following] - FLOAT_NOISE)
        if self.rest < FLOAT_NOISE:
            return np.where(np.isnan(q), np.nan, self.values[following])
        levels = (q - np.r_[0, self.shares.cumsum()][passed]) / self.rest
        return np.where(within, self.values[following], rest_ppf(levels.clip(0, 1)))

    def stored(self) -> dict[str, Any]:
        return {
            "values": self.values,
            "shares": self.shares,
            "boxes": self.boxes,
            "least_rest": self.least_rest,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "PointMasses":
        return cls(stored["values"], stored["shares"], stored["boxes"], stored["least_rest"])


def _interval_of(x: Array, lows: Array, highs: Array) -> Indices:
    last = np.searchsorted(lows, x, side="right") - 1
    return np.where(x <= np.r_[highs, -np.inf][last], last, -1)
