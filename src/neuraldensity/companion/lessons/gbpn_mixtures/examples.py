"""Two-class sources whose true class probabilities are known: Thathachar and Arvind, Section IV."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special, stats

from neuraldensity.integration import quadrature
from neuraldensity.numerics.arrays import Array


class LabelledMixture:
    """Sources given as (probability, class, distribution), seen only inside `extent`.

    Each of the `variables` inputs is drawn independently from the source's distribution.
    """

    def __init__(
        self,
        sources: Sequence[tuple[float, int, Any]],
        extent: tuple[float, float],
        variables: int = 1,
    ) -> None:
        self.sources, self.extent, self.variables = sources, extent, variables
        self.nodes, widths = quadrature(np.array([extent] * variables), 64 * 8**variables)
        joint = self.joint(self.nodes) * widths[:, None]
        self.masses = joint / joint.sum()  # of each node and class
        self.entropy = -special.rel_entr(self.masses, self.masses.sum(1, keepdims=True)).sum()

    def joint(self, points: Array) -> Array:
        """Each class's probability times its density, shape (n, 2)."""
        result = np.zeros((len(points), 2))
        for share, label, source in self.sources:
            result[:, label] += share * source.pdf(points).prod(axis=1)
        return result

    def posterior(self, points: Array) -> Array:
        """Q(1|x), by Bayes' rule."""
        joint = self.joint(points)
        return joint[:, 1] / joint.sum(axis=1)

    def sample(self, n: int, random_state: Any = None) -> tuple[Array, np.ndarray]:
        """`n` independent inputs, shape (n, variables), and their classes."""
        rng = np.random.default_rng(random_state)
        shares, labels, sources = zip(*self.sources, strict=True)
        chosen, points = rng.choice(len(shares), n, p=shares), np.empty((n, self.variables))
        for k, source in enumerate(sources):
            rows = np.flatnonzero(chosen == k)
            points[rows] = source.rvs((len(rows), self.variables), random_state=rng)
        classes = np.array(labels)[chosen]
        outside = np.flatnonzero((points < self.extent[0]) | (points > self.extent[1]))
        if len(rows := np.unique(outside // self.variables)):
            points[rows], classes[rows] = self.sample(len(rows), rng)
        return points, classes

    def kullback_leibler(self, log_p: Array) -> float:
        """The paper's G, given ln P of both classes at `nodes`."""
        return float(-(self.masses * log_p).sum() - self.entropy)

    def measure(self, probability: Callable[[Any], Any]) -> float:
        """G for a function that gives P(1|x) at one x, which is a number if there is one input."""
        p = np.array([probability(x) for x in self.nodes.squeeze()])
        return self.kullback_leibler(np.log(np.column_stack([1 - p, p])))

    @property
    def blind_measure(self) -> float:
        """G for always saying 50%."""
        return self.kullback_leibler(np.log(0.5))

    def excess_error(self, model: Any) -> float:
        """How much more often the model errs than Bayes' rule does."""
        right = self.masses[np.arange(len(self.nodes)), model.predict(self.nodes)]
        return float((self.masses.max(axis=1) - right).sum())

    def swapped(self) -> "LabelledMixture":
        """The same sources with the classes exchanged."""
        sources = [(share, 1 - label, source) for share, label, source in self.sources]
        return LabelledMixture(sources, self.extent, self.variables)


def _four_gaussians(deviations: Sequence[float]) -> LabelledMixture:
    normals = map(stats.norm, [-1, 0, 0.5, 1], deviations)
    return LabelledMixture([(0.25, k % 2, each) for k, each in enumerate(normals)], (-4, 4))


EXAMPLES = {
    1: LabelledMixture([(0.5, 0, stats.norm(-0.5)), (0.5, 1, stats.norm(0.5))], (-6, 6)),
    2: _four_gaussians([0.4**0.5, 0.2**0.5, 0.2**0.5, 0.4**0.5]),
    3: LabelledMixture([(0.5, 0, stats.uniform(-2, 4)), (0.5, 1, stats.norm(0, 0.5))], (-2, 2), 2),
    4: LabelledMixture([(0.5, 0, stats.uniform(0, 4)), (0.5, 1, stats.expon(0, 0.5))], (0, 4), 2),
}
# The paper calls Example 2's spreads variances. This reads them as standard deviations.
NARROW_EXAMPLE_2 = _four_gaussians([0.4, 0.2, 0.2, 0.4])
# Ours: classes that never overlap, and a source on which one hidden unit has a local minimum.
SEPARABLE = LabelledMixture(
    [(0.5, 0, stats.uniform(-1.5, 1)), (0.5, 1, stats.uniform(0.5, 1))], (-1.5, 1.5)
)
TRAP = LabelledMixture(
    [(0.4, 0, stats.norm(-1, 0.5)), (0.4, 1, stats.norm(0, 0.5)), (0.2, 0, stats.norm(1, 0.5))],
    (-4, 4),
)
TRAPPED_WEIGHTS = [9.06, -9.96, -3.13, -0.22]  # u, b, v and c at that local minimum
