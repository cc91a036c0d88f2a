"""The kn-nearest-neighbour estimate, as above Eq. 1 of Trentin (2016).

These are the soft-constrained MLP's targets. `KNNDensity` is the one to use on data: it answers at
any point, and adds weights, bounds and each column's own scale.

>>> knn_targets(np.array([[0.0], [1.0], [2.0], [5.0]]), k=1)
array([0.125 , 0.25  , 0.125 , 0.0625])
"""

import math

import numpy as np
from scipy.spatial import KDTree

from neuraldensity.numerics.arrays import Array

ROUNDING_SLACK = 1e-9  # so that a k sqrt(n) of 27.999999999999996 counts as 28


def neighbour_count(k: float, n: float) -> int:
    """kn = floor(k sqrt(n))."""
    return int(k * math.sqrt(n) + ROUNDING_SLACK)


def log_ball_volume(radius: Array, d: int) -> Array:
    """The logarithm of V(B), for a ball in d dimensions."""
    return d * np.log(radius * math.sqrt(math.pi)) - math.lgamma(d / 2 + 1)


def knn_targets(points: Array, k: float) -> Array:
    """(kn / n) / V(B) at each of the (n, d) `points`, with kn kept between 1 and n - 1."""
    n, d = points.shape
    kn = min(max(neighbour_count(k, n), 1), n - 1)
    # B is the smallest ball that holds kn + 1 points, since its own centre does not count.
    distances, _ = KDTree(points).query(points, [kn + 1])
    return (kn / n) / np.exp(log_ball_volume(distances[:, 0], d))
