"""Gaussian mixtures inside a box, fitted by expectation-maximisation (EM).

Model: p(z) = sum_k w_k N(z; m_k, C_k) inside the box, and zero outside it.
Prior: each C_k is shrunk towards the covariance that the components share, as if d further rows had
shown it. This is the mode under an inverse-Wishart prior (Fraley and Raftery 2007).
Sources: Dempster, Laird and Rubin (1977) for EM; Lee and Scott (2012) for truncated data, whose
missing moments are found here by Monte Carlo.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from neuraldensity.numerics.arrays import Array, Indices, Mask
from neuraldensity.numerics.threads import Workers

THINNEST = 1e-7  # a variance, which gives collinear columns a thickness
ROUNDS = 30  # of EM; stopping before it converges also smooths
SEEDING_ROWS = 40  # for each component: few enough that an outlier is seldom a seed
OUTLIER_SHARE, OUTLIER_SPAN = 1e-4, 20.0  # a flat density that takes outliers from the components
MOST_EDGE_DRAWS = 2000  # in each round, to see what the box cuts off
LEAST_INSIDE = 0.2  # the box is taken to hold this share at least, or the components run away
NORMALISING_DRAWS = 10_000  # find the mass in the box to 1%, enough to compare candidates
CACHED_NUMBERS = 100_000  # rows times components that fit the processor's cache
MOST_DRAWS = 1_000_000  # held at once while rejecting


def inside(z: Array, box: Array) -> Mask:
    return np.all((box[:, 0] <= z) & (z <= box[:, 1]), axis=1)


@cache
def _pairs(d: int) -> tuple[Any, ...]:
    return np.triu_indices(d + 1)


def _moments(z: Array) -> Array:
    """1, z and the products of pairs, a row each: a Gaussian's logarithm is linear in them."""
    first, second = _pairs(z.shape[1])
    padded = np.vstack([np.ones(len(z)), z.T])
    return padded[first] * padded[second]


class GaussianMixture(NamedTuple):
    """The weights are scaled so that the mass inside the box is one."""

    weights: Array
    means: Array
    roots: Array  # the Cholesky factors of the covariances

    def coefficients(self) -> Array:
        """A row for each component, whose product with `_moments(z)` is ln w N(z)."""
        d = self.means.shape[1]
        whiten = np.linalg.inv(self.roots)
        centre_and_whiten = np.concatenate([-whiten @ self.means[..., None], whiten], axis=2)
        form = -centre_and_whiten.transpose(0, 2, 1) @ centre_and_whiten / 2
        log_volume = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        form[:, 0, 0] += np.log(self.weights) - log_volume - d / 2 * np.log(2 * np.pi)
        first, second = _pairs(d)
        return form[:, first, second] * np.where(first == second, 1, 2)

    def logpdf(self, z: Array) -> Array:
        coefficients, parts = self.coefficients(), []
        for rows in np.array_split(z, len(z) * max(coefficients.shape) // CACHED_NUMBERS + 1):
            logs = coefficients @ _moments(rows)
            top = logs.max(axis=0)
            logs -= top
            terms = np.exp(np.maximum(logs, -50, dtype=np.float32))  # three times faster in single
            parts.append(top + np.log(terms.sum(axis=0, dtype=np.float64)))
        return np.concatenate(parts)

    def of_columns(self, columns: Indices) -> "GaussianMixture":
        """The mixture of `columns` alone, in that order. It ignores the box."""
        rows = self.roots[:, columns]
        roots = np.linalg.cholesky(rows @ rows.transpose(0, 2, 1)).astype(float)
        return GaussianMixture(self.weights, self.means[:, columns], roots)

    def given(self, z: Array, free: Mask) -> tuple[Array, Array, Array]:
        """The mixture of the `free` columns for each row of the others. It ignores the box.

        Returns weights (components, rows), means (components, free, rows) and the roots.
        """
        known = np.count_nonzero(~free)
        _, means, roots = self.of_columns(np.argsort(free, kind="stable"))
        whiten = np.linalg.inv(roots[:, :known, :known])
        standard = whiten @ (z[:, ~free].T - means[:, :known, None])
        log_volume = np.log(roots.diagonal(axis1=1, axis2=2)[:, :known]).sum(axis=1)
        logs = (np.log(self.weights) - log_volume)[:, None] - np.square(standard).sum(axis=1) / 2
        centres = means[:, known:, None] + roots[:, known:, :known] @ standard
        return softmax(logs, axis=0), centres, roots[:, known:, known:]

    def draws(self, count: int, rng: np.random.Generator) -> Array:
        """Draws that ignore the box, in the order of their components."""
        z = rng.standard_normal((count, self.means.shape[1]))
        counts = rng.multinomial(count, self.weights / self.weights.sum())
        for part, mean, root in zip(np.split(z, counts.cumsum()), self.means, self.roots):
            part[:] = mean + part @ root.T
        return z

    def sample(self, count: int, box: Array, rng: np.random.Generator) -> Array:
        enough = int(1.05 * count * self.weights.sum()) + 10  # a margin, so one pass mostly does
        kept = np.empty((0, len(box)))
        while len(kept) < count:
            z = self.draws(min(enough, MOST_DRAWS), rng)
            kept = np.vstack([kept, z[inside(z, box)]])
        return rng.permutation(kept)[:count]

    def normalised(self, box: Array, draws: int, rng: np.random.Generator) -> "GaussianMixture":
        share = inside(self.draws(draws, rng), box).mean() if np.isfinite(box).any() else 1
        return self._replace(weights=self.weights / self.weights.sum() / max(share, 1 / draws))

    @classmethod
    def mean(
        cls, members: list["GaussianMixture"], shares: Array | None = None
    ) -> "GaussianMixture":
        shares = np.full(len(members), 1 / len(members)) if shares is None else shares
        scaled = [
            member._replace(weights=member.weights * share)
            for member, share in zip(members, shares)
        ]
        return cls(*map(np.concatenate, zip(*scaled)))


def _expect(mixture: GaussianMixture, moments: Array, counts: Array | float) -> Array:
    """The E step: each component's sums of `_moments`, over the rows that it is responsible for."""
    outliers = OUTLIER_SHARE * OUTLIER_SPAN ** -mixture.means.shape[1]
    shares = mixture.coefficients() @ moments
    np.exp(np.maximum(shares, -100, out=shares), out=shares)
    shares *= counts / (shares.sum(axis=0) + outliers)
    return shares @ moments.T


def _expect_beyond(
    mixture: GaussianMixture, box: Array, seen: float, n_draws: int, rng: np.random.Generator
) -> Array:
    """The same for the rows that the box has cut off. Without them the edges would sag."""
    draws = mixture.draws(n_draws, rng)
    lost = draws[~inside(draws, box)]
    kept = max(n_draws - len(lost), LEAST_INSIDE * n_draws)
    return _expect(mixture, _moments(lost), seen / kept)


def _maximise(sums: Array, d: int) -> GaussianMixture:
    """The M step. A component that holds less than one row is dropped."""
    sums = sums[sums[:, 0] > min(1, sums[:, 0].max() / 2)]
    first, second = _pairs(d)
    full = np.empty((len(sums), d + 1, d + 1))
    full[:, first, second] = full[:, second, first] = sums
    counts = full[:, :1, :1]
    means = full[:, :1, 1:] / counts
    scatter = full[:, 1:, 1:] - counts * means.transpose(0, 2, 1) * means

    shared = scatter.sum(axis=0) / max(counts.sum() - len(sums), 1)
    ridge = min(d / counts.sum(), 1) ** 3  # matters only with hardly more rows than columns
    shared += ridge * np.diag(shared.diagonal())
    shrunk = (scatter + d * shared) / (counts + d)
    # A component with few rows is less sure of its mean and shape, and so predicts more widely.
    covariances = shrunk * (1 + d / (counts + d))
    roots = np.linalg.cholesky(covariances + THINNEST * np.eye(d))
    return GaussianMixture(counts.ravel() / counts.sum(), means[:, 0], roots)


def _first_members(z: Array, size: int, rng: np.random.Generator) -> Mask:
    """For each of `size` seeds, whether it is the nearest to each row.

    Each seed is drawn in proportion to its squared distance from the earlier ones (k-means++).
    """
    some = z[rng.choice(len(z), min(len(z), SEEDING_ROWS * size), replace=False)]
    seeds, distances = np.empty((size, z.shape[1])), np.full(len(some), 1e30)
    for seed, level in zip(seeds, rng.random(size)):
        seed[:] = some[np.searchsorted(distances.cumsum()[:-1], level * distances.sum())]
        distances = np.minimum(distances, np.square(some - seed).sum(axis=1))
    nearness = seeds @ z.T - np.square(seeds).sum(axis=1)[:, None] / 2
    return nearness.argmax(axis=0) == np.arange(size)[:, None]


def fit_gaussian_mixture(
    z: Array, counts: Array, size: int, box: Array, rng: np.random.Generator, workers: Workers
) -> GaussianMixture:
    """At most `size` components, for rows that count as `counts` observations each."""
    d, moments = z.shape[1], _moments(z)
    mixture = _maximise(_first_members(z, size, rng) * counts @ moments.T, d)
    bounded = np.isfinite(box).any()
    edge_draws = min(2 * len(z) + 500, MOST_EDGE_DRAWS)  # their noise stays below the data's own
    for _ in range(ROUNDS if size > 1 or bounded else 2):
        workers.report()
        sums = _expect(mixture, moments, counts)
        if bounded:
            sums += _expect_beyond(mixture, box, counts.sum(), edge_draws, rng)
        mixture = _maximise(sums, d)
    return mixture.normalised(box, NORMALISING_DRAWS, rng)
