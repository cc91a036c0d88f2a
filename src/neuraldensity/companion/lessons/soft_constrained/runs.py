"""One run of the algorithm of Trentin (2016), kept whole so that it can be examined."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from neuraldensity import mlp
from neuraldensity.distributions import fisher_tippett
from neuraldensity.integration import quadrature
from neuraldensity.papers import soft_constrained
from neuraldensity.papers.nearest_neighbours import knn_targets

TRUTH = fisher_tippett()
S = TRUTH.extent
BOX, VOLUME = np.array([S]), S[1] - S[0]
GRID = np.linspace(*S, 1201)

SMOOTHNESS = 0.1
SNAPSHOTS = 60


class Run(NamedTuple):
    """The network at each of `epochs`, and the criterion and integral that each epoch saw.

    A run that diverged has only the snapshots before that, and its last output is NaN.
    """

    settings: soft_constrained.Settings
    epochs: np.ndarray
    networks: list[mlp.Network]
    history: np.ndarray

    @property
    def diverged(self) -> bool:
        return self.epochs[-1] < self.settings.epochs

    def output(self, points: np.ndarray = GRID) -> np.ndarray:
        if self.diverged:
            return np.full(len(points), np.nan)
        return output_of(self.networks[-1], points)

    @property
    def exact_integrals(self) -> np.ndarray:
        return np.array([area(output_of(network)) for network in self.networks])


def sample(n: int, seed: int) -> np.ndarray:
    """A sample of the mixture inside S, which holds all but 0.02% of it."""
    spare = 10
    x = TRUTH.sample(n + spare, seed)
    return x[(S[0] < x) & (x < S[1])][:n]


def output_of(network: mlp.Network, points: np.ndarray = GRID) -> np.ndarray:
    return mlp.predict(network, points.reshape(len(points), -1))[:, 0]


def area(curve: np.ndarray) -> float:
    """The integral over S of a curve on `GRID`."""
    return float(np.trapezoid(curve, GRID))


def rescaled(curve: np.ndarray) -> np.ndarray:
    return curve / area(curve)


def error(curve: np.ndarray) -> float:
    """The ISE of a curve on `GRID`, once it has an area of one. Infinite if training diverged."""
    return area((rescaled(curve) - TRUTH.pdf(GRID)) ** 2) if np.isfinite(curve).all() else np.inf


def paper_run(
    x: np.ndarray,
    seed: int,
    *,
    k: float = 2,
    hidden: int = 12,
    amplitude: float = 1.0,
    integration: str = "monte-carlo",
    **changes: Any,
) -> Run:
    """The paper's experiment on points in S, with keywords as for `SoftConstrainedMLP`."""
    rng, points = np.random.default_rng(seed), x.reshape(len(x), -1)
    variables = points.shape[1]
    network = mlp.Network.random(
        (variables, hidden, 1), rng, smoothness=SMOOTHNESS, output=mlp.AMPLITUDE
    )
    network.weights[-1] = amplitude
    patterns = mlp.Patterns.of(points, knn_targets(points, k))
    settings = soft_constrained.Settings(
        integration=soft_constrained.INTEGRATIONS[integration], **changes
    )
    box = BOX.repeat(variables, axis=0)
    rule = quadrature(box, settings.n_points)
    integral, _ = soft_constrained.integrate(network, *rule)

    marks = np.unique(np.linspace(0, settings.epochs, SNAPSHOTS + 1).astype(int))
    networks, history = [_copy(network)], np.full((settings.epochs, 2), np.nan)
    for epochs in pairwise(marks):
        integral = soft_constrained.train(
            network, patterns, box, rule, settings, epochs, integral, history, rng
        )
        if not 0 < soft_constrained.integrate(network, *rule)[0] < np.inf:
            history[epochs[0] :] = np.nan
            break
        networks.append(_copy(network))
    return Run(settings, marks[: len(networks)], networks, history)


def _copy(network: mlp.Network) -> mlp.Network:
    return network._replace(weights=network.weights.copy())
