"""Where a network's output is a density, and how to integrate it there.

A network sees a point x as z = frame.forward(x). On a plain domain the density of z is the output
itself, as in the papers. On an enveloped one it is the output times a standard Gaussian, so it
falls off beyond the data, and a constant output is already a fair fit.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special

from neuraldensity.data.frame import THICKNESS, Frame
from neuraldensity.data.sample import Sample
from neuraldensity.integration import quadrature, sobol_points
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import too_abrupt

LOG_ROOT_2PI = np.log(2 * np.pi) / 2

FRAME_ROWS = 5000  # enough to choose a bend and a correlation
PLAIN_MARGIN = 0.1  # of the data's range: nothing holds the network down beyond it, so stay close
ENVELOPED_MARGIN = 4  # standard deviations, over which the envelope falls by e^8 or more
EDGES = 64  # one variable's cells have this many even edges, and as many at the data's quantiles
MOST_HALVINGS = 20  # enough for a cluster a million times narrower than its surroundings
POINTS_PER_CELL_POINT = 1024  # a rule of this many Sobol points matches one point in every cell
LEAST_VARIANCE = 1e-30  # keeps a window of no width from dividing by zero


@dataclass(frozen=True)
class PlainDomain:
    """A box in the data's units, and the frame that maps it to a box in z."""

    frame: Frame
    ends: Array  # a row (low, high) for each variable, in the data's units
    extremes: Array  # likewise, of the data
    cell_edges: Array | None = None  # in z, for one variable's quadrature

    mixes_columns: ClassVar[bool] = False
    reach: ClassVar[float] = np.inf  # in z: there is no mass to integrate beyond it

    @classmethod
    def around(cls, sample: Sample, normalize: bool) -> Self:
        """The support, with each open side closed at a margin beyond the data."""
        x = sample.points
        frame = Frame.linear(np.zeros(x.shape[1]), np.ones(x.shape[1]))
        if normalize:
            some = sample.thinned(FRAME_ROWS)
            # One more row, spread over all of them: a few heavy rows must not set the scale alone.
            n = sample.n_effective
            weights = (n * some.weights + 1 / len(some.weights)) / (n + 1)
            frame = Frame.gaussian(some.points, weights, n, cls.mixes_columns)
        extremes = np.array([x.min(axis=0), x.max(axis=0)])
        low, high = frame.bend(extremes)
        margin = cls._margin(frame, high - low)
        with np.errstate(over="ignore"):
            closed = frame.unbend(np.array([low - margin, high + margin])).T
        ends = np.where(np.isfinite(sample.support), sample.support, np.nan_to_num(closed))
        return cls(frame, ends, extremes.T)

    @staticmethod
    def _margin(frame: Frame, bent_range: Array) -> Array:
        return PLAIN_MARGIN * bent_range

    @property
    def box(self) -> Array:
        """The domain in z, where the frame does not mix the columns."""
        return np.ascontiguousarray(self.frame.forward(self.ends.T).T)

    def with_cells(self, z: Array) -> Self:
        """For one variable: even cells, and more where the points `z` are dense."""
        low, high = self.box[0]
        even = np.linspace(max(low, -self.reach), min(high, self.reach), EDGES)
        quantiles = np.quantile(z, np.linspace(0, 1, EDGES))
        dense = _graded(np.unique([even[0], *quantiles, even[-1]]))
        return replace(self, cell_edges=np.unique([low, *even, *dense, high]))

    def training_points(self, x: Array, rng: np.random.Generator) -> Array:
        """The data in z."""
        return self.frame.forward(x)

    def mirrors(self, support: Array) -> Array:
        """The ends at which a window over x is reflected. The slides reflect none, and so dip."""
        return np.full_like(support, np.inf) * [-1, 1]

    def log_envelope(self, z: Array) -> Array:
        return np.zeros(len(z))

    def log_fade(self, x: Array) -> Array:
        """What multiplies the density beyond the data, besides the envelope."""
        return np.zeros(len(x))

    def unblur(self, z: Array, variance: Array | float) -> Array:
        """The factor by which a window of this variance underestimates the envelope at z."""
        return np.ones(len(z))

    def spread(self, cube: Array) -> tuple[Array, Array]:
        """Carry points of the unit cube into the domain, in z.

        Their weights sum the network's output to the integral of output, envelope and fade.
        """
        low, high = self.box.T
        return low + (high - low) * cube, np.full(len(cube), np.prod(high - low) / len(cube))

    def rule(self, count: int) -> tuple[Array, Array]:
        """Points and weights as from `spread`: `count` Sobol points, or as good a set of cells."""
        if self.cell_edges is None:
            return self.spread(sobol_points(len(self.ends), count))
        nodes, shares = quadrature(np.array([[0.0, 1.0]]), max(count // POINTS_PER_CELL_POINT, 2))
        widths = np.diff(self.cell_edges)[:, None]
        z = (self.cell_edges[:-1, None] + widths * nodes.T).reshape(-1, 1)
        log_factors = self.log_envelope(z) + self.log_fade(self.frame.inverse(z))
        return z, (widths * shares).ravel() * np.exp(log_factors)


class EnvelopedDomain(PlainDomain):
    """The frame also decorrelates the columns, and the output multiplies a standard Gaussian."""

    mixes_columns = True
    reach = 7

    @staticmethod
    def _margin(frame: Frame, bent_range: Array) -> Array:
        return ENVELOPED_MARGIN * frame.bent_spreads()

    def training_points(self, x: Array, rng: np.random.Generator) -> Array:
        z = self.frame.forward(x)
        if z.shape[1] > 1:  # collinear data must fill the thickness that the frame gives it
            z += rng.normal(0, THICKNESS * self.frame.bent_spreads(), z.shape) @ self.frame.matrix
        return z

    def mirrors(self, support: Array) -> Array:
        return support

    def log_envelope(self, z: Array) -> Array:
        return -np.einsum("ij,ij->i", z, z) / 2 - z.shape[1] * LOG_ROOT_2PI

    def log_fade(self, x: Array) -> Array:
        """A factor e for each range of the data. A hard bend would give tails far beyond it."""
        low, high = self.extremes.T
        return -np.sum(np.abs(x - x.clip(low, high)) / (high - low), axis=1)

    def unblur(self, z: Array, variance: Array | float) -> Array:
        """It undoes the flattening of the peak, and the loss of mass across the domain's ends."""
        wider = 1 + np.reshape(variance, (-1, 1))  # the variance of the blurred envelope
        log_blurred = self.log_envelope(z / np.sqrt(wider)) - z.shape[1] * np.log(wider[:, 0]) / 2
        # The window times the envelope is a Gaussian too. This much of it lies in the domain.
        centre = self.frame.unmix(z) / wider
        deviation = np.sqrt(1 - 1 / wider + LEAST_VARIANCE) * self.frame.bent_spreads()
        low, high = special.ndtr((self.frame.bend(self.ends.T)[:, None] - centre) / deviation)
        inside = (high - low).prod(axis=1)
        return np.exp(self.log_envelope(z) - log_blurred) / inside

    def spread(self, cube: Array) -> tuple[Array, Array]:
        """The points follow a Gaussian, and those off the domain are dropped."""
        count, d = cube.shape
        width = 1 + 1 / max(d, 2)  # wider than the envelope, or a network could hide mass outside
        z = width * special.ndtri(cube)
        low, high = self.frame.bend(self.ends.T)
        bent = self.frame.unmix(z)
        z = z[((low <= bent) & (bent <= high)).all(axis=1)]
        ratio = np.exp(self.log_envelope(z) - self.log_envelope(z / width)) * width**d
        return z, ratio * np.exp(self.log_fade(self.frame.inverse(z))) / count


def _graded(dense: Array) -> Array:
    """Halve cells far wider than a neighbour: a cluster's flank must not fall inside one."""
    for _ in range(MOST_HALVINGS):
        widths = np.diff(dense)
        dense = np.union1d(dense, (dense[:-1] + widths / 2)[too_abrupt(widths)])
    return dense
