"""Each column's change of variable, x to z, under which the column looks like a standard Gaussian.

A `Bend` is gentle, and keeps linear relations between columns (Johnson 1949). `Scores` follow the
column's own curve, with all its peaks, edges and point masses, and leave only the dependence to be
modelled: a copula (Sklar 1959). Both are straight beyond the data's reach, so that the model's
exponential tails in z are exponential in x too, and every moment of its draws is finite.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from neuraldensity.ensemble.marginal import Marginal
from neuraldensity.numerics.arrays import Array, Indices, Mask

FARTHEST = 1e4  # in z: only the background has any density left there
SCORE_STEP = 0.01  # in z, between the first knots; the density then has steps of about 1%
CROOKED = 0.1  # an interval is halved if its middle is off the straight line by this share
FINEST_STEP = 1e-5  # in z: about the mass that a gap between clusters is given
HALVINGS = 20
END_KNOTS = 10  # the straight ends have the slope of this many outermost intervals
LEAST_RISE = 1e-9  # in z, from knot to knot, even across a stretch with no mass


@dataclass(frozen=True)
class Bend:
    """z = gain (asinh((x - centre) / knee) - shift) between `low` and `high`, straight beyond."""

    centre: float
    knee: float
    shift: float
    gain: float
    low: float
    high: float

    def _slope(self, within: Array) -> Array:
        return self.gain / np.hypot(within - self.centre, self.knee)

    def forward(self, x: Array, level: Array | float | None = None) -> Array:
        """`level` is for `Scores`."""
        x = np.nan_to_num(x, nan=np.nan)  # an infinity becomes the largest number
        within = np.clip(x, self.low, self.high)
        with np.errstate(over="ignore"):
            bent = self.gain * (np.arcsinh((within - self.centre) / self.knee) - self.shift)
            return np.clip(bent + (x - within) * self._slope(within), -FARTHEST, FARTHEST)

    def inverse(self, z: Array) -> Array:
        inner = np.clip(z, *self.forward(np.array([self.low, self.high])))
        within = self.centre + self.knee * np.sinh(inner / self.gain + self.shift)
        return within + (z - inner) / self._slope(within)

    def log_slope(self, x: Array) -> Array:
        """ln dz/dx."""
        return np.log(self._slope(np.clip(x, self.low, self.high)))

    def stored(self) -> dict[str, Any]:
        names = "centre", "knee", "shift", "gain", "low", "high"
        return {"kind": "bend"} | {name: float(getattr(self, name)) for name in names}


@dataclass(frozen=True)
class Scores:
    """z is the Gaussian quantile of x's level, in straight lines between knots.

    A point mass is two knots at one x: it stands for the whole stretch of z between them.
    """

    x: Array
    z: Array
    boxes: Array  # a row (low, high) for each point mass, over which `logpdf` shows it spread

    @classmethod
    def of(cls, curve: Marginal, tail: float) -> "Scores":
        """They follow `curve` out to where the mass `tail` is left on each side."""
        reach, point_masses = -ndtri(tail), curve.masses.values

        def score(x: Array) -> Array:
            return ndtri(np.clip(curve.cdf(x), tail, 1 - tail))

        x = np.unique(curve.ppf(ndtr(np.linspace(-reach, reach, int(2 * reach / SCORE_STEP)))))
        x = np.union1d(x, np.r_[point_masses, np.nextafter(point_masses, -np.inf)])
        for _ in range(HALVINGS):
            z, middles = score(x), x[:-1] / 2 + x[1:] / 2
            error = np.abs(score(middles) - (z[:-1] + z[1:]) / 2)
            added = np.setdiff1d(middles[error > CROOKED * np.diff(z) + FINEST_STEP], x)
            if not len(added):
                break
            x = np.union1d(x, added)
        z = np.maximum.accumulate(score(x))
        z += LEAST_RISE * np.arange(len(z))
        x[np.searchsorted(x, point_masses) - 1] = point_masses

        few = min(END_KNOTS, len(x) - 1)
        before = x[0] - (x[few] - x[0]) / (z[few] - z[0]) * (FARTHEST + z[0])
        after = x[-1] + (x[-1] - x[-1 - few]) / (z[-1] - z[-1 - few]) * (FARTHEST - z[-1])
        if x[0] == x[1]:  # a point mass at an end takes the whole tail
            before, x, z = x[0], x[1:], z[1:]
        if x[-1] == x[-2]:
            after, x, z = x[-1], x[:-1], z[:-1]
        return cls(np.r_[before, x, after], np.r_[-FARTHEST, z, FARTHEST], curve.masses.boxes)

    @cached_property
    def _jumps(self) -> Indices:
        return np.flatnonzero(np.diff(self.x) == 0)

    @property
    def point_masses(self) -> Array:
        return self.x[self._jumps]

    @property
    def stretches(self) -> tuple[Array, Array]:
        """Where each point mass starts and ends in z."""
        return self.z[self._jumps], self.z[self._jumps + 1]

    def _in_boxes(self, x: Array, boxes: Array) -> tuple[Mask, Indices, Array, Array]:
        """Whether each x is in a box; for those that are, in which, and the levels at its ends."""
        box = np.searchsorted(boxes[:, 0], x, side="right") - 1
        found = x <= np.append(boxes[:, 1], np.nan)[box]
        below, above = ndtr(self.stretches)[:, box[found]]
        return found, box[found], below, above

    def forward(self, x: Array, level: Array | float | None = None) -> Array:
        """A point mass goes to the place in its stretch that has `level` of it below.

        Without a `level`, its whole box goes to the middle.
        """
        z = np.interp(x, self.x, self.z)
        exact = np.column_stack([self.point_masses, self.point_masses])
        found, _, below, above = self._in_boxes(x, self.boxes if level is None else exact)
        levels = np.broadcast_to(0.5 if level is None else level, x.shape)[found]
        z[found] = np.clip(ndtri(below + levels * (above - below)), -FARTHEST, FARTHEST)
        return z

    def inverse(self, z: Array) -> Array:
        return np.interp(z, self.z, self.x)

    def log_slope(self, x: Array) -> Array:
        """ln dz/dx."""
        with np.errstate(divide="ignore"):
            slopes = np.log(np.diff(self.z)) - np.log(np.diff(self.x))
        slopes[self._jumps] = 0  # reached only beyond the knots, where the model has no density
        logs = slopes[np.searchsorted(self.x[1:-1], x, side="right")]
        found, box, below, above = self._in_boxes(x, self.boxes)
        log_gaussian = -(ndtri((below + above) / 2) ** 2 + np.log(2 * np.pi)) / 2
        logs[found] = np.log((above - below) / np.diff(self.boxes)[box, 0]) - log_gaussian
        return logs

    def stored(self) -> dict[str, Any]:
        return {"kind": "scores", "x": self.x, "z": self.z, "boxes": self.boxes}


Coordinate = Bend | Scores


def coordinate_from_stored(stored: dict[str, Any]) -> Coordinate:
    if stored["kind"] == "scores":
        return Scores(stored["x"], stored["z"], stored["boxes"])
    return Bend(*(stored[name] for name in ("centre", "knee", "shift", "gain", "low", "high")))


def forward(coordinates: list[Coordinate], x: Array) -> Array:
    return np.column_stack([each.forward(column) for each, column in zip(coordinates, x.T)])


def inverse(coordinates: list[Coordinate], z: Array) -> Array:
    return np.column_stack([each.inverse(column) for each, column in zip(coordinates, z.T)])


def log_jacobian(coordinates: list[Coordinate], x: Array) -> Array:
    """Added to a log-density of z, it gives that of x."""
    slopes = (each.log_slope(column) for each, column in zip(coordinates, x.T))
    return sum(slopes, np.zeros(len(x)))


def box_of(coordinates: list[Coordinate], support: Array) -> Array:
    """The support in z, a row (low, high) for each column."""
    levels = np.array([0.0, 1.0])
    box = np.array([each.forward(ends, levels) for each, ends in zip(coordinates, support)])
    return np.where(np.isfinite(support) & (np.abs(box) < FARTHEST), box, [-np.inf, np.inf])
