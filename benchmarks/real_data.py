"""Held-out log-likelihood on public data: python benchmarks/real_data.py FOLDER

FOLDER holds the CSV files that docs/benchmarks.md lists. Rounding is undone by uniform jitter.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from joblib import Parallel, delayed
from reporting import header, row
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KernelDensity

from neuraldensity import NeuralDensity

SETS = {  # the rounding step of each column, and the lower bound that every method is told
    "galaxies": ([1], -np.inf),
    "suicide": ([1], 0),
    "stamps": ([0.001], -np.inf),
    "danish": ([1e-3], 1),
    "faithful": ([1 / 60, 1], -np.inf),
    "quakes_latlong": ([0.01, 0.01], -np.inf),
    "penguins": ([0.1, 0.1, 1, 25], -np.inf),
}
FLOOR = 1e-6  # in standard units; a grid peer's zero beyond its data would decide everything


def joint_mixture(z):
    fits = [
        GaussianMixture(size, tol=1e-5, max_iter=2000, n_init=2, random_state=0).fit(z)
        for size in range(1, 13)
    ]
    return min(fits, key=lambda fit: fit.bic(z)).score_samples


def joint_kernel(z):
    widths = {"bandwidth": np.geomspace(0.02, 1, 25)}
    return (
        GridSearchCV(KernelDensity(), widths, cv=KFold(5, shuffle=True, random_state=0))
        .fit(z)
        .score_samples
    )


def fold_scores(train, test, low):
    scores = {"ours": NeuralDensity((low, None), random_state=0).fit(train).logpdf(test)}
    if train.shape[1] > 1:
        scores["mixture"] = joint_mixture(train)(test)
        scores["cross-validated kernel"] = joint_kernel(train)(test)
        scores["SciPy"] = stats.gaussian_kde(train.T).logpdf(test.T)
        return pd.DataFrame(scores)
    for name, peer in peers.PEERS.items():
        try:
            scores[name] = np.log(np.maximum(peer(train[:, 0], (low, np.inf))(test[:, 0]), FLOOR))
        except ValueError:
            scores[name] = np.nan
    return pd.DataFrame(scores)


def main(folder):
    header("data", "n", "d", "ours", "best peer", "its score", "our lead", "standard error")
    for name, (steps, low) in SETS.items():
        x = pd.read_csv(folder / f"{name}.csv").select_dtypes("number").to_numpy(float)
        half = np.divide(steps, 2)
        x = np.random.default_rng(0).uniform(np.maximum(x - half, low), x + half)
        z, low = (x - x.mean(axis=0)) / x.std(axis=0), ((low - x.mean(axis=0)) / x.std(axis=0))[0]
        folds = KFold(10, shuffle=True, random_state=0).split(z)
        scores = pd.concat(Parallel(-1)(delayed(fold_scores)(z[a], z[b], low) for a, b in folds))
        means = scores.mean(skipna=False)
        best = means.drop("ours").idxmax()
        lead = scores["ours"] - scores[best]
        found = f"{means['ours']:.3f}", best, f"{means[best]:.3f}", f"{lead.mean():+.3f}"
        row(name, f"{len(z):,}", z.shape[1], *found, f"{lead.sem():.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
