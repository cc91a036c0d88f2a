"""The fitted density of several variables.

Model: a blend of autoregressive mixture-density networks and Gaussian mixtures, both in the
columns' coordinates z, with a broad background in the data's units that leaves no point impossible.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import beta, stdtr, stdtrit

from neuraldensity.data.inputs import child_generators
from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.autoregressive import Chain
from neuraldensity.ensemble.joint.coordinates import Coordinate
from neuraldensity.ensemble.joint.gaussian_mixtures import GaussianMixture
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.threads import Workers, one_thread

CHUNK = 2000  # rows for one thread at a time: a network's activities then stay in the cache


def in_chunks(function: Callable[[slice], Any], count: int, size: int = CHUNK) -> list[Any]:
    """`function` of each stretch of `size` rows, on all cores."""
    stretches = [slice(start, start + size) for start in range(0, max(count, 1), size)]
    with one_thread():
        if len(stretches) == 1:
            return [function(stretches[0])]
        with Workers() as workers:
            return list(workers.map(function, stretches))


def drawn_in_chunks(
    draw: Callable[[int, np.random.Generator], Array], count: int, rng: np.random.Generator
) -> Array:
    """`count` rows from `draw(size, rng)`, the same on any number of cores."""
    generators = child_generators(rng, count // CHUNK + 1)

    def part(rows: slice) -> Array:
        return draw(len(range(count)[rows]), generators[rows.start // CHUNK])

    return np.vstack(in_chunks(part, count))


class Background(NamedTuple):
    """Independent Student's t densities, cut off at the support."""

    centre: Array
    scale: Array
    support: Array
    freedom: float

    def _levels(self) -> Array:
        return stdtr(self.freedom, (self.support.T - self.centre) / self.scale)

    def logpdf(self, x: Array) -> Array:
        low, high = self._levels()
        root = np.sqrt(self.freedom)
        log_heights = -np.log(root * beta(0.5, self.freedom / 2) * self.scale * (high - low))
        with np.errstate(over="ignore"):
            falls = np.log(np.hypot(1, (x - self.centre) / (root * self.scale))).sum(axis=-1)
        return log_heights.sum() - (self.freedom + 1) * falls

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        low, high = self._levels()
        levels = rng.uniform(low, high, (count, len(self.scale)))
        return self.centre + self.scale * stdtrit(self.freedom, levels)

    def of_columns(self, columns: Indices | slice) -> "Background":
        centre, scale, support, freedom = self
        return Background(centre[columns], scale[columns], support[columns], freedom)


class Joint(NamedTuple):
    """`shares` are the background's, then the mixtures', and then the chains'.

    A projection may stand for a conditional density: its first `given` columns are only read.
    """

    coordinates: list[Coordinate]
    background: Background
    mixtures: list[GaussianMixture]
    chains: list[Chain]
    shares: Array
    given: int = 0

    @property
    def box(self) -> Array:
        return change.box_of(self.coordinates, self.background.support)

    def blend(self, background: Array, members: list[Array]) -> Array:
        """From the log-densities of the background and the members to that of the whole."""
        logs = np.log(self.shares[0]) + background
        for share, member in zip(self.shares[1:], members, strict=True):
            logs = np.logaddexp(logs, np.log(share) + member)
        return logs

    def member_logs(self, z: Array) -> list[Array]:
        return [each.logpdf(z) for each in self.mixtures] + [each.logpdf(z) for each in self.chains]

    def _logpdf(self, x: Array) -> Array:
        free = slice(self.given, None)
        log_jacobian = change.log_jacobian(self.coordinates[free], x[:, free])
        members = self.member_logs(change.forward(self.coordinates, x))
        background = self.background.of_columns(free).logpdf(x[:, free])
        return self.blend(background, [logs + log_jacobian for logs in members])

    def logpdf(self, x: Array) -> Array:
        return np.concatenate(in_chunks(lambda rows: self._logpdf(x[rows]), len(x)))

    def draw_z(self, count: int, rng: np.random.Generator) -> Array:
        """Draws in z without the background, each member's together."""
        counts = rng.multinomial(count, self.shares[1:] / self.shares[1:].sum())
        mixed, chained = np.split(counts, [len(self.mixtures)])
        draws = [each.sample(size, self.box, rng) for each, size in zip(self.mixtures, mixed)]
        return np.vstack(
            draws + [each.sample(size, rng) for each, size in zip(self.chains, chained)]
        )

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        def draw(size: int, rng: np.random.Generator) -> Array:
            strays = int(rng.binomial(size, self.shares[0]))
            body = change.inverse(self.coordinates, self.draw_z(size - strays, rng))
            return rng.permutation(np.vstack([self.background.sample(strays, rng), body]))

        return drawn_in_chunks(draw, count, rng).clip(*self.background.support.T)

    def sample_given(self, given: Array, rng: np.random.Generator) -> Array:
        """One draw of a projection's free columns for each row of its `given` ones."""
        free, (chain,) = slice(self.given, None), self.chains
        z = np.full((len(given), len(self.coordinates)), np.nan)
        z[:, : self.given] = change.forward(self.coordinates[: self.given], given)
        generators = child_generators(rng, len(z) // CHUNK + 1)
        parts = in_chunks(
            lambda rows: chain.completed(z[rows], generators[rows.start // CHUNK]), len(z)
        )
        x = change.inverse(self.coordinates[free], np.vstack(parts)[:, free])
        background, strays = self.background.of_columns(free), rng.random(len(x)) < self.shares[0]
        x[strays] = background.sample(int(strays.sum()), rng)
        return x.clip(*background.support.T)

    def of_columns(self, columns: Indices) -> "Joint | None":
        """The exact marginal, if there is one: the columns left out end each chain, unbounded."""
        left_out = np.delete(np.arange(len(self.coordinates)), columns)
        if self.mixtures and np.isfinite(self.box[left_out]).any():
            return None
        if not all(np.isin(chain.order[: len(columns)], columns).all() for chain in self.chains):
            return None
        return Joint(
            [self.coordinates[j] for j in columns],
            self.background.of_columns(columns),
            [mixture.of_columns(columns) for mixture in self.mixtures],
            [chain.of_columns(columns) for chain in self.chains],
            self.shares,
        )

    def stored(self) -> dict[str, Any]:
        centre, scale, _, freedom = self.background
        return {
            "coordinates": [each.stored() for each in self.coordinates],
            "background": {"centre": centre, "scale": scale, "freedom": freedom},
            "mixtures": [
                {"weights": weights, "means": means, "roots": roots}
                for weights, means, roots in self.mixtures
            ],
            "chains": [chain.stored() for chain in self.chains],
            "shares": self.shares,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any], support: Array) -> "Joint":
        background, mixtures = stored["background"], stored["mixtures"]
        coordinates = [change.coordinate_from_stored(each) for each in stored["coordinates"]]
        box = change.box_of(coordinates, support)
        return cls(
            coordinates,
            Background(background["centre"], background["scale"], support, background["freedom"]),
            [GaussianMixture(each["weights"], each["means"], each["roots"]) for each in mixtures],
            [Chain.from_stored(each, box) for each in stored["chains"]],
            stored["shares"],
        )
