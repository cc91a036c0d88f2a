"""The estimators that NeuralDensity is measured against, each used as its documentation advises.

Each takes a sample and its support, and returns a function that gives the density.
"""

import kde_diffusion
import numpy as np
from KDEpy import FFTKDE
from pyvinecopulib.core import Kde1d
from scipy import stats

from neuraldensity.companion.lessons.neural_density import rivals

OPEN = (-np.inf, np.inf)


def _on_grid(grid, density):
    return lambda x: np.interp(x, grid, density, left=0, right=0)


def getdist_density(x, support=OPEN):
    return rivals.getdist_density(x, support)


def kde1d_model(x, support=OPEN):
    ends = {name: end for name, end in zip(("xmin", "xmax"), support) if np.isfinite(end)}
    model = Kde1d(**ends)
    model.fit(x)
    return model


def kde1d(x, support=OPEN):
    return kde1d_model(x, support).pdf


def diffusion(x, support=OPEN):
    limits = tuple(end if np.isfinite(end) else None for end in support)
    density, grid, _ = kde_diffusion.kde1d(x, 4096, limits)
    middles = grid + (grid[1] - grid[0]) / 2  # the grid holds the bins' left edges
    return _on_grid(np.r_[grid[0], middles, 2 * middles[-1] - grid[-1]], np.pad(density, 1, "edge"))


def kdepy(x, support=OPEN):
    """Bounds are met by mirroring the data."""
    mirrors = [2 * end - x for end in support if np.isfinite(end)]
    grid, density = FFTKDE(bw="ISJ").fit(np.concatenate([x, *mirrors]) if mirrors else x)(4096)
    pdf = _on_grid(grid, density * (1 + len(mirrors)))
    return lambda x: pdf(x) * ((support[0] <= x) & (x <= support[1]))


def scipy_kde(x, support=OPEN):
    """It has no way to hear of bounds."""
    return stats.gaussian_kde(x).pdf


def mixture(x, support=OPEN):
    """It has no way to hear of bounds."""
    return rivals.gaussian_mixture(x, seed=0)


KERNELS = {
    "GetDist": getdist_density,
    "Kde1d": kde1d,
    "kde-diffusion": diffusion,
    "KDEpy": kdepy,
    "SciPy": scipy_kde,
}
PEERS = KERNELS | {"mixture": mixture}
