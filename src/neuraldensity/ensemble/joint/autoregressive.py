"""An autoregressive density: p(z1) p(z2 | z1) p(z3 | z1, z2) and so on.

Model: each link of the chain is the mean of a few mixture-density networks that read the earlier
columns. Where those explain most of a column linearly, its networks model what is left over.
Sources: Uria, Murray and Larochelle (2013); Lakshminarayanan, Pritzel and Blundell (2017) for the
mean of several networks.
"""

from typing import Any, NamedTuple

import numpy as np

from neuraldensity.ensemble.joint.networks import OPEN, Matrix, Network, Parts, Patterns
from neuraldensity.ensemble.joint.readings import Reading
from neuraldensity.numerics.arrays import Array, Indices

FARTHEST_INPUT = 8.0  # standard deviations: the networks do not extrapolate further
STRONG_RELATION = 2.0  # a linear fit is taken out if it shrinks a column's spread this many times
COVARIANCE_ROWS = 20_000
THINNEST = 1e-7  # a variance, which gives collinear columns a thickness


class Chain(NamedTuple):
    """Link j models column j of `z[:, order] @ residual`, given the columns before it.

    A link with no networks is a column that is only read: the chain is conditional on it.
    """

    order: Indices
    residual: Array  # upper triangular: takes out what the earlier columns explain linearly
    box: Array  # a row (low, high) for each column of z
    readings: list[Reading]  # one for each column of z
    links: list[list[Network]]
    farthest_input: float = FARTHEST_INPUT

    @classmethod
    def untrained(
        cls, order: Indices, z: Array, weights: Array, box: Array, readings: list[Reading]
    ) -> "Chain":
        d, some = len(order), slice(None, None, len(z) // COVARIANCE_ROWS + 1)
        z, weights = z[some][:, order], weights[some]
        ridge = THINNEST + (d / len(z)) ** 3  # matters only with hardly more rows than columns
        products = z.T * weights @ z / weights.sum() + ridge * np.eye(d)
        whiten = np.triu(np.linalg.inv(np.linalg.cholesky(products)).T)
        # Taking out a weak relation would smear the column's own peaks, and any would a plateau.
        has_plateaus = np.array([len(readings[column].plateaus) > 0 for column in order])
        plain = (whiten.diagonal() < STRONG_RELATION) | has_plateaus
        return cls(order, np.where(plain, np.eye(d), whiten), box, readings, [])

    def read(self, z: Array) -> Array:
        """The columns as later links see them, in the chain's order."""
        return np.array([self.readings[j].flattened(z[:, j]) for j in self.order]).T

    def _inputs(self, seen: Array, link: int, precision: Any) -> Matrix:
        """The view of each earlier column and its residual, a row each."""
        earlier = seen[:, :link].T
        inputs = np.empty((2 * link, len(seen)), dtype=precision)
        for j, values in enumerate(earlier):
            inputs[2 * j] = self.readings[self.order[j]].viewed(values)
        inputs[1::2] = self.residual[:link, :link].T @ earlier
        return np.clip(inputs, -self.farthest_input, self.farthest_input, out=inputs)

    def _placing(self, seen: Array, link: int) -> tuple[Array, float, Array, Array]:
        """The link's networks model y = shift + gain z, between a low and a high."""
        shift, gain = seen[:, :link] @ self.residual[:link, link], self.residual[link, link]
        low, high = np.clip(gain * self.box[self.order[link]], -OPEN, OPEN)
        return shift, gain, shift + low, shift + high

    def parts(self, seen: Array, link: int) -> Parts:
        return Parts.mean_of(self.links[link], self._inputs(seen, link, np.float64))

    def patterns(self, seen: Array, z: Array) -> list[Patterns]:
        """For training each link to give its column of `z`. A link reads only the inputs it has."""
        inputs = np.ascontiguousarray(self._inputs(seen, len(self.order) - 1, np.float32).T)
        placings = (self._placing(seen, link) for link in range(len(self.order)))
        return [
            Patterns(inputs, shift + gain * z[:, column], low, high)
            for column, (shift, gain, low, high) in zip(self.order, placings)
        ]

    def link_logpdf(self, seen: Array, link: int, values: Array) -> Array:
        """ln p of the link's column at `values`, which have a column for each row of `seen`."""
        shift, gain, low, high = self._placing(seen, link)
        return self.parts(seen, link).logpdf(shift + gain * values, low, high) + np.log(gain)

    def log_terms(self, z: Array, links: slice = slice(None)) -> Array:
        """ln p of each of the `links`, a row each."""
        wanted = [j for j in range(len(self.order))[links] if self.links[j]]
        if not wanted:
            return np.empty((0, len(z)))
        seen = self.read(z)
        return np.vstack([self.link_logpdf(seen, j, z[None, :, self.order[j]]) for j in wanted])

    def logpdf(self, z: Array) -> Array:
        return self.log_terms(z).sum(axis=0)

    def landmarks(self, z: Array, column: int) -> tuple[Array, Array, Array]:
        """The weights, centres and widths of the parts of `column`'s link, in z."""
        seen, link = self.read(z), self.order.tolist().index(column)
        shift, gain, _, _ = self._placing(seen, link)
        weights, centres, widths = self.parts(seen, link)
        return weights, (centres - shift) / gain, widths / gain

    def completed(self, z: Array, rng: np.random.Generator) -> Array:
        """`z` with each column of NaN drawn from its link, which sees only the earlier columns."""
        z = z.copy()
        for link, (column, networks) in enumerate(zip(self.order, self.links)):
            if not np.isnan(z[:1, column]).any():
                continue
            seen, chosen = self.read(z), rng.integers(len(networks), size=len(z))
            inputs = self._inputs(seen, link, np.float32)
            shift, gain, low, high = self._placing(seen, link)
            for i, network in enumerate(networks):
                rows = np.flatnonzero(chosen == i)
                y = Parts.mean_of([network], inputs[:, rows]).sample(low[rows], high[rows], rng)
                z[rows, column] = (y - shift[rows]) / gain
        return z

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.completed(np.full((count, len(self.order)), np.nan), rng)

    def of_columns(self, columns: Indices) -> "Chain":
        """The first few links, for the `columns` that they model, which are numbered anew."""
        count = len(columns)
        return self._replace(
            order=np.nonzero(self.order[:count, None] == columns)[1],
            residual=self.residual[:count, :count],
            box=self.box[columns],
            readings=[self.readings[j] for j in columns],
            links=self.links[:count],
        )

    def stored(self) -> dict[str, Any]:
        return {
            "order": self.order,
            "residual": self.residual,
            "readings": [reading.stored() for reading in self.readings],
            "links": [[list(network) for network in link] for link in self.links],
            "farthest_input": self.farthest_input,
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any], box: Array) -> "Chain":
        return cls(
            stored["order"],
            stored["residual"],
            box,
            [Reading(each["plateaus"], each["view"]) for each in stored["readings"]],
            [[Network(*layers) for layers in link] for link in stored["links"]],
            stored["farthest_input"],
        )
