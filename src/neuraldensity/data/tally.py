"""A column as its distinct values, and the rows and the weight at each."""

from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array, Indices, Mask
from neuraldensity.numerics.counting import histogram
from neuraldensity.numerics.resampling import resample

PILOT_ROWS = 100_000  # these give the distinct values; any other row counts at the one below it
FLOAT_NOISE = 1e-10  # relative to a value: 0.1 + 0.2 and 0.3 are one value
# But values far from zero, such as times in seconds, may truly be that close. Noise must also be
# this small beside the usual gap.
NOISE_IN_GAPS, USUAL_GAP = 1e-4, 0.8


class Tally(NamedTuple):
    """Each field has an entry for each value."""

    values: Array  # sorted
    repeats: Indices  # how many of the pilot's rows have this very value
    rows: Array
    weights: Array
    squares: Array  # the sum of the rows' squared weights

    def where(self, kept: Mask) -> "Tally":
        return Tally._make(field[kept] for field in self)


def tally(x: Array, weights: Array | None, low: float, high: float) -> Tally:
    """`weights` sum to one, or are None if equal. `low` and `high` are the extremes of `x`."""
    pilot = np.sort(_pilot(x, weights))
    pilot[0], pilot[-1] = low, high
    starts = np.flatnonzero(_is_new(pilot))
    values, repeats = pilot[starts], np.diff(starts, append=len(pilot))
    cuts = np.append(values, values[-1])
    all_distinct = len(values) == len(pilot)
    if weights is None and (all_distinct or len(pilot) == len(x)):
        rows = repeats * (len(x) / len(pilot))
    else:
        rows = histogram(x, cuts)
    if weights is None:
        return Tally(values, repeats, rows, rows / len(x), rows / len(x) ** 2)
    return Tally(values, repeats, rows, histogram(x, cuts, weights), histogram(x, cuts, weights**2))


def _pilot(x: Array, weights: Array | None) -> Array:
    if len(x) <= PILOT_ROWS:
        return x
    rng = np.random.default_rng(0)
    if weights is None:
        return x[rng.choice(len(x), PILOT_ROWS, replace=False, shuffle=False)]
    # Half of them go where the weight is, and half where the rows are.
    return x[np.unique(resample(weights + 1 / len(x), PILOT_ROWS, rng))]


def _is_new(ordered: Array) -> Mask:
    gaps = np.diff(ordered)
    noise = FLOAT_NOISE * np.abs(ordered[1:])
    if np.any((gaps > 0) & (gaps <= noise)):
        usual = np.quantile(gaps[gaps > 0], USUAL_GAP, method="lower")
        noise = np.minimum(noise, NOISE_IN_GAPS * usual)
    return np.r_[True, gaps > noise]
