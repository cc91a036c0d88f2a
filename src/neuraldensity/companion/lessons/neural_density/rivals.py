"""The two strongest rivals of NeuralDensity, each at its best settings."""

import logging
from collections.abc import Callable

import getdist
import numpy as np
from scipy.stats import norm

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled
from neuraldensity.numerics.elementary import exp, log

Density = Callable[[Array], Array]

MOST_GAUSSIANS = 10
STARTS = 5
TOLERANCE = 1e-6  # of the mean log-likelihood; scikit-learn's default of 1e-3 stops far too early
MOST_STEPS = 5000
LEAST_VARIANCE = 1e-6  # as in scikit-learn, for data of unit variance

getdist.chains.print_load_details = False


def getdist_density(x: Array, support: tuple[float, float]) -> Density:
    ranges = {"x": [end if np.isfinite(end) else None for end in support]}
    samples = getdist.MCSamples(samples=x, names=["x"], ranges=ranges, sampler="uncorrelated")
    logging.disable(logging.WARNING)  # it reports each bandwidth that it falls back to
    try:
        density = samples.get1DDensity("x")
    finally:
        logging.disable(logging.NOTSET)
    density.normalize("integral", in_place=True)
    return density.Prob


def gaussian_mixture(x: Array, seed: int) -> Density:
    """The mixture with the best BIC, of five starts for each size. It cannot hear of bounds."""
    rng, z = np.random.default_rng(seed), (x - x.mean()) / x.std()
    # A Gaussian narrower than the rounding would win by sitting on one repeated value.
    least_variance = max(LEAST_VARIANCE, np.diff(np.unique(z)).min() ** 2)
    best_bic, best = np.inf, np.empty((3, 0))
    for size in range(1, MOST_GAUSSIANS + 1):
        for start in range(STARTS):
            levels = rng.random(size) if start else (np.arange(size) + 0.5) / size
            widths = rng.uniform(0.3, 2, size) / size
            parts = np.array([np.full(size, 1 / size), np.quantile(z, levels), widths**2])
            bic = (parts.size - 1) * np.log(len(z)) - 2 * len(z) * _em(z, parts, least_variance)
            if bic < best_bic:
                best_bic, best = bic, parts
    shares, means, variances = best
    centres, widths = x.mean() + x.std() * means, x.std() * np.sqrt(variances)
    return lambda at: norm.pdf(at[:, None], centres, widths) @ shares


@compiled
def _em(z: Array, parts: Array, least_variance: float) -> float:
    """Improve the rows of shares, means and variances in place; return the mean log-likelihood.

    scikit-learn's EM takes the same steps, but would need minutes for the audit at this tolerance.
    """
    shares, means, variances = parts[0], parts[1], parts[2]
    terms, score = np.empty((len(means), len(z))), -np.inf
    for _ in range(MOST_STEPS):
        density = np.full(len(z), 1e-300)
        for k in range(len(means)):
            mean, gain = means[k], 0.5 / variances[k]
            height = shares[k] * np.sqrt(gain / np.pi)
            for i in range(len(z)):
                terms[k, i] = height * exp(-gain * (z[i] - mean) ** 2)
                density[i] += terms[k, i]
        before, score = score, 0.0
        for i in range(len(z)):
            score += log(density[i]) / len(z)
            density[i] = 1 / density[i]
        if score - before < TOLERANCE:
            break
        for k in range(len(means)):
            mass, first, second = 1e-12, 0.0, 0.0
            for i in range(len(z)):
                responsibility = terms[k, i] * density[i]
                mass += responsibility
                first += responsibility * z[i]
                second += responsibility * z[i] ** 2
            shares[k], means[k] = mass / len(z), first / mass
            variances[k] = max(second / mass - means[k] ** 2, least_variance)
    return score
