"""What the networks see of an earlier column."""

from typing import Any, NamedTuple

import numpy as np

from neuraldensity.data.column import Column
from neuraldensity.ensemble.joint.coordinates import Bend, Coordinate, Scores
from neuraldensity.numerics.arrays import Array

FEW_VALUES = 4  # a column with no more is an indicator: there is nothing between its values
VIEW_KNOTS = np.linspace(-5, 5, 201)  # in z


class Reading(NamedTuple):
    """A plateau is a stretch of z that stands for one recorded value, such as a point mass.

    Scores follow every peak and edge of their column, and so crumple a smooth effect of it. The
    networks therefore also get a view of the column through its gentle bend.
    """

    plateaus: Array = np.empty((0, 3))  # rows (low, high, value)
    view: Array = np.empty((0, 2))  # knots (z, bent); none if z is the bend

    @classmethod
    def of(cls, column: Column, coordinate: Coordinate, bend: Bend) -> "Reading":
        reading = cls()
        if isinstance(coordinate, Scores):
            view = np.column_stack([VIEW_KNOTS, bend.forward(coordinate.inverse(VIEW_KNOTS))])
            values = coordinate.forward(coordinate.point_masses)
            reading = cls(np.column_stack([*coordinate.stretches, values]), view)
        values = column.tally.values
        if len(values) <= FEW_VALUES and not len(reading.plateaus):
            between = coordinate.forward(values[:-1] / 2 + values[1:] / 2)
            ends = np.r_[-np.inf, between], np.r_[between, np.inf]
            return reading._replace(plateaus=np.column_stack([*ends, coordinate.forward(values)]))
        return reading

    def flattened(self, z: Array) -> Array:
        if not len(self.plateaus):
            return z
        lows, highs, values = self.plateaus.T
        last = np.searchsorted(lows, z, side="right") - 1
        return np.where((last >= 0) & (z <= highs[last]), values[last], z)

    def viewed(self, z: Array) -> Array:
        return np.interp(z, *self.view.T) if len(self.view) else z

    def stored(self) -> dict[str, Any]:
        return {"plateaus": self.plateaus, "view": self.view}
