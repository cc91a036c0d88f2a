"""How much each stretch of rows tells.

Among independent draws, the weight W at a value differs from what its neighbours predict by a
variance of about W times one row's weight. That holds on any grid and without one. Copies, heaps
and uneven weights all raise the variance, by the factor that they lower the information. So one
ratio, measured locally, serves for all of them:

    dispersion = sum of (W - predicted)^2 / sum of W

It is the weight that tells as much as one independent row: Pearson's estimate of the dispersion of
a quasi-Poisson model (McCullagh and Nelder 1989, "Generalized Linear Models").
"""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.tally import Tally
from neuraldensity.numerics.arrays import Array

FEWEST_NEIGHBOURS = 21  # a stretch has this many values, or the square root of their number
BLOCKS = np.array([1.0, 2.0, 2.0, 2.0, 1.0]) / 2  # a stretch is four blocks, with soft ends
PASSES = 3  # of `_surprises`; as many values at each end lack the neighbours that predict them
NOISE_GAIN = 924 / 729  # the variance of `_surprises` for independent counts of variance one
NOISE = 2.3  # the estimate's relative error, times the root of the number of values behind it
PURE_COPIES = 0.55  # of the way from independent rows to copies
HEAP_REACH = 5  # in independent rows, on each side
MOST_WORTH = 3.0  # in independent rows, of one heavy row among light ones
LEAST_DISPERSION = 0.1  # of the whole column's: a region of no weight deserves no detail


class Dispersion(NamedTuple):
    """At each value of a tally. The first two are in units of weight."""

    measured: Array
    if_independent: Array  # were all rows independent draws: the weights' doing alone
    novelty: Array  # how much a repeat tells: 1 if it is a new draw, and 0 if a copy

    def worth(self, tally: Tally) -> float:
        """In independent rows. For weights alone, this is Kish's effective size."""
        return float(1 / (tally.weights @ self.measured))

    def is_independent(self) -> bool:
        return np.array_equal(self.measured, self.if_independent)


def dispersion(tally: Tally) -> Dispersion:
    weights = tally.weights
    size = max(FEWEST_NEIGHBOURS, int(np.sqrt(len(weights))))
    nearby = _local_sums(weights, size)
    least = np.maximum(
        _local_sums(tally.squares, size) / nearby,
        np.maximum(tally.squares / weights / MOST_WORTH, LEAST_DISPERSION * tally.squares.sum()),
    )
    if tally.repeats.max() == 1:
        return Dispersion(least, least, np.ones(len(least)))
    most = np.maximum(_local_sums(weights**2, size) / nearby, least)
    if len(weights) <= 2 * PASSES + 1:
        return Dispersion(least, least, np.ones(len(least)))

    seen = np.pad(np.ones(len(weights) - 2 * PASSES), PASSES)
    gaps = np.pad(np.diff(tally.values), (0, 1), "edge")
    shares = gaps / _sums_of_three(gaps)
    squares = _local_sums(seen * _surprises(weights, shares) ** 2, size) / NOISE_GAIN
    pearson = squares / _local_sums(seen * weights, size)
    # A wide gap largely predicts itself, which hides some of the variance. This is 1 on a grid.
    pearson *= _local_sums(seen * (3 * shares) ** 2, size) / _local_sums(seen, size)
    # An excess within the estimate's error is ignored. One beyond it is taken at its upper end,
    # since too much trust makes a comb, and too little only a smoother curve.
    error = NOISE / np.sqrt(size)
    excess = np.maximum(pearson - least * (1 + error), 0)
    measured = np.minimum(least + excess * (1 + 2 * error), most)
    # Where the whole column comes this close to pure copies, the local differences are chance.
    if weights @ (measured - least) > PURE_COPIES * (weights @ (most - least)):
        measured = most
    novelty = np.ones(len(least))
    np.divide(1 / measured - 1 / most, 1 / least - 1 / most, novelty, where=1 / least > 1 / most)
    reach = HEAP_REACH * (weights @ measured)
    return Dispersion(least + _spread_by_weight(measured - least, weights, reach), least, novelty)


def _spread_by_weight(terms: Array, weights: Array, reach: float) -> Array:
    """The mean within `reach` of each value, in cumulative weight.

    A heap draws its rows from the stretches beside it. If those were trusted while the heap was
    not, its mass would be lost.
    """
    below, totals = np.r_[0, weights.cumsum()], np.r_[0, np.cumsum(weights * terms)]
    starts, stops = np.maximum(below[:-1] - reach, 0), np.minimum(below[1:] + reach, below[-1])
    return (np.interp(stops, below, totals) - np.interp(starts, below, totals)) / (stops - starts)


def _surprises(weights: Array, shares: Array) -> Array:
    """What is left of each weight once its share of the three around it is taken out, repeatedly.

    On a grid that is a sixth difference, in which the curvature of a smooth law leaves no trace.
    """
    for _ in range(PASSES):
        weights = weights - shares * _sums_of_three(weights)
    return weights


def _sums_of_three(terms: Array) -> Array:
    return np.convolve(terms, np.ones(3), "same")


def _local_sums(terms: Array, size: int) -> Array:
    """The sum over about `size` terms around each. Running sums would drown the smallest."""
    edges = np.linspace(0, len(terms), max(round(len(terms) * BLOCKS.sum() / size), 1) + 1)
    blocks = np.add.reduceat(terms, edges[:-1].round().astype(int))
    reach = len(BLOCKS) // 2
    stretches = np.convolve(blocks, BLOCKS)[reach:-reach]
    return np.interp(np.arange(len(terms)) + 0.5, (edges[1:] + edges[:-1]) / 2, stretches)
