"""How long the two chains run."""

from typing import NamedTuple

import numpy as np

KEPT, BURN_IN = 80, 40
# Small samples have broad posteriors, which a short chain explores as well as a long one.
SIZES, EFFORTS = (500, 2000), (150.0, 380.0)


class Schedule(NamedTuple):
    """A chain runs in spells, and one model is kept from each after the first `burn_in`.

    A spell's `effort` is in rough microseconds, by a formula and never by a clock, so that a seed
    gives one result.
    """

    kept: int
    burn_in: int
    effort: float

    @classmethod
    def for_size(cls, n: float) -> "Schedule":
        return cls(KEPT, BURN_IN, float(np.interp(n, SIZES, EFFORTS)))
