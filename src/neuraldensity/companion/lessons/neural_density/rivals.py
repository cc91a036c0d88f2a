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

MOST_GAUSSIANS, PATIENCE = 12, 3  # the search ends after this many sizes with no gain
MOST_GROUPS = 2000  # beyond this, EM sees runs of neighbours by their mean and variance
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
    runs = np.array_split(np.sort(z), min(len(z), MOST_GROUPS))
    groups = np.array([(len(run) / len(z), run.mean(), run.var()) for run in runs]).T.copy()
    best_bic, best = np.inf, np.empty((3, 0))
    for size in range(1, MOST_GAUSSIANS + 1):
        if size > best.shape[1] + PATIENCE:
            break
        for start in range(STARTS):
            levels = rng.random(size) if start else (np.arange(size) + 0.5) / size
            widths = rng.uniform(0.3, 2, size) / size
            parts = np.array([np.full(size, 1 / size), np.quantile(z, levels), widths**2])
            score = _em(groups, parts, least_variance)
            bic = (parts.size - 1) * np.log(len(z)) - 2 * len(z) * score
            if bic < best_bic:
                best_bic, best = bic, parts
    shares, means, variances = best
    centres, widths = x.mean() + x.std() * means, x.std() * np.sqrt(variances)
    return lambda at: norm.pdf(at[:, None], centres, widths) @ shares


@compiled
def _em(groups: Array, parts: Array, least_variance: float) -> float:
    """Improve the rows of shares, means and variances in place; return the mean log-likelihood.

    scikit-learn's EM takes the same steps, but would need minutes for the audit at this tolerance.
    """
    weights, z, spreads = groups[0], groups[1], groups[2]
    shares, means, variances = parts[0], parts[1], parts[2]
    terms, score = np.empty((len(means), len(z))), -np.inf
    for _ in range(MOST_STEPS):
        density = np.full(len(z), 1e-300)
        for k in range(len(means)):
            mean, gain = means[k], 0.5 / variances[k]
            height = shares[k] * np.sqrt(gain / np.pi)
            for i in range(len(z)):
                terms[k, i] = height * exp(-gain * ((z[i] - mean) ** 2 + spreads[i]))
                density[i] += terms[k, i]
        before, score = score, 0.0
        for i in range(len(z)):
            score += weights[i] * log(density[i])
            density[i] = weights[i] / density[i]
        if score - before < TOLERANCE:
            break
        for k in range(len(means)):
            mass, first, second = 1e-12, 0.0, 0.0
            for i in range(len(z)):
                responsibility = terms[k, i] * density[i]
                mass += responsibility
                first += responsibility * z[i]
                second += responsibility * (z[i] ** 2 + spreads[i])
            shares[k], means[k] = mass, first / mass
            variances[k] = max(second / mass - means[k] ** 2, least_variance)
    return score
