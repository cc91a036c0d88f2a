"""Rows to learn from, and rows held out to judge by."""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.sample import Sample
from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.coordinates import Coordinate
from neuraldensity.numerics.arrays import Array, Indices

MOST_FOLDS = 5
ROWS_IN_ALL, NUMBERS_IN_ALL = 15_000, 100_000  # in all folds: larger data needs, and gets, fewer
HELD_SHARE, FEW_FOLDS_HELD_SHARE = 1 / 5, 1 / 8  # with few folds, some rows are never taught
MOST_HELD = 20_000
SERIAL_MARGIN = 3  # held-out runs are this many times as long as the rows' memory,
FEWEST_RUNS = 10  # but there are at least this many
FARTHEST_TAUGHT = 100.0  # in z: a wild row must not overflow single precision


class Fold(NamedTuple):
    """The same rows twice: predictions are made from `recorded` values, and of `untied` ones.

    Spreading a value over its rounding step keeps ties from becoming peaks. As an input it would
    only be noise: the response in an experiment follows the setting that was recorded.
    """

    untied: Array
    recorded: Array
    weights: Array
    taught: Indices  # in random order, as is the next
    held_out: Indices

    @property
    def held_weights(self) -> Array:
        return self.weights[self.held_out]

    def thinned(self, most_taught: int, most_held: int) -> "Fold":
        taught, held_out = self.taught[:most_taught], self.held_out[:most_held]
        rows = np.r_[taught, held_out]
        renumbered = np.split(np.arange(len(rows)), [len(taught)])
        return Fold(self.untied[rows], self.recorded[rows], self.weights[rows], *renumbered)

    def in_coordinates(self, coordinates: list[Coordinate], rng: np.random.Generator) -> "Fold":
        """A point mass is spread over its whole stretch of z."""
        columns = zip(coordinates, self.untied.T)
        untied = np.column_stack([each.forward(x, rng.random(len(x))) for each, x in columns])
        recorded = change.forward(coordinates, self.recorded)
        return self._replace(
            untied=untied.clip(-FARTHEST_TAUGHT, FARTHEST_TAUGHT),
            recorded=recorded.clip(-FARTHEST_TAUGHT, FARTHEST_TAUGHT),
        )


def _untied(sample: Sample, rng: np.random.Generator) -> Array:
    points = sample.jittered(rng)
    for x, recorded, column in zip(points.T, sample.points.T, sample.columns):
        mass = column.masses.at(recorded)
        x[mass >= 0] = column.masses.values[mass[mass >= 0]]
    return points


def _shuffled_runs(sample: Sample, rng: np.random.Generator) -> Indices:
    """All the row numbers. Serial rows stay together, or their neighbours would give them away."""
    # One serial column alone, as in a file that is grouped by experiment, gives no row away.
    factors = sorted(column.serial_factor for column in sample.columns)
    rows, length = len(sample.points), round(factors[-2])
    if length > 1:
        length = max(min(SERIAL_MARGIN * length, rows // FEWEST_RUNS), 1)
    starts = rng.permutation(np.arange(0, rows, length))
    shuffled = np.add.outer(starts, np.arange(length)).ravel()
    return shuffled[shuffled < rows]


def make_folds(sample: Sample, rng: np.random.Generator) -> list[Fold]:
    """In the data's units. No row is held out twice."""
    rows, d = sample.points.shape
    affordable = min(ROWS_IN_ALL // rows, NUMBERS_IN_ALL // (rows * d))
    count = min(max(affordable, 1), MOST_FOLDS, rows)
    share = HELD_SHARE if count == MOST_FOLDS else FEW_FOLDS_HELD_SHARE
    held = min(max(int(share * rows), 1), MOST_HELD)
    shuffled, folds = _shuffled_runs(sample, rng), []
    for fold in range(count):
        held_out, taught = map(rng.permutation, np.split(np.roll(shuffled, -fold * held), [held]))
        folds.append(Fold(_untied(sample, rng), sample.points, sample.weights, taught, held_out))
    return folds
