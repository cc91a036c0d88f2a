"""Bell-shaped units in several variables: Gaussian mixtures inside a box, fitted by EM."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import kmeans_plusplus

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import Workers

THINNEST = 1e-7  # a variance, which gives collinear columns a thickness
ROUNDS = 30


def inside(z: Array, box: Array) -> NDArray[np.bool]:
    return np.all((box[:, 0] <= z) & (z <= box[:, 1]), axis=1)


def _moments(z: Array) -> Array:
    """1, z and the products of pairs, a row each: a Gaussian's logarithm is linear in them."""
    first, second = np.triu_indices(z.shape[1] + 1)
    padded = np.vstack([np.ones(len(z)), z.T])
    return padded[first] * padded[second]


class Bells(NamedTuple):
    """The weights are scaled so that the mass inside the box is one."""

    weights: Array
    means: Array
    roots: Array  # the Cholesky factors of the covariances

    def _coefficients(self) -> Array:
        d = self.means.shape[1]
        whiten = np.linalg.inv(self.roots)
        whiten = np.concatenate([-whiten @ self.means[..., None], whiten], axis=2)
        form = -whiten.transpose(0, 2, 1) @ whiten
        volume = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        form[:, 0, 0] += 2 * (np.log(self.weights) - volume) - d * np.log(2 * np.pi)
        first, second = np.triu_indices(d + 1)
        return form[:, first, second] / np.where(first == second, 2, 1)

    def logpdf(self, z: Array) -> Array:
        coefficients, parts = self._coefficients(), []
        for rows in np.array_split(z, len(z) * max(coefficients.shape) // 100_000 + 1):
            logs = coefficients @ _moments(rows)
            top = logs.max(axis=0)
            logs -= top
            terms = np.exp(np.maximum(logs, -50, dtype=np.float32))  # three times faster in single
            parts.append(top + np.log(terms.sum(axis=0, dtype=np.float64)))
        return np.concatenate(parts)

    def draws(self, count: int, rng: np.random.Generator) -> Array:
        """Draws that ignore the box, in the order of their units."""
        z = rng.standard_normal((count, self.means.shape[1]))
        counts = rng.multinomial(count, self.weights / self.weights.sum())
        for part, mean, root in zip(np.split(z, counts.cumsum()), self.means, self.roots):
            part[:] = mean + part @ root.T
        return z

    def sample(self, count: int, box: Array, rng: np.random.Generator) -> Array:
        kept = np.empty((0, len(box)))
        while len(kept) < count:
            z = self.draws(min(int(1.05 * count * self.weights.sum()) + 10, 10**6), rng)
            kept = np.vstack([kept, z[inside(z, box)]])
        return rng.permutation(kept)[:count]

    def normalised(self, box: Array, draws: int, rng: np.random.Generator) -> "Bells":
        share = inside(self.draws(draws, rng), box).mean() if np.isfinite(box).any() else 1
        return self._replace(weights=self.weights / self.weights.sum() / max(share, 1 / draws))

    @classmethod
    def mean(cls, members: list["Bells"], shares: Array | None = None) -> "Bells":
        shares = np.full(len(members), 1 / len(members)) if shares is None else shares
        scaled = [bells._replace(weights=bells.weights * w) for bells, w in zip(members, shares)]
        return cls(*map(np.concatenate, zip(*scaled)))


def _maximise(sums: Array, d: int) -> Bells:
    """The units with the given sums of `_moments`, their shapes shrunk towards the common one."""
    sums = sums[sums[:, 0] > min(1, sums[:, 0].max() / 2)]
    first, second = np.triu_indices(d + 1)
    full = np.empty((len(sums), d + 1, d + 1))
    full[:, first, second] = full[:, second, first] = sums
    counts = full[:, :1, :1]
    means = full[:, :1, 1:] / counts
    scatter = full[:, 1:, 1:] - counts * means.transpose(0, 2, 1) * means
    common = scatter.sum(axis=0) / max(counts.sum() - len(sums), 1)
    common += np.diag(common.diagonal()) * min(d / counts.sum(), 1) ** 3
    # A unit with few points is less sure of its mean and shape, and so predicts more widely.
    covariances = (scatter + d * common) / (counts + d) * (1 + d / (counts + d))
    roots = np.linalg.cholesky(covariances + THINNEST * np.eye(d))
    return Bells(counts.ravel() / counts.sum(), means[:, 0], roots)


def fit_bells(
    z: Array, counts: Array, size: int, box: Array, rng: np.random.Generator, workers: Workers
) -> Bells:
    """A mixture of at most `size` units, for rows that count as `counts` observations each."""
    d, moments, some = z.shape[1], _moments(z), rng.permutation(len(z))[: 40 * size]
    seeds, _ = kmeans_plusplus(z[some], size, random_state=rng.integers(2**31), n_local_trials=1)
    nearest = np.argmax(seeds @ z.T - np.square(seeds).sum(axis=1)[:, None] / 2, axis=0)
    bells = _maximise((nearest == np.arange(size)[:, None]) * counts @ moments.T, d)
    bounded = np.isfinite(box).any()
    stray = 1e-4 * 20.0**-d  # a flat density that takes outliers, so that no unit stretches to them

    def sums(moments: Array, counts: Array | float) -> Array:
        shares = np.exp(np.maximum(bells._coefficients() @ moments, -100))
        return (shares * (counts / (shares.sum(axis=0) + stray))) @ moments.T

    for _ in range(ROUNDS if size > 1 or bounded else 2):
        workers.report()
        total = sums(moments, counts)
        if bounded:  # count the points that the box has cut off, or the edges would sag
            draws = bells.draws(min(2 * len(z) + 500, 2000), rng)
            lost = draws[~inside(draws, box)]
            total += sums(
                _moments(lost), counts.sum() / max(len(draws) - len(lost), len(draws) / 5)
            )
        bells = _maximise(total, d)
    return bells.normalised(box, 10_000, rng)
