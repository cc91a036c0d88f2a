"""How far an estimate of one variable lies from a known density.

`estimate` is a fitted estimator or any function from a 1-D array to densities. Integrals run over
the whole line, or over the range `over`: `ise(model, truth, over=truth.extent)`.
"""

from typing import Any

import numpy as np
from scipy import special

from neuraldensity.distributions import Mixture

Range = tuple[float, float]

# Even steps in the middle, and geometric ones out to a tail mass of 1e-12.
_LEVELS = special.expit(np.sinh(np.linspace(-4, 4, 201)))


def ise(estimate: Any, truth: Mixture, over: Range | None = None) -> float:
    """The integrated squared error."""
    x, weights = _nodes(estimate, truth, over)
    return float(weights @ (_pdf(estimate, x) - truth.pdf(x)) ** 2)


def l1(estimate: Any, truth: Mixture, over: Range | None = None) -> float:
    """The integrated absolute error: twice the total variation distance, so at most 2."""
    x, weights = _nodes(estimate, truth, over)
    return float(weights @ np.abs(_pdf(estimate, x) - truth.pdf(x)))


def kullback_leibler(estimate: Any, truth: Mixture, over: Range | None = None) -> float:
    """The integral of p ln(p / estimate): infinite if the estimate is zero where p is not."""
    x, weights = _nodes(estimate, truth, over)
    mass = weights * truth.pdf(x)
    x, mass = x[mass > 1e-15], mass[mass > 1e-15]
    with np.errstate(divide="ignore"):
        logs = estimate.logpdf(x) if hasattr(estimate, "logpdf") else np.log(_pdf(estimate, x))
    return float(mass @ (truth.logpdf(x) - np.ravel(logs)))


def _pdf(estimate: Any, x: np.ndarray) -> np.ndarray:
    return np.ravel(getattr(estimate, "pdf", estimate)(x))


def _nodes(estimate: Any, truth: Mixture, over: Range | None) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Legendre points and weights, in cells that follow the quantiles of both densities."""
    low, high = truth.extent
    outwards = (high - low) * np.geomspace(1e-3, 1e4, 300)
    start, stop = over or (-np.inf, np.inf)
    if not start < stop:
        raise ValueError(f"over must be (low, high) with low < high, got {over}.")
    parts: list[Any] = [np.linspace(low, high, 600), low - outwards, high + outwards]
    parts += [[start, stop], truth.support]
    parts += [each.ppf(_LEVELS) for each in (*truth.components, estimate) if hasattr(each, "ppf")]
    edges = np.unique(np.concatenate(parts, axis=None).clip(start, stop))
    edges = edges[np.isfinite(edges)]
    points, weights = special.roots_legendre(3)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + points)).ravel(), (half * weights).ravel()
