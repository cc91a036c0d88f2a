"""The estimator for kn nearest neighbours."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from neuraldensity.baselines.neighbours import Neighbours
from neuraldensity.baselines.stand_in import evened_at_bounds, in_any_order, untied
from neuraldensity.data.inputs import Support
from neuraldensity.data.sample import Sample
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.estimators.parameters import POSITIVE, check_parameters
from neuraldensity.numerics.arrays import Array
from neuraldensity.storage.archive import Stored

ALLOWED = {"k": POSITIVE}


class KNNDensity(DensityEstimator):
    """The share of the data in the smallest ball that holds kn points, over the ball's volume.

    It is no density: its integral is infinite, so it has no `sample`, `cdf` or `ppf`. Distances
    count each column in units of its robust scale. Tied values are first spread over the
    stretch that they stand for, or balls would have no volume.

    Parameters
    ----------
    k : positive number
        kn = floor(k sqrt(n)), kept between 1 and n - 1. The result is `n_neighbors_`.
    support : (low, high), or one such pair for each column
        Only the part of a ball inside it counts as volume.

    Examples
    --------
    >>> KNNDensity(k=1).fit([0.0, 1.0, 3.0, 7.0]).pdf([0.5, 5.0])
    array([0.5  , 0.125])
    """

    stored_as = "nearest neighbours"

    def __init__(self, k: float = 2.0, support: Support = None) -> None:
        self.k = k
        self.support = support

    def leave_one_out(self, rows: Any = None) -> Array:
        """The log-estimate at each training row, or at those in `rows`, not counting itself.

        Rows of zero weight are not counted.
        """
        check_is_fitted(self)
        return self._neighbours_.leave_one_out(rows)

    def _is_density(self) -> bool:
        return False

    def _fit(self, sample: Sample) -> None:
        check_parameters(self, ALLOWED)
        stand_in = untied(in_any_order(evened_at_bounds(sample)))
        self._keep(Neighbours.among(stand_in, self.k))

    def _keep(self, neighbours: Neighbours) -> None:
        self._neighbours_, self.n_neighbors_ = neighbours, neighbours.count

    def _logpdf(self, points: Array) -> Array:
        return self._neighbours_.logpdf(points)

    def _store_estimate(self) -> Stored:
        return {
            "neighbours": self._neighbours_.count,
            "sorted_points": self._neighbours_.points,
            "sorted_weights": self._neighbours_.weights,
            "places": self._neighbours_.places,
        }

    def _restore_estimate(self, stored: Stored) -> None:
        neighbours = Neighbours(
            count=stored["neighbours"],
            points=stored["sorted_points"],
            weights=stored["sorted_weights"],
            places=stored["places"],
            centre=self.centre_,
            scale=self.scale_,
            support=self.support_,
        )
        self._keep(neighbours)
