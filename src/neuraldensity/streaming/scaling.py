"""Robust running centres and scales, so that units and outliers do not matter to the network."""

import math
from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.storage.archive import Stored
from neuraldensity.streaming.forgetting import newest_share

INPUT_LENGTH = 3.0  # of a typical scaled row, so that one step size suits any number of columns
FARTHEST_INPUT = 8.0  # in scales: the network sees no value beyond it
FARTHEST_PULL = 4.0  # in scales: no value moves the centre or the scale by more than one there
# A Gaussian's standard deviation, over its median and its mean absolute deviation.
PER_MEDIAN_DEVIATION = 1.5
PER_MEAN_DEVIATION = 1.25
STORED_KEYS = ("centre", "scale", "previous", "changes", "gain", "limit")  # in the fields' order


class Scaling(NamedTuple):
    """One entry for each column. The network sees gain * clip((x - centre) / scale, +-limit)."""

    centre: Array
    scale: Array
    previous: Array  # the last value seen
    n_changes: Array  # how many values differed from the one before
    gain: float
    limit: float

    @classmethod
    def from_rows(cls, rows: Array) -> "Scaling":
        """Start from medians, which a wild value among the first rows cannot move."""
        middle = len(rows) // 2
        centre = np.sort(rows, axis=0)[middle].copy()
        scale = PER_MEDIAN_DEVIATION * np.sort(abs(rows - centre), axis=0)[middle]
        n_changes = np.where(scale > 0, float(len(rows)), 0.0)
        gain = INPUT_LENGTH / math.sqrt(rows.shape[1])
        return cls(centre, scale, centre.copy(), n_changes, gain, FARTHEST_INPUT)

    def copy(self) -> "Scaling":
        centre, scale, previous, n_changes, gain, limit = self
        return Scaling(centre.copy(), scale.copy(), previous.copy(), n_changes.copy(), gain, limit)

    def stored(self) -> Stored:
        return dict(zip(STORED_KEYS, self, strict=True))

    @classmethod
    def from_stored(cls, stored: Stored) -> "Scaling":
        return cls._make(stored[key] for key in STORED_KEYS)


@inlined
def track(scaling: Scaling, x: Array, n_seen: int, memory: float) -> None:
    """Move each column's centre and scale towards the row `x`."""
    share = newest_share(n_seen, memory)
    for i in range(len(x)):
        scale = scaling.scale[i]
        gap = x[i] - scaling.centre[i]
        if scale > 0:
            gap = min(max(gap, -FARTHEST_PULL * scale), FARTHEST_PULL * scale)
        scaling.centre[i] += share * gap
        # A repeat says nothing of the spread, and would blow up a column of rare ones.
        changed = np.float64(x[i] != scaling.previous[i])
        scaling.previous[i] = x[i]
        scaling.n_changes[i] += changed
        scale_share = changed * newest_share(scaling.n_changes[i], memory)
        scaling.scale[i] += scale_share * (PER_MEAN_DEVIATION * abs(gap) - scale)


@inlined
def scale_row(scaling: Scaling, x: Array, into: Array) -> None:
    for i in range(len(x)):
        scale = scaling.scale[i]
        distance = (x[i] - scaling.centre[i]) / scale if scale > 0 else 0.0
        into[i] = scaling.gain * min(max(distance, -scaling.limit), scaling.limit)


@compiled
def scale_rows(scaling: Scaling, points: Array) -> Array:
    """`points` as the network sees them."""
    scaled = np.empty(points.shape)
    for n in range(len(points)):
        scale_row(scaling, points[n], scaled[n])
    return scaled
