"""Known densities of one variable, to draw data from and to measure estimates against."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats


class Mixture:
    """A weighted sum of frozen SciPy distributions. Weights are relative.

    `support` is where the density is positive. `extent` is a finite range worth plotting; by
    default it leaves out at most 0.2% of each component on either side.

    >>> Mixture([1, 1], [stats.norm(-2), stats.norm(2)]).cdf(0.0).item()
    0.5
    """

    def __init__(
        self,
        weights: ArrayLike,
        components: Sequence[Any],
        extent: tuple[float, float] | None = None,
    ) -> None:
        weights = np.asarray(weights, dtype=float)
        if weights.shape != (len(components),):
            raise ValueError(f"Got {weights.size} weights for {len(components)} components.")
        if not (np.all(weights >= 0) and 0 < weights.sum() < np.inf):
            raise ValueError(f"Weights must be finite, non-negative and not all zero: {weights}.")
        self.weights = weights[weights > 0] / weights.sum()
        self.components = [each for each, w in zip(components, weights, strict=True) if w > 0]
        ends = np.array([each.support() for each in self.components])
        if np.isnan(ends).any():
            raise ValueError("A component has invalid parameters, such as a scale of zero.")
        self.support = (float(ends.min()), float(ends.max()))
        self._extent = extent

    @property
    def extent(self) -> tuple[float, float]:
        """A finite range that shows the density."""
        ends = np.array([each.ppf([0.002, 0.998]) for each in self.components])
        return self._extent or (float(ends.min()), float(ends.max()))

    def pdf(self, x: ArrayLike) -> np.ndarray:
        """The density, in the shape of `x`."""
        return self._each("pdf", x) @ self.weights

    def logpdf(self, x: ArrayLike) -> np.ndarray:
        """The log-density, in the shape of `x`."""
        return special.logsumexp(self._each("logpdf", x), b=self.weights, axis=-1)

    def cdf(self, x: ArrayLike) -> np.ndarray:
        """The probability of a value up to `x`."""
        return self._each("cdf", x) @ self.weights

    def sample(self, n: int, random_state: int | np.random.Generator | None = None) -> np.ndarray:
        """Draw `n` independent values, in shape `(n,)`."""
        rng = np.random.default_rng(random_state)
        counts = rng.multinomial(n, self.weights)
        draws = [
            each.rvs(count, random_state=rng)
            for each, count in zip(self.components, counts, strict=True)
        ]
        return rng.permutation(np.concatenate(draws))

    def _each(self, method: str, x: ArrayLike) -> np.ndarray:
        with np.errstate(over="ignore"):  # far left of a Fisher-Tippett density
            return np.stack([getattr(each, method)(x) for each in self.components], axis=-1)


def fisher_tippett(
    weights: Sequence[float] = (0.3, 0.45, 0.25),
    locations: Sequence[float] = (-0.3, 0.0, 0.35),
    scales: Sequence[float] = (0.06, 0.07, 0.05),
) -> Mixture:
    """Trentin (2016), Eq. 8, with the paper's parameters and its domain (-0.5, 0.7) as extent."""
    components = [stats.gumbel_r(*pair) for pair in zip(locations, scales, strict=True)]
    return Mixture(weights, components, extent=(-0.5, 0.7))


def exponential() -> Mixture:
    """Trentin (2006), slide 12: exp(-x) for x >= 0, with (0, 6) as extent."""
    return Mixture([1], [stats.expon()], extent=(0.0, 6.0))


def normal_mixture(rows: Iterable[tuple[float, float, float]]) -> Mixture:
    """A mixture of normals from rows of weight, mean and standard deviation."""
    weights, means, deviations = zip(*rows, strict=True)
    return Mixture(weights, list(map(stats.norm, means, deviations)))


# Marron and Wand (1992), "Exact mean integrated squared error", Annals of Statistics 20.
MARRON_WAND: dict[str, list[tuple[float, float, float]]] = {
    "gaussian": [(1, 0, 1)],
    "skewed": [(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)],
    "strongly skewed": [(1 / 8, 3 * ((2 / 3) ** i - 1), (2 / 3) ** i) for i in range(8)],
    "kurtotic": [(2 / 3, 0, 1), (1 / 3, 0, 1 / 10)],
    "outlier": [(1 / 10, 0, 1), (9 / 10, 0, 1 / 10)],
    "bimodal": [(1 / 2, -1, 2 / 3), (1 / 2, 1, 2 / 3)],
    "separated bimodal": [(1 / 2, -3 / 2, 1 / 2), (1 / 2, 3 / 2, 1 / 2)],
    "skewed bimodal": [(3 / 4, 0, 1), (1 / 4, 3 / 2, 1 / 3)],
    "trimodal": [(9 / 20, -6 / 5, 3 / 5), (9 / 20, 6 / 5, 3 / 5), (1 / 10, 0, 1 / 4)],
    "claw": [(1 / 2, 0, 1), *((1 / 10, i / 2 - 1, 1 / 10) for i in range(5))],
    "double claw": [
        *((49 / 100, mean, 2 / 3) for mean in (-1, 1)),
        *((1 / 350, (i - 3) / 2, 1 / 100) for i in range(7)),
    ],
    "asymmetric claw": [
        (1 / 2, 0, 1),
        *((2 ** (1 - i) / 31, i + 1 / 2, 2**-i / 10) for i in range(-2, 3)),
    ],
    "asymmetric double claw": [
        *((46 / 100, mean, 2 / 3) for mean in (-1, 1)),
        *((1 / 300, -i / 2, 1 / 100) for i in (1, 2, 3)),
        *((7 / 300, i / 2, 7 / 100) for i in (1, 2, 3)),
    ],
    "smooth comb": [(2 ** (5 - i) / 63, (65 - 96 / 2**i) / 21, 32 / 63 / 2**i) for i in range(6)],
    "discrete comb": [
        *((2 / 7, (12 * i - 15) / 7, 2 / 7) for i in range(3)),
        *((1 / 21, 2 * i / 7, 1 / 21) for i in (8, 9, 10)),
    ],
}

BENCHMARK_DENSITIES: dict[str, Mixture] = {
    **{name: normal_mixture(rows) for name, rows in MARRON_WAND.items()},
    "Fisher-Tippett": fisher_tippett(),
    "exponential": exponential(),
    "uniform": Mixture([1], [stats.uniform()]),
    "lognormal": Mixture([1], [stats.lognorm(1)], extent=(0.0, 10.0)),
    "Student t": Mixture([1], [stats.t(3)]),
    "Laplace": Mixture([1], [stats.laplace()]),
    "beta": Mixture([1], [stats.beta(2, 5)]),
    "gamma": Mixture([1], [stats.gamma(2)]),
    "triangular": Mixture([1], [stats.triang(0.3)]),
    "gamma and logistic": Mixture([0.6, 0.4], [stats.gamma(3), stats.logistic(9, 0.4)]),
}
