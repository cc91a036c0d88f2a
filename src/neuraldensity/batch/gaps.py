"""Point masses in the columns of a table, as a network can learn them.

No network fits a spike. So the narrow box of each mass is stretched into a gap, and larger values
move up to make room. That is a change of variables like any other: the density stays a density, and
a draw that falls in a gap is the mass's exact value. A network blurs a gap's ends, so after
training they are moved to where the gap holds the mass's exact share.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neuraldensity.batch.density import NetworkDensity
from neuraldensity.data.masses import PointMasses
from neuraldensity.data.sample import Sample
from neuraldensity.numerics.arrays import Array

WIDTH = 3  # in scales, for a mass as heavy as the rest of its column: both are then about as dense
LEAST_REST = 0.1  # or a column that is nearly all point masses would leave the rest no room
LEAST_SHARE = 1e-6  # is kept for the stretches that hold no row, so that `logpdf` is finite there


class Opening(NamedTuple):
    """One column's map: straight between the knots, and a mere shift beyond them."""

    column: int
    knots: Array  # rising, in the data's units
    images: Array

    def open(self, x: Array) -> Array:
        beyond = x - x.clip(self.knots[0], self.knots[-1])
        return np.interp(x, self.knots, self.images) + beyond

    def close(self, opened: Array) -> Array:
        beyond = opened - opened.clip(self.images[0], self.images[-1])
        return np.interp(opened, self.images, self.knots) + beyond

    def log_slope(self, x: Array) -> Array:
        slopes = np.diff(self.images) / np.diff(self.knots)
        return np.log(slopes)[np.searchsorted(self.knots[1:-1], x, side="right")]


class Gaps(list[Opening]):
    """An opening for each column that has point masses."""

    @classmethod
    def of(cls, sample: Sample) -> "Gaps":
        gaps = cls()
        for j, column in enumerate(sample.columns):
            masses = column.masses
            if len(masses.values):
                widths = WIDTH * column.scale * masses.shares / max(masses.rest, LEAST_REST)
                shifts = np.column_stack([widths.cumsum() - widths, widths.cumsum()])
                knots, first = np.unique(masses.boxes, return_index=True)
                gaps.append(Opening(j, knots, knots + shifts.ravel()[first]))
        return gaps

    def opened_sample(self, sample: Sample) -> Sample:
        """For a sample whose point masses are spread over their boxes."""
        support = sample.support.copy()
        for j, knots, _ in self:  # a floor's gap must not spill below it, nor a ceiling's above
            values = sample.columns[j].masses.values
            is_mass = [sample.low[j] == values[0], sample.high[j] == values[-1]]
            support[j] = np.where(is_mass, knots[[0, -1]], support[j])
        points = self.open(sample.points.clip(*support.T))
        return replace(sample, points=points, support=self.open(support.T).T)

    def with_exact_shares(self, sample: Sample, density: NetworkDensity) -> "Gaps":
        """Each knot's image becomes the quantile of `density` that the knot is of `sample`."""
        if not self:
            return self
        points, shares = density.weighted_points()
        return Gaps(
            _refitted(opening, sample, points[:, opening.column], shares, density.domain.ends)
            for opening in self
        )

    def open(self, points: Array) -> Array:
        opened = points.copy()
        for opening in self:
            opened[:, opening.column] = opening.open(points[:, opening.column])
        return opened

    def close(self, opened: Array) -> Array:
        points = opened.copy()
        for opening in self:
            points[:, opening.column] = opening.close(opened[:, opening.column])
        return points

    def log_jacobian(self, points: Array) -> Array | int:
        return sum(opening.log_slope(points[:, opening.column]) for opening in self)

    def exact_draws(self, opened: Array, masses: list[PointMasses]) -> Array:
        draws = self.close(opened)
        for j, _, _ in self:
            box = masses[j].box_of(draws[:, j])
            draws[box >= 0, j] = masses[j].values[box[box >= 0]]
        return draws


def _refitted(
    opening: Opening, sample: Sample, opened: Array, shares: Array, domain: Array
) -> Opening:
    """`opened` and `shares` are the network's marginal. The domain's ends stay where they are."""
    j = opening.column
    (low, high), (first, last) = domain[j], opening.close(domain[j])
    inner = opening.knots[(low < opening.images) & (opening.images < high)]
    # A knot at the median keeps the far side of the column where it is.
    median = sample.centre[j : j + 1]
    inner = np.union1d(inner, median[sample.columns[j].masses.box_of(median) < 0])
    stretch = np.searchsorted(inner, sample.points[:, j])
    held = np.bincount(stretch, sample.weights, len(inner) + 1) + LEAST_SHARE
    levels = held.cumsum()[:-1] / held.sum()

    order = np.argsort(opened)
    below = shares[order].cumsum() - shares[order] / 2
    images = np.interp(levels, np.r_[0, below, 1], np.r_[low, opened[order], high])
    return Opening(j, np.r_[first, inner, last], np.r_[low, images, high])
