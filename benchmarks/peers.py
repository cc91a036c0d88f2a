"""The estimators that NeuralDensity is measured against, each used as its documentation advises.

Each takes a sample and its support, and returns a function that gives the density.
"""

import logging

import getdist
import kde_diffusion
import numba
import numpy as np
from KDEpy import FFTKDE
from pyvinecopulib.core import Kde1d
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from neuraldensity.numerics.elementary import exp, log

OPEN = (-np.inf, np.inf)
TOLERANCE = 1e-6  # of EM, for each point; scikit-learn's default of 1e-3 stops far too early

getdist.chains.print_load_details = False
logging.disable(logging.WARNING)  # GetDist reports each bandwidth that it falls back to


def _on_grid(grid, density):
    return lambda x: np.interp(x, grid, density, left=0, right=0)


def getdist_density(x, support=OPEN):
    ranges = {"x": [end if np.isfinite(end) else None for end in support]}
    samples = getdist.MCSamples(samples=x, names=["x"], ranges=ranges, sampler="uncorrelated")
    density = samples.get1DDensity("x")
    density.normalize("integral", in_place=True)
    return density.Prob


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


@numba.njit(fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")
def _em(x, squares, weights, means, variances):
    """EM on equal groups of points, given their means and mean squares. Returns the mean ln p."""
    shares, score = np.empty((len(means), len(x))), -np.inf
    for _ in range(10_000):
        total = np.full(len(x), 1e-300)
        for k in range(len(means)):
            height, gain = weights[k] / np.sqrt(2 * np.pi * variances[k]), 0.5 / variances[k]
            for i in range(len(x)):
                shares[k, i] = height * exp(-gain * (squares[i] + means[k] * (means[k] - 2 * x[i])))
                total[i] += shares[k, i]
        before, score = score, 0.0
        for i in range(len(x)):
            score += log(total[i]) / len(x)
        if score - before < TOLERANCE:
            break
        for k in range(len(means)):
            mass, first, second = 1e-12, 0.0, 0.0
            for i in range(len(x)):
                share = shares[k, i] / total[i]
                mass, first, second = (
                    mass + share,
                    first + share * x[i],
                    second + share * squares[i],
                )
            weights[k], means[k] = mass / len(x), first / mass
            variances[k] = second / mass - means[k] ** 2 + 1e-6
    return score


def mixture(x, support=OPEN):
    """1 to 12 Gaussians, chosen by BIC. It has no way to hear of bounds.

    scikit-learn would take hours to converge for every size, so the search runs a compiled EM from
    the same kind of start, on runs of up to five neighbours. scikit-learn finishes the winner.
    """
    centre, scale = x.mean(), x.std()
    z = (x - centre) / scale
    groups = np.sort(z).reshape(-1, 5 if len(x) > 5000 and len(x) % 5 == 0 else 1)
    means, squares = groups.mean(axis=1), np.square(groups).mean(axis=1)
    candidates = []
    for size in range(1, 13):
        labels = KMeans(size, n_init=1, random_state=0).fit_predict(means[:, None])
        counts = np.bincount(labels)
        first, second = (np.bincount(labels, each) / counts for each in (means, squares))
        start = counts / len(means), first, second - first**2 + 1e-6
        bic = (3 * size - 1) * np.log(len(x)) - 2 * len(x) * _em(means, squares, *start)
        candidates.append((bic, start))
    weights, means, variances = min(candidates, key=lambda pair: pair[0])[1]
    model = GaussianMixture(
        len(means),
        tol=TOLERANCE,
        max_iter=10_000,
        weights_init=weights / weights.sum(),
        means_init=means[:, None],
        precisions_init=1 / variances[:, None, None],
    ).fit(z[:, None])
    return lambda x: np.exp(model.score_samples((x[:, None] - centre) / scale)) / scale


KERNELS = {
    "GetDist": getdist_density,
    "Kde1d": kde1d,
    "kde-diffusion": diffusion,
    "KDEpy": kdepy,
    "SciPy": scipy_kde,
}
PEERS = KERNELS | {"mixture": mixture}
