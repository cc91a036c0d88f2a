"""Experiments on the Parzen neural network of Trentin (2006)."""

from typing import Any

import numpy as np

from neuraldensity import ParzenNeuralNetwork, ParzenWindow
from neuraldensity.distributions import exponential, fisher_tippett
from neuraldensity.metrics import ise

TRUTH = exponential()
GRID = np.linspace(0, 6, 601)
SLIDES = {
    12: (100, 0.2),
    13: (100, 0.4),
    14: (100, 0.1),
    15: (10, 0.3),
    16: (100, 0.3),
    17: (1000, 0.3),
}
WIDTHS = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


def fit_pair(
    x: np.ndarray, h1: float, seed: int, updates: int, window: str = "gaussian", **settings: Any
) -> tuple[ParzenWindow, ParzenNeuralNetwork]:
    """The slides' Parzen window, and the network that it teaches in about `updates` steps."""
    h = h1 / np.sqrt(len(x))
    network = ParzenNeuralNetwork.from_paper(
        bandwidth=h,
        window=window,
        support=(0, None),
        epochs=max(updates // len(x), 1),
        random_state=seed,
        **settings,
    )
    return ParzenWindow(h, window).fit(x), network.fit(x)


def tuned_parzen(x: np.ndarray) -> ParzenWindow:
    return ParzenWindow(support=(0, None)).fit(x)


def _error(curve: Any) -> float:
    return ise(curve, TRUTH, over=TRUTH.extent)


def slide_errors(seed: int, updates: int) -> list[dict[str, float]]:
    """One row for each slide, with the ISE of each method."""
    rows = []
    for slide, (n, h1) in SLIDES.items():
        x = TRUTH.sample(n, seed)
        parzen, network = fit_pair(x, h1, seed, updates)
        errors = {
            "Parzen": _error(parzen.pdf),
            "PNN": _error(network.raw_output),
            "tuned Parzen": _error(tuned_parzen(x).pdf),
        }
        facts = {"integral": network.integral_, "weights": len(network.network_.weights)}
        rows.append({"seed": seed, "slide": slide, "n": n, "h1": h1, **errors, **facts})
    return rows


def target_bias(seed: int, n: int, h1: float) -> dict[str, float]:
    """The sum of the targets over the sum of the true densities, with and without the own point."""
    x = TRUTH.sample(n, seed)
    parzen, true = ParzenWindow(h1 / np.sqrt(n)).fit(x), TRUTH.pdf(x).sum()
    return {
        "left out": np.exp(parzen.leave_one_out()).sum() / true,
        "left in": parzen.pdf(x).sum() / true,
    }


def width_errors(seed: int, n: int, updates: int) -> np.ndarray:
    """The ISE at each of `WIDTHS`: a row each for Parzen, tuned Parzen and the PNN."""
    x = TRUTH.sample(n, seed)
    pairs = [fit_pair(x, h1, seed, updates) for h1 in WIDTHS]
    tuned = _error(tuned_parzen(x).pdf)
    return np.array([(_error(a.pdf), tuned, _error(b.raw_output)) for a, b in pairs]).T


def window_curves(seed: int, n: int, h1: float, updates: int) -> dict[str, np.ndarray]:
    """For each window, the Parzen and PNN curves on `GRID`. All windows have the same variance."""
    x, curves = TRUTH.sample(n, seed), {}
    for window, edge in {"gaussian": 1, "box": 12**0.5, "epanechnikov": 20**0.5}.items():
        parzen, network = fit_pair(x, h1 * edge, seed, updates, window)
        curves[window] = np.array([parzen.pdf(GRID), network.raw_output(GRID)])
    return curves


def window_gaps(seed: int, **settings: Any) -> np.ndarray:
    """The L1 distance between the Gaussian and box results, for Parzen and for the PNN."""
    curves = window_curves(seed, **settings)
    return np.trapezoid(np.abs(curves["gaussian"] - curves["box"]), GRID)


def mixture_models(seed: int, n: int, updates: int) -> dict[str, Any]:
    """The methods on three peaks, with the slides' rule h = h1 / sqrt(n) at h1 = 0.3."""
    x, h = fisher_tippett().sample(n, seed), 0.3 / np.sqrt(n)
    sharper: dict[str, Any] = {"hidden": 12, "smoothness": 0.1, "amplitude": 4.0}
    slides = ParzenNeuralNetwork.from_paper(
        bandwidth=h, epochs=updates // n, learning_rate=0.005, random_state=seed, **sharper
    )
    models = {
        "Parzen": ParzenWindow(h),
        "tuned Parzen": ParzenWindow(),
        "PNN": slides,
        "default PNN": ParzenNeuralNetwork(random_state=seed),
    }
    return {name: model.fit(x) for name, model in models.items()}


def mixture_errors(seed: int, **settings: Any) -> dict[str, float]:
    truth, models = fisher_tippett(), mixture_models(seed, **settings)
    return {name: ise(model.pdf, truth, over=truth.extent) for name, model in models.items()}
