"""The coordinates that the papers' networks work in: a smooth, invertible change of variables."""

from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array

STRAIGHT = 2.0**40  # a knee so far out that asinh is a straight line over the data
QUANTILES = 256
THICKNESS = 1e-4  # what collinear columns get across their line, as a share of their spread


class Frame(NamedTuple):
    """z = (asinh((x - centre) / knee) - shift) @ matrix: bend each column, then mix them."""

    centre: Array
    knee: Array
    shift: Array
    matrix: Array

    @classmethod
    def linear(cls, centre: Array, scale: Array) -> "Frame":
        """z = (x - centre) / scale."""
        return cls(centre, STRAIGHT * scale, np.zeros(len(centre)), STRAIGHT * np.eye(len(centre)))

    @classmethod
    def gaussian(cls, points: Array, weights: Array, n: float, mix: bool) -> "Frame":
        """The frame in which the points look most like a standard Gaussian.

        The bend pulls in outliers and long tails. With `mix`, the columns are also decorrelated.
        """
        levels = np.linspace(0, 1, min(len(points), QUANTILES))
        ranked = np.quantile(points, levels, axis=0, weights=weights, method="inverted_cdf")
        straight = ranked[len(ranked) // 2], STRAIGHT * (ranked[-1] - ranked[0])
        bent = np.array([_best_bend(column, n) for column in ranked.T]).T
        frames = [
            cls._whitened(centre, knee, points, weights, mix) for centre, knee in (straight, bent)
        ]
        # Bending the columns one by one can spoil a linear relation between them.
        return max(frames, key=lambda frame: weights @ frame.log_jacobian(points))

    @classmethod
    def _whitened(
        cls, centre: Array, knee: Array, points: Array, weights: Array, mix: bool
    ) -> "Frame":
        bent = np.arcsinh((points - centre) / knee)
        shift = weights @ bent
        covariance = (bent - shift).T * weights @ (bent - shift)
        spread, identity = np.sqrt(covariance.diagonal()), np.eye(len(centre))
        correlation = covariance / np.outer(spread, spread) if mix else identity
        unmix = np.linalg.inv(np.linalg.cholesky(correlation + THICKNESS**2 * identity))
        return cls(centre.copy(), knee.copy(), shift, np.triu(unmix.T) / spread[:, None])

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

    def log_jacobian(self, x: Array) -> Array:
        """ln |dz/dx|: added to a log-density of z, it gives that of x."""
        stretch = np.log(self.matrix.diagonal()).sum()
        return stretch - np.log(np.hypot(x - self.centre, self.knee)).sum(axis=1)


def _best_bend(x: Array, n: float) -> tuple[float, float]:
    """The centre and knee under which sorted `x` is likeliest Gaussian (Johnson's SU family)."""
    width = x[-1] - x[0]
    centres = x[(np.array([0.5, 0, 0.05, 0.25, 0.75, 0.95, 1]) * (len(x) - 1)).astype(int)]
    gaps = np.diff(np.unique(centres))
    knees = np.r_[
        STRAIGHT * width, np.geomspace(min(width, 1e3 * np.median(gaps)), gaps.min() / 2, 24)
    ]
    offsets, knee = x - centres[:, None, None], knees[:, None]
    spread = np.arcsinh(offsets / knee).std(axis=-1)
    cost = np.log(spread) + np.log(np.hypot(offsets, knee)).mean(axis=-1)
    # A hard bend distorts the shape, so take the mildest that is nearly as good as the best.
    mildest = np.argmax(cost.min(axis=0) < cost.min() + 0.1 + 6 / n)
    return centres[cost[:, mildest].argmin() if mildest else 0], knees[mildest]
