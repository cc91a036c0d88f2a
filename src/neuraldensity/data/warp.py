"""A change of one variable that leaves the bulk of the data alone and pulls in its tails."""

from typing import NamedTuple

import numpy as np

from neuraldensity.numerics.arrays import Array

BULK = 3.6  # standard deviations, were the data Gaussian: all but 3 values in 10,000
KNEE = BULK / 2  # beyond the bulk, u gains this much each time the distance grows e-fold


class Warp(NamedTuple):
    """u is the standardised x up to `bulk`, and grows as its logarithm beyond."""

    centre: float
    scale: float
    bulk: float = BULK
    knee: float = KNEE

    def forward(self, x: Array) -> Array:
        z = (x - self.centre) / self.scale
        linear = np.clip(z, -self.bulk, self.bulk)
        return linear + self.knee * np.arcsinh((z - linear) / self.knee)

    def inverse(self, u: Array) -> Array:
        linear = np.clip(u, -self.bulk, self.bulk)
        return self.centre + self.scale * (linear + self.knee * np.sinh((u - linear) / self.knee))

    def log_slope(self, u: Array) -> Array:
        """ln du/dx."""
        past = np.maximum(np.abs(u) - self.bulk, 0) / self.knee
        return np.log(2 / self.scale) - np.logaddexp(past, -past)
