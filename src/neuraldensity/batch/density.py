"""A trained network as a density: its output over its integral, and draws from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuraldensity import mlp
from neuraldensity.batch.domains import PlainDomain
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array

INTEGRAL_POINTS = 2**16  # for the final integral, which is found once
KNOT_POINTS = 2**12  # four in each cell: the table of the cdf refines them as it needs
PROPOSALS = 2**14  # tried at once
# Rejection sampling needs a ceiling. Twice this quantile trims well under a thousandth of the mass.
CEILING_LEVEL = 0.999


@dataclass(frozen=True)
class NetworkDensity:
    """In the domain, p(x) = output(z) envelope(z) fade(x) |dz/dx| / integral; outside, zero."""

    network: Network
    domain: PlainDomain
    integral: float

    @classmethod
    def normalised(cls, network: Network, domain: PlainDomain) -> "NetworkDensity":
        """Raises an `ArithmeticError` if the output is no multiple of a density."""
        z, weights = domain.rule(INTEGRAL_POINTS)
        output = mlp.predict(network, z)[:, 0]
        with np.errstate(all="ignore"):
            integral = float(weights @ output)
        if not np.finfo(float).tiny < integral < np.inf or output.min() < 0:
            raise FloatingPointError(
                f"Training diverged: the network's integral is {integral:g}. Lower "
                "learning_rate, or keep the default solver and normalize=True."
            )
        return cls(network, domain, integral)

    def logpdf(self, points: Array) -> Array:
        frame = self.domain.frame
        x = np.clip(points, *self.domain.ends.T)
        z = frame.forward(x)
        logs = self._log_output(z) - np.log(self.integral)
        logs += self.domain.log_envelope(z) + self.domain.log_fade(x) + frame.log_jacobian(x)
        logs[(x != points).any(axis=1)] = -np.inf
        return logs

    def _log_output(self, z: Array) -> Array:
        if self.network.output == mlp.EXPONENTIAL:  # its net input, which cannot underflow
            return mlp.predict(self.network._replace(output=mlp.LINEAR), z)[:, 0]
        with np.errstate(divide="ignore"):
            return np.log(mlp.predict(self.network, z)[:, 0])

    def weighted_points(self) -> tuple[Array, Array]:
        """Points that cover the domain, and the share of the mass that each stands for."""
        z, weights = self.domain.rule(INTEGRAL_POINTS)
        masses = weights * mlp.predict(self.network, z)[:, 0]
        return self.domain.frame.inverse(z), masses / masses.sum()

    def knots(self) -> Array:
        """For one variable: points that span the domain, close enough to see each peak."""
        z, _ = self.domain.rule(KNOT_POINTS)
        return np.append(self.domain.frame.inverse(z), self.domain.ends).clip(*self.domain.ends[0])

    def sample(self, n_samples: int, rng: np.random.Generator) -> Array:
        """Rejection sampling, since the states of a Markov chain are not independent."""
        kept, count = [], 0
        while count < n_samples:
            z, weights = self.domain.spread(rng.random((PROPOSALS, len(self.domain.ends))))
            heights = PROPOSALS * weights * mlp.predict(self.network, z)[:, 0]
            kept.append(z[self._ceiling * rng.random(len(z)) < heights])
            count += len(kept[-1])
        draws = self.domain.frame.inverse(np.concatenate(kept)[:n_samples])
        return draws.clip(*self.domain.ends.T)

    @cached_property
    def _ceiling(self) -> float:
        _, shares = self.weighted_points()
        heights = INTEGRAL_POINTS * self.integral * shares
        return 2 * np.quantile(heights, CEILING_LEVEL, weights=heights, method="inverted_cdf")
