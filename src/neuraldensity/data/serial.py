"""How many rows of a series, such as a Markov chain, tell as much as one independent row.

This is the integrated autocorrelation time of the ranks, summed until the correlation first ends
(Geyer 1992, "Practical Markov chain Monte Carlo"). A sorted or grouped file also has correlated
neighbours, but its order says nothing about its worth, so it must be told apart first.
"""

import numpy as np
from scipy import fft
from scipy.stats import rankdata

from neuraldensity.numerics.arrays import Array

FEWEST_ROWS = 30
FIRST_LOOK, LONGEST = 4096, 32_768  # rows
ONE_WAY = 0.75  # a larger share of steps in one direction comes from sorting
LEAST_GROWTH = 0.15  # of the squared distance from one step to two; in an AR(1), its correlation
GROWTH_NOISE = 5.0  # over the root of the number of rows: about four standard errors
LONGEST_STEP = 3.0  # in median steps: the jumps between groups count for no more
CLEARLY_SERIAL = 2.0  # a time, of a thinned series, that is more than noise


def serial_time(x: Array) -> float:
    """One for independent, sorted or grouped rows, and for copies that stand side by side."""
    if len(x) < FEWEST_ROWS:
        return 1.0
    middle = x[max(len(x) - FIRST_LOOK, 0) // 2 :][:FIRST_LOOK]
    if not _wanders(middle):
        return 1.0
    stride = -(-len(x) // LONGEST)
    thinned = _autocorrelation_time(x[::stride])
    if stride == 1 or thinned > CLEARLY_SERIAL:
        return stride * thinned
    return _autocorrelation_time(x[:LONGEST])


def _wanders(x: Array) -> bool:
    """Whether two steps lead further than one, in no set direction. In a group they do not."""
    moved = x[np.r_[True, x[1:] != x[:-1]]]  # copies are the dispersion's business
    if len(moved) < FEWEST_ROWS:
        return False
    ranks = rankdata(moved)
    steps = np.diff(ranks)
    rising = np.mean(steps > 0)
    longest = LONGEST_STEP * np.median(np.abs(steps))
    one, two = (np.minimum(np.abs(each), longest) ** 2 for each in (steps, steps[1:] + steps[:-1]))
    growth = two.mean() / one.mean() - 1
    grows = growth > max(LEAST_GROWTH, GROWTH_NOISE / np.sqrt(len(moved)))
    return bool(grows and max(rising, 1 - rising) < ONE_WAY)


def _autocorrelation_time(x: Array) -> float:
    ranks = rankdata(x) - (len(x) + 1) / 2
    if not ranks.any():
        return 1.0
    size = fft.next_fast_len(2 * len(x), real=True)
    covariances = fft.irfft(np.abs(fft.rfft(ranks, size)) ** 2, size)[: len(x) // 2 * 2]
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    falling = np.minimum.accumulate(pairs)
    return max(2 * float(falling[falling > 0].sum()) - 1, 1.0)
