"""A sample made ready for a network: its domain, its points in z, and the rows to train on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neuraldensity.baselines.neighbours import Neighbours, rows_in_a_ball
from neuraldensity.batch.domains import PlainDomain
from neuraldensity.data import inputs
from neuraldensity.data.sample import Sample
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.resampling import resample
from neuraldensity.papers.nearest_neighbours import log_ball_volume, neighbour_count

FEWEST_NEIGHBOURS = 4  # with fewer, a kn-NN estimate is mostly noise


class TrainingData(NamedTuple):
    """An untied sample in both coordinates, and the rows that become patterns."""

    domain: PlainDomain
    in_x: Sample
    in_z: Sample
    sorted_z: Neighbours  # sorted once, for balls of every size
    rows: Indices  # shuffled
    row_weights: Array  # summing to one

    @classmethod
    def prepare(
        cls,
        in_x: Sample,
        kind: type[PlainDomain],
        normalize: bool,
        most_patterns: int,
        rng: np.random.Generator,
    ) -> "TrainingData":
        d = in_x.points.shape[1]
        zeros, ones = np.zeros(d), np.ones(d)
        domain = kind.around(in_x, normalize)
        z, everywhere = domain.training_points(in_x.points, rng), inputs.check_support(None, d)
        in_z = replace(in_x, points=z, support=everywhere, centre=zeros, scale=ones)
        sorted_z = Neighbours.among(in_z, k=1)
        rows, row_weights = _stand_ins(sorted_z.places, in_x.weights, most_patterns, rng)
        if d == 1:
            domain = domain.with_cells(z[rows, 0])
        return cls(domain, in_x, in_z, sorted_z, rows, row_weights)

    @property
    def d(self) -> int:
        return self.in_z.points.shape[1]

    @property
    def z(self) -> Array:
        """The patterns' inputs."""
        return self.in_z.points[self.rows]

    @property
    def is_plain(self) -> bool:
        """Whether this is the papers' case: every row a pattern, equal weights, no envelope."""
        is_whole = len(self.rows) == len(self.in_z.points) and not self.in_z.weighted
        return is_whole and type(self.domain) is PlainDomain

    def steps_in_z(self) -> Array:
        """For one variable, the rounding step at each pattern. Several never resolve theirs."""
        if self.d > 1:
            return np.zeros(len(self.rows))
        stretch = np.exp(self.domain.frame.log_jacobian(self.in_x.points[self.rows]))
        return self.in_x.step[0] * stretch

    def usable_k(self, k: float) -> float:
        """`k`, raised until a ball holds a few points and, on a line, the patterns' balls meet."""
        n = self.in_z.n_effective
        rows_per_pattern = n / len(self.rows) if self.d == 1 else 0
        return max(k, max(FEWEST_NEIGHBOURS, rows_per_pattern) / np.sqrt(n))

    def neighbours(self, k: float) -> Neighbours:
        return replace(self.sorted_z, count=rows_in_a_ball(self.in_z, k))

    def neighbourhoods(self, k: float) -> tuple[Array, Array]:
        """At each pattern, the leave-one-out kn-NN estimate of z and the radius of its ball."""
        n = self.in_z.n_effective
        logs = self.neighbours(k).leave_one_out(self.rows)
        log_volume = np.log(np.clip(neighbour_count(k, n) / n, 1 / n, 1)) - logs
        log_radius = (log_volume - log_ball_volume(np.ones(1), self.d)) / self.d
        return np.exp(logs), np.exp(log_radius)


def _stand_ins(
    ranks: Indices, weights: Array, limit: int, rng: np.random.Generator
) -> tuple[Indices, Array]:
    """At most `limit` rows at even quantiles of the first column, shuffled, with weights."""
    rows = np.arange(len(ranks))
    if len(ranks) > limit:
        order = np.empty_like(rows)
        order[ranks] = rows
        rows, counts = np.unique(order[resample(weights[order], limit)], return_counts=True)
        weights = counts / limit
    shuffle = rng.permutation(len(rows))
    return rows[shuffle], weights[shuffle]
