"""Stratified resampling: equally weighted rows that stand for weighted ones."""

import numpy as np

from neuraldensity.numerics.arrays import Array, Indices


def resample(weights: Array, count: int, rng: np.random.Generator | None = None) -> Indices:
    """`count` row numbers in rising order, each as often as its weight says, to within two.

    The weights are laid end to end and cut into `count` equal stretches. Each stretch gives the row
    at a random place in it, or without `rng` the row at its middle.

    >>> resample(np.array([1.0, 0.0, 3.0]), 4).tolist()
    [0, 2, 2, 2]
    """
    ends = np.cumsum(weights)
    places = np.full(count + 1, 0.5) if rng is None else rng.random(count + 1)
    if count < len(weights):  # it is quicker to walk along the shorter of the two
        return np.searchsorted(ends, (np.arange(count) + places[:-1]) / count * ends[-1])
    within, stretch = np.modf(ends / ends[-1] * count)
    taken = stretch.astype(np.int64)  # by the rows up to each one
    taken += places[taken] < within
    return np.repeat(np.arange(len(weights)), np.diff(taken, prepend=0))
