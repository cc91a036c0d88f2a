"""The density of one variable: the mean of many small networks, with tails and uncertainty."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from neuraldensity.data.sample import Sample
from neuraldensity.data.warp import BULK, KNEE, Warp
from neuraldensity.ensemble import corrections as misfit
from neuraldensity.ensemble import curve as tabulated
from neuraldensity.ensemble import logsplines as ramps
from neuraldensity.ensemble import mixtures as bells
from neuraldensity.ensemble.cells import Cells, count_cells
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table

KEPT, BURN_IN = 96, 24  # networks from each chain
EFFORT = 400  # between networks, in rough microseconds by a formula and never by a clock
MOST_ROWS = 2650  # of units and cells together, 16 bytes each: a model stays under 50 kB
FLOOR = 0.005  # of one observation, spread over all the cells, so that no gap is impossible
NO_SPIKES = np.empty((0, 3))
TAIL = 0.05  # of one observation lies beyond the point where each tail takes over


class Networks(NamedTuple):
    """Several networks, a unit a row: network m has rows `starts[m]` up to `starts[m + 1]`."""

    units: NDArray[np.float32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, networks: list[Array]) -> "Networks":
        starts = np.cumsum([0, *map(len, networks)])
        return cls(np.concatenate(networks).astype(np.float32), starts)


def _ramp_outputs(networks: Networks, u: Array, column: int = ramps.WEIGHT) -> Array:
    sums = np.zeros((len(networks.starts) - 1, len(u)))
    ramps.outputs(networks.units.astype(float), networks.starts, column, u, sums, np.empty(len(u)))
    return sums


def _bell_outputs(networks: Networks, u: Array) -> Array:
    sums = np.zeros((len(networks.starts) - 1, len(u)))
    bells.outputs(networks.units.astype(float), networks.starts, u, sums, np.empty(len(u)))
    return sums


class Curve(NamedTuple):
    """A fitted model. Its `logpdf` integrates to one but for quadrature error."""

    warp: Warp
    ramps: Networks
    bells: Networks
    shares: Array  # of each network in the mean, ramps first; they sum to one
    factors: Array  # that normalise each network
    floor: float
    tails: Array  # a row for each side: where it starts in u, ln f there, and the rate of decay
    spikes: Array  # a row for each point mass: low, high, mass
    edges: Array  # of the cells, in u
    n_effective: float
    misfit: Array = np.empty((2, 0))  # see `misfit.corrections`

    def members(self, u: Array) -> Array:
        """Each network's density of u, a row each."""
        logs = np.minimum(_ramp_outputs(self.ramps, u), 100)
        return np.vstack([np.exp(logs), _bell_outputs(self.bells, u)]) * self.factors[:, None]

    def _by_cell(self, values: Array, u: Array) -> Array:
        return np.interp(u, (self.edges[1:] + self.edges[:-1]) / 2, values)

    def logpdf(self, x: Array) -> Array:
        u = self.warp.forward(x)
        (left, right), heights, rates = self.tails.T
        side = (u > right).astype(int)
        logs = heights[side] - rates[side] * np.abs(u - np.clip(u, left, right))
        inside = np.flatnonzero((left <= u) & (u <= right))
        for rows in np.array_split(inside, len(inside) // 512 + 1):
            logs[rows] = np.log(self.shares @ self.members(u[rows]) + self.floor)
        if self.misfit.size:
            logs += np.log(self._by_cell(self.misfit[0], u))
        logs += self.warp.log_slope(u) + np.log1p(-self.spikes[:, 2].sum())
        for low, high, mass in self.spikes:
            logs[(low <= x) & (x <= high)] = np.log(mass / (high - low))
        return logs

    def table(self, support: Array) -> Table:
        """Its knots show every feature, out to where each tail holds a mass of 1e-14."""
        (left, right), _, rates = self.tails.T
        body = _subdivided(self.edges, 2)
        reach = np.linspace(0, 1, 17)[:, None] * (30 / rates) * [-1, 1] + [left, right]
        u = np.r_[body[(left < body) & (body < right)], reach.ravel()]
        low, high, _ = self.spikes.T
        sides = np.r_[low, high, np.nextafter(low, -np.inf), np.nextafter(high, np.inf)]
        with np.errstate(over="ignore"):
            knots = np.nan_to_num(np.r_[self.warp.inverse(u), sides]).clip(*support)
        return Table.of(self.logpdf, knots, log_tolerance=2e-3)

    def errors(self) -> tabulated.Errors:
        """The ends of the band as multiples of the density, from the networks' disagreement."""
        grid = np.unique(np.clip(_subdivided(self.edges, 6), *self.tails[:, 0]))
        members = self.members(grid)
        mean = self.shares @ members + self.floor
        # On the square-root scale a count's error is symmetric, and the same at any height.
        roots = np.sqrt(members / mean)
        roots[: len(self.ramps.starts) - 1] *= 1 + _ramp_outputs(self.ramps, grid, ramps.DRAW) / 2
        ends = self.warp.forward(self.spikes[:, :2])
        u = np.unique(np.r_[grid, ends.ravel(), np.nextafter(ends, [-np.inf, np.inf]).ravel()])
        error = np.interp(u, grid, np.sqrt(self.shares @ (roots - 1) ** 2))
        if self.misfit.size:
            error = np.hypot(error, self._by_cell(self.misfit[1], u) / 2)
        for (low, high), mass in zip(ends, self.spikes[:, 2]):
            error[(low <= u) & (u <= high)] = np.sqrt((1 - mass) / (mass * self.n_effective)) / 2
        return tabulated.Errors(u, error)


def _subdivided(edges: Array, parts: int) -> Array:
    return np.interp(np.arange(parts * (len(edges) - 1) + 1) / parts, np.arange(len(edges)), edges)


def _thinned(sizes: list[int], most_units: float) -> NDArray[np.int64]:
    """Evenly spaced networks, as many as fit."""
    kept = np.arange(len(sizes))
    while np.take(sizes, kept).sum() > most_units:
        kept = np.linspace(0, len(sizes) - 1, len(kept) - 1).astype(int)
    return kept


def _sample_networks(cells: Cells, rng: np.random.Generator) -> tuple[Networks, Array, Networks]:
    first, second = rng.spawn(2)
    ramp_chain = ramps.networks(cells, EFFORT, BURN_IN, first)
    bell_chain = islice(bells.networks(cells, EFFORT, second), BURN_IN, None)
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(list, islice(bell_chain, KEPT))
        ramp_networks, variances = zip(*islice(ramp_chain, KEPT), strict=True)
        bell_networks: list[Array] = later.result()
    room = MOST_ROWS - len(cells.edges)
    kept = _thinned([*map(len, ramp_networks)], 0.6 * room)
    kept_bells = _thinned([*map(len, bell_networks)], 0.4 * room)
    return (
        Networks.of([ramp_networks[i] for i in kept]),
        np.array(variances)[kept],
        Networks.of([bell_networks[i] for i in kept_bells]),
    )


def _tail(edges: Array, masses: Array, heights: Array, n: float) -> Array:
    """Where the tail at the end of `edges` starts, and the exponential that carries it on."""
    beyond = np.r_[masses[::-1].cumsum()[::-1], 0]
    start = np.argmax(beyond < TAIL / n)
    rate = heights[start] / beyond[start] if beyond[start] else 0
    # In x the tail is a power law. It has a finite variance unless the data itself reaches far out.
    slowest = max(4 / (KNEE + max(abs(edges[start]) - BULK, 0)), 0.5 / KNEE)
    return np.array([edges[start], np.log(heights[start]), max(rate, slowest)])


def _blend(warp: Warp, cells: Cells, rng: np.random.Generator) -> Curve:
    ramp_networks, variances, bell_networks = _sample_networks(cells, rng)
    n, split = cells.counts.sum(), len(variances)
    ones = np.ones(split + len(bell_networks.starts) - 1)
    floor = FLOOR / (n + 1) / (cells.edges[-1] - cells.edges[0])
    curve = Curve(
        warp,
        ramp_networks,
        bell_networks,
        ones,
        ones,
        floor,
        np.empty(0),
        NO_SPIKES,
        cells.edges,
        n,
    )

    members = curve.members(_subdivided(cells.edges, 2))
    at_edges, middles = members[:, ::2], members[:, 1::2]
    masses = (at_edges[:, :-1] + 4 * middles + at_edges[:, 1:]) / 6 * cells.exposure / n  # Simpson
    factors = 1 / masses.sum(axis=1)

    # Weigh the two kinds by how well each predicts a point left out (Gelfand's harmonic mean).
    surprise = 1 / (masses * factors[:, None] * n / cells.exposure + floor)
    surprise[:split] *= np.exp(np.minimum(variances, 3))  # what the point did to the weights
    advantage = cells.counts @ np.log(surprise[split:].mean(axis=0) / surprise[:split].mean(axis=0))
    ramp_share = expit(advantage / 1.5 + 1.5 * any(cells.bounded))  # a bound suits the ramps
    shares = np.r_[
        ones[:split] * ramp_share / split, ones[split:] * (1 - ramp_share) / (len(ones) - split)
    ]

    heights = shares * factors @ at_edges + floor
    masses = shares * factors @ masses + floor * np.diff(cells.edges)
    tails = [_tail(cells.edges[::way], masses[::way], heights[::way], n + 1) for way in (-1, 1)]
    return curve._replace(shares=shares, factors=factors, tails=np.array(tails))


def fit_curve(sample: Sample, rng: np.random.Generator) -> tabulated.Curve:
    warp, cells, spikes = count_cells(sample)
    curve = _blend(warp, cells, rng)
    table = curve.table(sample.support[0])
    masses = np.diff(table.cdf(warp.inverse(cells.edges))) * cells.exposure / np.diff(cells.edges)
    corrections = misfit.corrections(cells.counts, masses * table.mass)
    curve = curve._replace(spikes=spikes, n_effective=sample.n_effective, misfit=corrections)
    table = curve.table(sample.support[0])
    starts, heights, rates = curve.tails.T
    heights = heights + np.log1p(-spikes[:, 2].sum()) - np.log(table.mass)
    logs = table.logs - np.log(table.mass)
    tails = tabulated.Tails(starts, heights, rates)
    return tabulated.Curve(warp, table.knots, logs, tails, curve.errors())
