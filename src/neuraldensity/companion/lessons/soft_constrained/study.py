"""Experiments on the soft-constrained MLP of Trentin (2016)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from neuraldensity import KNNDensity, ParzenWindow, SoftConstrainedMLP
from neuraldensity.companion.claims import over_seeds
from neuraldensity.distributions import fisher_tippett
from neuraldensity.integration import monte_carlo_weight, quadrature
from neuraldensity.metrics import ise
from neuraldensity.mlp import Network, predict
from neuraldensity.papers.soft_constrained import importance_weights, integrate
from neuraldensity.sampling import mixture_points

TRUTH = fisher_tippett()
S = TRUTH.extent
BOX, VOLUME = np.array([S]), S[1] - S[0]
GRID = np.linspace(*S, 400)

REPAIRS: dict[str, Any] = {
    "integration": "quadrature",
    "rho": 0.1,
    "amplitude": 4.0,
    "learning_rate": 5e-4,
}
CHAIN: dict[str, Any] = REPAIRS | {"integration": "importance", "sigma": 0.15}
ABLATIONS: dict[str, dict[str, Any]] = {
    "but rho = 0.01": REPAIRS | {"rho": 0.01},
    "but amplitude 1": REPAIRS | {"amplitude": 1.0},
    "but the printed step": REPAIRS | {"learning_rate": 1.25e-4},
    "chain, no weights, sigma = 9": CHAIN | {"integration": "monte-carlo", "sigma": 9.0},
    "chain, no weights, sigma = 0.15": CHAIN | {"integration": "monte-carlo"},
    "chain, weights, sigma = 9": CHAIN | {"sigma": 9.0},
    "chain, weights, sigma = 0.15": CHAIN,
}


def draw(n: int, seed: int) -> np.ndarray:
    """A sample of the mixture inside S, which holds all but 0.02% of it."""
    x = TRUTH.sample(n + 10, seed)
    return x[(S[0] < x) & (x < S[1])][:n]


def paper_run(seed: int, n: int, **changes: Any) -> SoftConstrainedMLP | None:
    """The paper's experiment, with any settings changed. None if it diverges."""
    model = SoftConstrainedMLP.from_paper(support=S, random_state=seed, **changes)
    try:
        return model.fit(draw(n, seed))
    except FloatingPointError:
        return None


def paper_runs(
    variants: Mapping[str, dict[str, Any]], seeds: Sequence[int], **settings: Any
) -> dict[str, list[Any]]:
    """Each variant's `paper_run` on each seed, in one batch so that no core waits."""

    def run(job: tuple[int, dict[str, Any]]) -> SoftConstrainedMLP | None:
        return paper_run(job[0], **settings, **job[1])

    models = iter(over_seeds(run, [(seed, each) for each in variants.values() for seed in seeds]))
    return {name: [next(models) for _ in seeds] for name in variants}


def first(models: list[Any]) -> SoftConstrainedMLP:
    """The first run that did not diverge."""
    return next(filter(None, models))


def default_run(seed: int, n: int) -> SoftConstrainedMLP:
    return SoftConstrainedMLP(random_state=seed).fit(draw(n, seed))


def baselines(seed: int, n: int) -> dict[str, Any]:
    """The paper's two baselines, and a Parzen window with a cross-validated width."""
    models = {
        "kn-NN": KNNDensity(k=2),
        "Parzen": ParzenWindow(1 / np.sqrt(n)),
        "tuned Parzen": ParzenWindow(),
    }
    return {name: model.fit(draw(n, seed)) for name, model in models.items()}


def errors(models: list[Any]) -> np.ndarray:
    return np.array([ise(model.pdf, TRUTH, over=S) if model else np.inf for model in models])


def integrals(models: list[Any]) -> np.ndarray:
    return np.array([model.integral_ if model else np.nan for model in models])


def shares_in_band(models: list[Any]) -> np.ndarray:
    """How often, in the first half of training, the integral seemed to be within 1 ± 0.25."""
    curves = [model.integral_curve_[: model.epochs // 2] if model else 0.0 for model in models]
    return np.array([np.mean(np.abs(curve - 1) <= 0.25) for curve in curves])


def baseline_errors(seed: int, n: int) -> dict[str, float]:
    models = baselines(seed, n)
    return dict(zip(models, errors(list(models.values()))))


def output_at(model: SoftConstrainedMLP, snapshot: int, points: np.ndarray) -> np.ndarray:
    """The raw output of a `paper_run` at one of its snapshots."""
    return predict(model.network_._replace(weights=model.snapshots_[snapshot]), points)[:, 0]


def integral_estimates(
    seed: int, network: Network, share: float, sigma: float = 9.0, m: int = 200
) -> tuple[float, float]:
    """Eq. 4 as printed, and with weights 1 / p_u, each divided by the exact integral."""
    exact, _ = integrate(network, *quadrature(BOX, 1000))
    points = mixture_points(network, BOX, m, share, sigma, 500, np.random.default_rng(seed))
    equal = np.full(m, monte_carlo_weight(VOLUME, m))
    printed, _ = integrate(network, points, equal)
    weights = importance_weights(network, points, share, VOLUME, exact)
    weighted, _ = integrate(network, points, weights)
    return printed / exact, weighted / exact


def _wave(x: np.ndarray) -> Any:
    return stats.norm(0.1 + 0.2 * np.sin(6 * x), 0.09)


PLANE = np.stack(np.meshgrid(GRID[::4], GRID[::4]), axis=-1).reshape(-1, 2)
PLANE_TRUTH = TRUTH.pdf(PLANE[:, 0]) * _wave(PLANE[:, 0]).pdf(PLANE[:, 1])


def plane_run(seed: int, n: int, epochs: int) -> dict[str, np.ndarray]:
    """Estimates at `PLANE` of a density whose x is the mixture, and whose y follows a wave."""
    x = draw(n, seed)
    points = np.column_stack([x, _wave(x).rvs(random_state=seed).clip(*S)])
    models = {
        "repaired": SoftConstrainedMLP.from_paper(
            support=S, epochs=epochs, random_state=seed, **REPAIRS | {"learning_rate": 0.05 / n}
        ),
        "default": SoftConstrainedMLP(random_state=seed),
        "Parzen": ParzenWindow(1 / np.sqrt(n)),
        "tuned Parzen": ParzenWindow(),
    }
    return {name: model.fit(points).pdf(PLANE) for name, model in models.items()}


def plane_errors(estimates: dict[str, np.ndarray]) -> dict[str, float]:
    return {name: VOLUME**2 * np.mean((p - PLANE_TRUTH) ** 2) for name, p in estimates.items()}
