"""Format 1 of `NeuralDensity` for one variable: it held the sampled models, not their mean."""

from dataclasses import dataclass

import numpy as np

from neuraldensity.data.warp import Warp
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table, subdivided
from neuraldensity.storage.archive import Stored

BULK, KNEE = 3.6, 1.8
POLYNOMIAL_TERMS = 3
# For each shape of a mixture's component: its lean, the weight of its tails, and its squeeze.
SHAPES = np.array([[0, 0, 1], [-0.5, 0, 1], [0.5, 0, 1], [0, 0.45, 1.27]])
LEAN_OFFSET = 2.215
LOG_TOLERANCE = 2e-3
TAIL_DEPTH, TAIL_KNOTS = 30, 17
BAND_KNOTS = 6  # in each cell
POINTS_AT_ONCE = 512


def tabulated(old: Stored, support: Array) -> Stored:
    warp = Warp(old["warp"]["centre"], old["warp"]["scale"], BULK, KNEE)
    curve = _Curve(old, warp)
    table = Table.of(curve.logpdf, curve.knots().clip(*support), LOG_TOLERANCE)
    starts, heights, rates = old["tails"].T
    heights = heights + curve.log_scale(old["edges"][[0, -1]]) - np.log(table.mass)
    error_at, errors = curve.errors()
    return {
        "warp": {"centre": warp.centre, "scale": warp.scale, "bulk": BULK, "knee": KNEE},
        "knots": table.knots,
        "log_density": table.logs - np.log(table.mass),
        "tails": {"starts": starts, "log_heights": heights, "rates": rates},
        "band": {"knots": error_at, "errors": errors},
    }


def _logsplines(models: Stored, u: Array) -> Array:
    """Each model's ln f, and a draw of its error: shape (2, models, points)."""
    units, starts = models["units"].astype(float), models["starts"]
    centre, width = units[:, :1], units[:, 1:2]
    with np.errstate(all="ignore"):
        t = (u - centre) * np.copysign(1 / width, centre)
        ramps = np.where(t > 1, t, np.maximum(t + 1, 0) ** 2 / 4)
        poles = np.log(np.maximum(np.abs(u - centre), -width) / (np.abs(centre) + 0.5))
    terms = np.where(width < 0, poles, ramps)  # a negative width marked a pole
    for power in range(POLYNOMIAL_TERMS):
        terms[starts[:-1] + power] = u**power
    return np.add.reduceat(units.T[2:, :, None] * terms, starts[:-1], axis=1)


def _mixtures(models: Stored, u: Array) -> Array:
    centre, width, weight, shape = models["units"].astype(float).T[:, :, None]
    lean, tail, squeeze = np.moveaxis(SHAPES[shape.astype(int)], -1, 0)
    t = (u - centre) / width * squeeze
    root = np.sqrt(t * t + 4)
    z = t * (1 - tail + 2 * tail / root) - lean * (root - LEAN_OFFSET)
    slope = 1 - tail + (8 * tail / root**2 - lean * t) / root
    terms = weight / width * squeeze * slope * np.exp(-z * z / 2)
    return np.add.reduceat(terms, models["starts"][:-1])


def _in_parts(points: Array) -> list[Array]:
    return np.array_split(points, len(points) // POINTS_AT_ONCE + 1)


@dataclass
class _Curve:
    old: Stored
    warp: Warp

    def members(self, u: Array) -> tuple[Array, Array]:
        """Each model's density of u, and the draws of the logsplines' errors."""
        logs, draws = _logsplines(self.old["ramps"], u)
        heights = np.vstack([np.exp(np.minimum(logs, 100)), _mixtures(self.old["bells"], u)])
        return heights * self.old["factors"][:, None], draws

    def mean(self, u: Array) -> Array:
        return self.old["shares"] @ self.members(u)[0] + self.old["floor"]

    def correction(self, u: Array) -> tuple[Array, Array]:
        """A factor on the density, and its relative error."""
        if not self.old["misfit"].size:
            return np.ones(len(u)), np.zeros(len(u))
        middles = (self.old["edges"][1:] + self.old["edges"][:-1]) / 2
        factors, errors = self.old["misfit"]
        return np.interp(u, middles, factors), np.interp(u, middles, errors)

    def log_scale(self, u: Array) -> Array:
        return np.log(self.correction(u)[0]) + np.log1p(-self.old["spikes"][:, 2].sum())

    def logpdf(self, x: Array) -> Array:
        u = self.warp.forward(x)
        (left, right), heights, rates = self.old["tails"].T
        side = (u > right).astype(int)
        logs = heights[side] - rates[side] * np.abs(u - np.clip(u, left, right))
        inside = (left <= u) & (u <= right)
        logs[inside] = np.log(np.concatenate([self.mean(part) for part in _in_parts(u[inside])]))
        logs += self.log_scale(u) + self.warp.log_slope(u)
        for low, high, mass in self.old["spikes"]:
            logs[(low <= x) & (x <= high)] = np.log(mass / (high - low))
        return logs

    def knots(self) -> Array:
        (left, right), _, rates = self.old["tails"].T
        body = subdivided(self.old["edges"], 2)
        reach = np.linspace(0, 1, TAIL_KNOTS)[:, None] * (TAIL_DEPTH / rates) * [-1, 1]
        u = np.r_[body[(left < body) & (body < right)], np.ravel(reach + [left, right])]
        if self.old["misfit"].size:  # corrections went on past the table, to the last cells
            u = np.r_[u, body[(body < u.min()) | (body > u.max())]]
        with np.errstate(over="ignore"):
            return np.nan_to_num(np.r_[self.warp.inverse(u), _sides(self.old["spikes"][:, :2])])

    def spread(self, u: Array) -> Array:
        members, draws = self.members(u)
        roots = np.sqrt(members / (self.old["shares"] @ members + self.old["floor"]))
        roots[: len(draws)] *= 1 + draws / 2
        return np.sqrt(self.old["shares"] @ (roots - 1) ** 2)

    def errors(self) -> tuple[Array, Array]:
        """Knots in u, and the relative error of the density's square root at each."""
        cells = subdivided(self.old["edges"], BAND_KNOTS)
        grid = np.unique(np.clip(cells, *self.old["tails"][:, 0]))
        spreads = np.concatenate([self.spread(part) for part in _in_parts(grid)])
        boxes = self.warp.forward(self.old["spikes"][:, :2])
        u = np.unique(np.r_[grid, cells, _sides(boxes)])
        errors = np.hypot(np.interp(u, grid, spreads), self.correction(u)[1] / 2)
        for (low, high), mass in zip(boxes, self.old["spikes"][:, 2], strict=True):
            variance = (1 - mass) / (mass * self.old["n_effective"])
            errors[(low <= u) & (u <= high)] = np.sqrt(variance) / 2
        return u, errors


def _sides(boxes: Array) -> Array:
    """Both ends of each box, and the numbers just outside them."""
    return np.ravel([boxes, np.nextafter(boxes, [-np.inf, np.inf])])
