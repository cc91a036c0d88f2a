"""The data and the comparison of notebook 09."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris

from neuraldensity import NeuralDensity, ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP
from neuraldensity.companion.lessons.neural_density.rivals import gaussian_mixture, getdist_density
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.metrics import ise

PROBES = 1000  # draws from the truth, at which the band is tested


def real_columns() -> dict[str, pd.Series]:
    """Three positive measurements that come with scikit-learn."""
    progression = load_diabetes(as_frame=True).target
    areas = load_breast_cancer(as_frame=True).data["mean area"]
    return {
        "Irises": load_iris(as_frame=True).data["petal length (cm)"],
        "Diabetes patients": progression.rename("progression in a year"),
        "Breast tumours": areas.rename("mean area of the nuclei"),
    }


def padded(truth: Mixture) -> tuple[float, float]:
    """A range that also shows what an estimate does beyond the density's edges."""
    low, high = truth.extent
    return low - (high - low) / 15, high + (high - low) / 15


def errors(seed: int, n: int, names: list[str]) -> pd.DataFrame:
    """For each density, every method's ISE and the coverage of our 90% band."""
    rows = []
    for number, name in enumerate(names):
        truth, rng = BENCHMARK_DENSITIES[name], np.random.default_rng([seed, number])
        x, probes = truth.sample(n, rng), truth.sample(PROBES, rng)
        settings: dict[str, Any] = {"support": truth.support, "random_state": seed}
        ours = NeuralDensity(**settings).fit(x)
        estimates = {
            "NeuralDensity": ours.pdf,
            "soft-constrained MLP": SoftConstrainedMLP(**settings).fit(x).pdf,
            "Parzen neural network": ParzenNeuralNetwork(**settings).fit(x).pdf,
            "tuned Parzen": ParzenWindow(support=truth.support).fit(x).pdf,
            "GetDist": getdist_density(x, truth.support),
            "Gaussian mixture": gaussian_mixture(x, seed),
        }
        (lower, upper), density = ours.band(probes), truth.pdf(probes)
        covered = np.mean((lower <= density) & (density <= upper))
        found = {method: ise(pdf, truth) for method, pdf in estimates.items()}
        rows.append({"seed": seed, "density": name, "covered": covered, **found})
    return pd.DataFrame(rows).set_index(["density", "seed"])
