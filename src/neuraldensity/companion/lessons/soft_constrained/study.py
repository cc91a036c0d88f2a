"""Experiments on the soft-constrained MLP of Trentin (2016)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal, stats

from neuraldensity import KNNDensity, ParzenWindow, SoftConstrainedMLP, mlp
from neuraldensity.companion.claims import over_seeds
from neuraldensity.companion.lessons.soft_constrained import runs
from neuraldensity.companion.lessons.soft_constrained.runs import BOX, GRID, TRUTH, VOLUME, Run, S
from neuraldensity.papers import soft_constrained
from neuraldensity.papers.parzen_network import backpropagate
from neuraldensity.sampling import mixture_points

Changes = Mapping[str, Any]  # keywords for `paper_run`

BAND = 0.25  # the paper's integral lies mostly within this of one
FIRST_TWO_PEAKS = ((-0.5, -0.13), (-0.13, 0.25))  # from valley to valley
LEAN_HEIGHT = 0.7  # as in notebook 02
LEAST_PROMINENCE = 0.05  # a smaller rise is not counted as a peak


def baselines(x: np.ndarray) -> dict[str, np.ndarray]:
    """On `GRID`, the paper's two baselines, and a Parzen window with a cross-validated width."""
    models = {
        "kn-NN": KNNDensity(k=2),
        "Parzen": ParzenWindow(1 / np.sqrt(len(x))),
        "tuned Parzen": ParzenWindow(),
    }
    return {name: model.fit(x).pdf(GRID) for name, model in models.items()}


def lean(curve: np.ndarray) -> float:
    """Right width over left width, less one: the mean for the first two peaks. NaN if one lacks."""
    leans = []
    for low, high in FIRST_TWO_PEAKS:
        part = curve[(low <= GRID) & (high >= GRID)]
        top = part.argmax()
        below = part < LEAN_HEIGHT * part[top]
        left, right = below[top::-1].argmax(), below[top:].argmax()
        leans.append(right / left - 1 if left and right else np.nan)
    return float(np.mean(leans))


def _measure_curve(curve: np.ndarray) -> dict[str, Any]:
    peaks, _ = signal.find_peaks(runs.rescaled(curve), prominence=LEAST_PROMINENCE)
    return {
        "curve": curve,
        "ISE": runs.error(curve),
        "integral": runs.area(curve),
        "peaks": len(peaks),
        "lean kept": lean(curve) / lean(TRUTH.pdf(GRID)),
    }


def _measure_course(run: Run) -> dict[str, float]:
    """What the paper says of the integral as training saw it."""
    seen = run.history[:, soft_constrained.INTEGRAL]
    first_half, last_quarter = seen[: len(seen) // 2], seen[-len(seen) // 4 :]
    return {
        "in band": np.mean(np.abs(first_half - 1) <= BAND),
        "late noise": np.diff(last_quarter).std() / np.diff(first_half).std(),
    }


def measure(variants: Mapping[str, Changes], seeds: Sequence[int], n: int) -> pd.DataFrame:
    """A row for each variant and seed. The runs go in one batch, so that no core waits."""

    def row(job: tuple[str, int]) -> dict[str, Any]:
        name, seed = job
        run = runs.paper_run(runs.sample(n, seed), seed, **variants[name])
        return {"method": name, "seed": seed} | _measure_curve(run.output()) | _measure_course(run)

    rows = over_seeds(row, [(name, seed) for name in variants for seed in seeds])
    return pd.DataFrame(rows).set_index(["method", "seed"])


def measure_rivals(seeds: Sequence[int], n: int) -> pd.DataFrame:
    """As `measure`, for the baselines and for the package's default."""

    def rows(seed: int) -> pd.DataFrame:
        x = runs.sample(n, seed)
        curves = baselines(x) | {"default": SoftConstrainedMLP(random_state=seed).fit(x).pdf(GRID)}
        return pd.DataFrame(
            {"method": name, "seed": seed} | _measure_curve(curve) for name, curve in curves.items()
        )

    return pd.concat(over_seeds(rows, seeds)).set_index(["method", "seed"])


def early_course(run: Run) -> pd.DataFrame:
    """Every fifth snapshot in the first third of a run, with I split into its two factors."""
    early = run.epochs <= run.settings.epochs / 3
    amplitudes = np.array([network.weights[-1] for network in run.networks])
    columns = {
        "epoch": run.epochs,
        "amplitude": amplitudes,
        "mean of s(z)": run.exact_integrals / (amplitudes * VOLUME),
        "integral": run.exact_integrals,
    }
    return pd.DataFrame(columns)[early][::5].set_index("epoch")


def integral_estimates(
    seed: int, network: mlp.Network, share: float, settings: soft_constrained.Settings
) -> tuple[float, float]:
    """Eq. 4 as printed, and with weights 1 / (m p_u), each over the exact integral."""
    exact, rng = runs.area(runs.output_of(network)), np.random.default_rng(seed)
    m, sigma, burn_in = settings.n_points, settings.sigma, settings.burn_in
    points = mixture_points(network, BOX, m, share, sigma, burn_in, rng)
    outputs = runs.output_of(network, points)
    weights = soft_constrained.importance_weights(network, points, share, VOLUME, exact)
    return VOLUME * outputs.mean() / exact, weights @ outputs / exact


def cdf_curve(seed: int, n: int, epochs: int) -> np.ndarray:
    """The paper's network on `GRID`, trained to give the share of the sample below each point."""
    x, rng = runs.sample(n, seed), np.random.default_rng(seed)
    network = mlp.Network.random((1, 12, 1), rng, smoothness=runs.SMOOTHNESS, output=mlp.AMPLITUDE)
    patterns = mlp.Patterns.of(x[:, None], (stats.rankdata(x) - 0.5) / n)
    backpropagate(network, patterns, learning_rate=0.05, epochs=epochs)
    return runs.output_of(network)


def measure_cdf(seed: int, n: int, epochs: int) -> dict[str, float]:
    slope = np.gradient(cdf_curve(seed, n, epochs), GRID)
    return {"lowest slope": slope.min(), "ISE": runs.error(slope)}


def _wave(x: np.ndarray) -> Any:
    return stats.norm(0.1 + 0.2 * np.sin(6 * x), 0.09)


SIDE = GRID[::12]
PLANE = np.stack(np.meshgrid(SIDE, SIDE), axis=-1).reshape(-1, 2)
PLANE_TRUTH = TRUTH.pdf(PLANE[:, 0]) * _wave(PLANE[:, 0]).pdf(PLANE[:, 1])


def plane_estimates(seed: int, n: int, variants: Mapping[str, Changes]) -> dict[str, np.ndarray]:
    """Rescaled estimates at `PLANE`, where one variable is the mixture and one follows a wave."""
    x = runs.sample(n, seed)
    points = np.column_stack([x, _wave(x).rvs(random_state=seed).clip(*S)])
    estimates = {
        "Parzen": ParzenWindow(1 / np.sqrt(n)).fit(points).pdf(PLANE),
        "tuned Parzen": ParzenWindow().fit(points).pdf(PLANE),
    }
    for name, changes in variants.items():
        estimates[name] = runs.paper_run(points, seed, **changes).output(PLANE)
    estimates["default"] = SoftConstrainedMLP(random_state=seed).fit(points).pdf(PLANE)
    return {name: p / (VOLUME**2 * p.mean()) for name, p in estimates.items()}


def plane_error(estimate: np.ndarray) -> float:
    """The ISE. Infinite if training diverged."""
    squares = np.nan_to_num((estimate - PLANE_TRUTH) ** 2, nan=np.inf)
    return float(VOLUME**2 * squares.mean())


def summary(errors: pd.DataFrame) -> pd.DataFrame:
    """For each column of ISEs: the median, the worst, and how many runs diverged."""
    columns = {"median": errors.median(), "worst": errors.max(), "diverged": np.isinf(errors).sum()}
    return pd.DataFrame(columns).rename_axis("ISE")
