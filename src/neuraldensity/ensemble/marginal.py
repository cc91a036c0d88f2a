"""The distribution of one variable: its point masses, and the curve of the rest."""

from typing import Any, NamedTuple

import numpy as np

from neuraldensity.data.masses import PointMasses
from neuraldensity.data.sample import Sample
from neuraldensity.ensemble.curve import Curve, band_factors
from neuraldensity.ensemble.fitting import fit_curve
from neuraldensity.numerics.arrays import Array


class Marginal(NamedTuple):
    """Its methods take flat arrays. `logpdf` expects finite values inside the support."""

    curve: Curve
    masses: PointMasses
    n_effective: float

    def logpdf(self, x: Array) -> Array:
        return self.masses.logpdf(self.curve.logpdf(x), x)

    def cdf(self, x: Array) -> Array:
        return self.masses.cdf(self.curve.table.cdf, x)

    def cdf_below(self, x: Array) -> Array:
        """The probability of a value less than `x`."""
        return self.cdf(np.nextafter(x, -np.inf))

    def ppf(self, q: Array) -> Array:
        return self.masses.ppf(self.curve.table.cdf, self.curve.table.ppf, q)

    def band_factors(self, x: Array, level: float) -> tuple[Array, Array]:
        """The ends of the band, as multiples of the density."""
        errors = self.curve.error(x)
        if len(self.masses.values):
            rest = max(self.masses.rest, self.masses.least_rest)
            shares = np.append(self.masses.shares, rest)[self.masses.box_of(x)]
            of_share = np.sqrt((1 - shares) / (shares * self.n_effective)) / 2
            errors = np.hypot(of_share, np.where(self.masses.box_of(x) < 0, errors, 0))
        return band_factors(errors, level)

    def stored(self) -> dict[str, Any]:
        return {
            "curve": self.curve.stored(),
            "point_masses": self.masses.stored(),
            "effective_size": self.n_effective,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Marginal":
        masses = PointMasses.from_stored(stored["point_masses"])
        return cls(Curve.from_stored(stored["curve"]), masses, stored["effective_size"])


def fit_marginal(sample: Sample, rng: np.random.Generator) -> Marginal:
    """`sample` has one column."""
    curve = fit_curve(sample.without_masses(), rng)
    return Marginal(curve, sample.columns[0].masses, sample.n_effective)
