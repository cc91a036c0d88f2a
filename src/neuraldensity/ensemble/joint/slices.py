"""One column's distribution when all the others are given: the joint density along a line.

Each row gets its own knots in z, halved where the log-density bends most. Between knots the
log-density is taken as straight, which gives the total mass, `cdf` and `ppf` in closed form.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import exprel

from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.coordinates import FARTHEST, Coordinate
from neuraldensity.ensemble.joint.model import Joint, in_chunks
from neuraldensity.numerics.arrays import Array, Indices

BODY = np.linspace(-4.5, 4.5, 25)  # the first knots in z
TAIL = np.geomspace(3, 3000, 6)  # and in scales of the background, on each side
LANDMARKS = 4  # each member's heaviest parts get knots too, so that no narrow peak is missed
AROUND = np.array([-2.5, 0, 2.5])  # in widths of such a part
ROUNDS, HALVED = 7, 14  # how many intervals are halved in each round
DEEPEST = 600.0  # in ln p below the peak; deeper counts as this deep
TAIL_FAVOUR = 0.7  # an interval's mass counts by this power, so that the tails get knots too
EMPTY = 1e-300  # keeps a division finite where two knots coincide
NODES = 3  # in each interval, for the moments
ROWS_AT_ONCE, POINTS_AT_ONCE = 400, 6000  # for one thread, within the cache


class Lines(NamedTuple):
    """The joint density along `column`, for each row of `x`. That column of `x` is ignored."""

    joint: Joint
    column: int
    x: Array

    def _background(self, values: Array) -> Array:
        joint = self.joint
        others = np.setdiff1d(np.arange(joint.given, self.x.shape[1]), self.column)
        coordinate, x = joint.coordinates[self.column], self.x[:, others]
        fixed = joint.background.of_columns(others).logpdf(x)
        fixed -= change.log_jacobian([joint.coordinates[j] for j in others], x)
        along = joint.background.of_columns(np.array([self.column])).logpdf(values[..., None])
        return fixed + along - coordinate.log_slope(values)

    def logs(self, places: Array, values: Array) -> Array:
        """ln p(z) at `places` in z of shape (k, rows), which are `values` in the data's units."""
        z = change.forward(self.joint.coordinates, self.x)
        points = np.tile(z, (len(places), 1))
        points[:, self.column] = places.ravel()
        members = [mixture.logpdf(points).reshape(places.shape) for mixture in self.joint.mixtures]
        for chain in self.joint.chains:  # only the links after the column's need a pass for each
            link, seen = chain.order.tolist().index(self.column), chain.read(z)
            before = chain.log_terms(z, slice(link)).sum(axis=0)
            after = chain.log_terms(points, slice(link + 1, None)).sum(axis=0)
            own = chain.link_logpdf(seen, link, places)
            members.append(before + own + after.reshape(places.shape))
        return self.joint.blend(self._background(values), members)

    def _logs_at(self, places: Array) -> Array:
        return self.logs(places, self.joint.coordinates[self.column].inverse(places))

    def _first_knots(self) -> Array:
        joint, column = self.joint, self.column
        coordinate, z = joint.coordinates[column], change.forward(joint.coordinates, self.x)
        far = joint.background.centre[column] + joint.background.scale[column] * np.r_[-TAIL, TAIL]
        tails = coordinate.forward(far).clip(1 - FARTHEST, FARTHEST - 1)
        knots = [np.tile(np.r_[BODY, tails][:, None], len(z))]

        members = [chain.landmarks(z, column) for chain in joint.chains]
        for mixture in joint.mixtures:
            weights, means, roots = mixture.given(z, np.arange(z.shape[1]) == column)
            members.append((weights, means[:, 0], np.broadcast_to(roots[:, 0], weights.shape)))
        for weights, centres, widths in members:
            heaviest = np.argsort(-weights, axis=0)[:LANDMARKS], np.arange(len(z))
            knots += [centres[heaviest] + step * widths[heaviest] for step in AROUND]
        return np.sort(np.vstack(knots).clip(*joint.box[column].clip(-FARTHEST, FARTHEST)), axis=0)

    def tabulated(self) -> tuple[Array, Array]:
        """Knots in z and ln p at them, both of shape (knots, rows)."""
        knots, rows = self._first_knots(), np.arange(len(self.x))
        logs = self._logs_at(knots)
        for _ in range(ROUNDS):
            worst = np.argpartition(-_errors(knots, logs), HALVED, axis=0)[:HALVED]
            middles = (knots[worst, rows] + knots[worst + 1, rows]) / 2
            knots, logs = np.vstack([knots, middles]), np.vstack([logs, self._logs_at(middles)])
            order = np.argsort(knots, axis=0, kind="stable")
            knots, logs = knots[order, rows], logs[order, rows]
        return knots, logs


def _errors(knots: Array, logs: Array) -> Array:
    """Roughly the mass that each interval's straight line gets wrong."""
    logs = np.maximum(logs - logs.max(axis=0), -DEEPEST)
    widths = np.diff(knots, axis=0)
    slopes = np.diff(logs, axis=0) / (widths + EMPTY)
    spans = widths[:-1] + widths[1:] + EMPTY
    with np.errstate(over="ignore"):
        bends = np.pad(np.abs(np.diff(slopes, axis=0)) / spans, [(1, 1), (0, 0)])
    sag = np.minimum(np.maximum(bends[:-1], bends[1:]) * widths**2 / 4, 1)
    return sag * (np.exp(np.maximum(logs[:-1], logs[1:])) * widths) ** TAIL_FAVOUR


class Slices(NamedTuple):
    """A distribution for each row of `lines`. The tables have shape (knots, rows)."""

    lines: Lines
    knots: Array
    rises: Array  # of ln p, from each knot to the next
    levels: Array  # the cdf at each knot
    log_masses: Array  # along each line

    @classmethod
    def along(cls, lines: Lines) -> "Slices":
        def tabulate(rows: slice) -> tuple[Array, ...]:
            knots, logs = lines._replace(x=lines.x[rows]).tabulated()
            peak = logs.max(axis=0)
            logs = np.maximum(logs - peak, -DEEPEST)
            rises = np.diff(logs, axis=0)
            masses = np.exp(logs[:-1]) * exprel(rises) * np.diff(knots, axis=0)
            below = np.pad(masses.cumsum(axis=0), [(1, 0), (0, 0)])
            return knots, rises, below / below[-1], peak + np.log(below[-1])

        parts = in_chunks(tabulate, len(lines.x), ROWS_AT_ONCE)
        return cls(lines, *(np.concatenate(table, axis=-1) for table in zip(*parts)))

    @property
    def coordinate(self) -> Coordinate:
        return self.lines.joint.coordinates[self.lines.column]

    def of_rows(self, rows: slice) -> "Slices":
        lines, *tables = self
        return Slices(lines._replace(x=lines.x[rows]), *(table[..., rows] for table in tables))

    def _interval(self, table: Array, queries: Array) -> tuple[Indices, Indices]:
        """Bisect: the index of the last entry under each query, and that of its row."""
        rows = np.arange(table.shape[1])
        first, last = np.zeros(queries.shape, dtype=np.intp), len(table) - 2
        for power in reversed(range(last.bit_length())):
            further = np.minimum(first + 2**power, last)
            first = np.where(table[further, rows] < queries, further, first)
        return first, rows

    def logpdf(self, x: Array) -> Array:
        """This and the next two take arrays of shape (k, rows)."""
        joint, column, given = self.lines
        logs = self.coordinate.log_slope(x) - self.log_masses
        places, height = self.coordinate.forward(x), min(max(len(x), 1), POINTS_AT_ONCE)

        def add(rows: slice) -> None:
            for start in range(0, len(x), height):
                block = slice(start, start + height), rows
                logs[block] += Lines(joint, column, given[rows]).logs(places[block], x[block])

        in_chunks(add, len(given), POINTS_AT_ONCE // height)
        return logs

    def cdf(self, x: Array) -> Array:
        z = self.coordinate.forward(x, 1.0)
        i, rows = self._interval(self.knots, z)
        start, end, rise = self.knots[i, rows], self.knots[i + 1, rows], self.rises[i, rows]
        past = np.where(z < end, np.maximum(z - start, 0) / (end - start + EMPTY), 1)
        share = past * exprel(rise * past) / exprel(rise)
        return self.levels[i, rows] + share * (self.levels[i + 1, rows] - self.levels[i, rows])

    def ppf(self, q: Array) -> Array:
        i, rows = self._interval(self.levels, q)
        below, above = self.levels[i, rows], self.levels[i + 1, rows]
        start, end = self.knots[i, rows], self.knots[i + 1, rows]
        past = _part_holding((q - below) / (above - below + EMPTY), self.rises[i, rows])
        return self.coordinate.inverse(start + past * (end - start))

    def mean_and_variance(self) -> tuple[Array, Array]:
        """By Gauss-Legendre quadrature in the mass of each interval."""
        nodes, weights = np.polynomial.legendre.leggauss(NODES)

        def moments(rows: slice) -> tuple[Array, Array]:
            _, knots, rises, levels, _ = self.of_rows(rows)
            past = _part_holding((nodes[:, None, None] + 1) / 2, rises)
            x = self.coordinate.inverse(knots[:-1] + past * np.diff(knots, axis=0))
            masses = weights[:, None, None] / 2 * np.diff(levels, axis=0)
            mean = np.sum(masses * x, axis=(0, 1))
            return mean, np.sum(masses * (x - mean) ** 2, axis=(0, 1))

        means, variances = zip(*in_chunks(moments, len(self.log_masses), ROWS_AT_ONCE))
        return np.concatenate(means), np.concatenate(variances)


def _part_holding(share: Array, rise: Array) -> Array:
    """The first part of an interval that holds `share` of its mass, if ln p rises so much on it."""
    rise = np.where(rise, rise, 1e-100)  # the limit at zero
    with np.errstate(divide="ignore"):
        return np.minimum(np.log1p(share * np.expm1(rise)) / rise, 1)
