"""The coordinates that the networks work in: a smooth, invertible change of variables."""

from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array

STRAIGHT = 2.0**40  # a knee so far out that asinh is a straight line over the data
THICKNESS = 1e-4  # what collinear columns get across their line, as a share of their spread

# The search for a column's bend.
QUANTILES = 256  # these stand for the column
CENTRE_LEVELS = np.array([0.5, 0, 0.05, 0.25, 0.75, 0.95, 1])  # the median first; an end for skew
KNEES = 24  # tried for each centre, evenly spaced in their logarithm
MILDEST_KNEE = 1e3  # in typical gaps between the centres, so that an outlier does not set it
# A hard bend distorts the shape, so it must gain this many nats a row, and this many in all.
GAIN_PER_ROW = 0.1
GAIN_IN_ALL = 6


class Frame(NamedTuple):
    """z = (asinh((x - centre) / knee) - shift) @ matrix: bend each column, then mix them."""

    centre: Array
    knee: Array
    shift: Array
    matrix: Array  # upper triangular

    @classmethod
    def linear(cls, centre: Array, scale: Array) -> "Frame":
        """z = (x - centre) / scale."""
        return cls(centre, STRAIGHT * scale, np.zeros(len(centre)), STRAIGHT * np.eye(len(centre)))

    @classmethod
    def gaussian(cls, points: Array, weights: Array, n: float, mix: bool) -> "Frame":
        """The frame in which the points, worth `n` rows, look most like a standard Gaussian.

        The bend pulls in outliers and long tails. With `mix`, the columns are also decorrelated.
        """
        levels = np.linspace(0, 1, min(len(points), QUANTILES))
        ranked = np.quantile(points, levels, axis=0, weights=weights, method="inverted_cdf")
        medians, ranges = ranked[len(ranked) // 2], ranked[-1] - ranked[0]
        centres, knees = np.array([_best_bend(column, n) for column in ranked.T]).T
        straight = cls._whitened(medians, STRAIGHT * ranges, points, weights, mix)
        bent = cls._whitened(centres, knees, points, weights, mix)
        # Bending the columns one by one can spoil a linear relation between them.
        return max(straight, bent, key=lambda frame: weights @ frame.log_jacobian(points))

    @classmethod
    def _whitened(
        cls, centre: Array, knee: Array, points: Array, weights: Array, mix: bool
    ) -> "Frame":
        bent = np.arcsinh((points - centre) / knee)
        shift = weights @ bent
        covariance = (bent - shift).T * weights @ (bent - shift)
        spread, identity = np.sqrt(covariance.diagonal()), np.eye(len(centre))
        correlation = covariance / np.outer(spread, spread) if mix else identity
        root = np.linalg.cholesky(correlation + THICKNESS**2 * identity)
        matrix = np.triu(np.linalg.inv(root).T) / spread[:, None]
        return cls(centre.copy(), knee.copy(), shift, matrix)

    def bend(self, x: Array) -> Array:
        return np.arcsinh((x - self.centre) / self.knee) - self.shift

    def unbend(self, bent: Array) -> Array:
        return self.centre + self.knee * np.sinh(bent + self.shift)

    def forward(self, x: Array) -> Array:
        return self.bend(x) @ self.matrix

    def unmix(self, z: Array) -> Array:
        return z @ np.linalg.inv(self.matrix)

    def inverse(self, z: Array) -> Array:
        return self.unbend(self.unmix(z))

    def bent_spreads(self) -> Array:
        """The standard deviation of each bent column when z is a standard Gaussian."""
        return np.linalg.norm(np.linalg.inv(self.matrix), axis=0)

    def log_jacobian(self, x: Array) -> Array:
        """ln |dz/dx|: added to a log-density of z, it gives that of x."""
        stretch = np.log(self.matrix.diagonal()).sum()
        return stretch - np.log(np.hypot(x - self.centre, self.knee)).sum(axis=1)


def _best_bend(x: Array, n: float) -> tuple[float, float]:
    """The centre and knee under which sorted `x` is likeliest Gaussian (Johnson's SU family)."""
    width = x[-1] - x[0]
    centres = x[(CENTRE_LEVELS * (len(x) - 1)).astype(int)]
    gaps = np.diff(np.unique(centres))
    mild, hard = min(width, MILDEST_KNEE * np.median(gaps)), gaps.min() / 2
    knees = np.append(STRAIGHT * width, np.geomspace(mild, hard, KNEES))

    # Minus the log-likelihood of a row, for each centre and knee.
    offsets, knee = x - centres[:, None, None], knees[:, None]
    spread = np.arcsinh(offsets / knee).std(axis=-1)
    cost = np.log(spread) + np.log(np.hypot(offsets, knee)).mean(axis=-1)

    good_enough = cost.min(axis=0) < cost.min() + GAIN_PER_ROW + GAIN_IN_ALL / n
    mildest = np.argmax(good_enough)
    if mildest == 0:  # a straight line, whose centre does not matter
        return centres[0], knees[0]
    return centres[cost[:, mildest].argmin()], knees[mildest]
