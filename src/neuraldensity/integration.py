"""Integrals as weighted sums: each rule gives points and weights, and `weights @ f(points)`.

A `box` has one row (low, high) for each variable.

>>> points, weights = quadrature(np.array([[0.0, 3.0]]), 16)
>>> round(float(weights @ points[:, 0] ** 2), 9)
9.0
"""

import numpy as np
from scipy.stats import qmc

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled

HALF_A_SOBOL_STEP = 2.0**-31  # Sobol points are multiples of 2^-30; this keeps them off the faces


@compiled
def monte_carlo_weight(volume: float, count: int) -> float:
    """Trentin (2016), Eq. 4 as printed: V(S) / m. It is right only for uniform points."""
    return volume / count


@compiled
def importance_weight(density: float, count: int) -> float:
    """Eq. 4 for a point drawn where the sampling density is `density`: 1 / (m p_u)."""
    return 1 / (count * density)


def sobol_points(variables: int, count: int) -> Array:
    """Evenly spread points inside the unit cube: `count`, rounded up to a power of two."""
    # The fixed scramble makes this one rule, the same in every fit, rather than a random draw.
    engine = qmc.Sobol(variables, rng=0)
    return engine.random_base2((count - 1).bit_length()) + HALF_A_SOBOL_STEP


def quadrature(box: Array, count: int) -> tuple[Array, Array]:
    """About `count` points: Gauss-Legendre cells for one variable, Sobol points for several."""
    low, width = box[:, 0], box[:, 1] - box[:, 0]
    if len(box) > 1:
        points = sobol_points(len(box), count)
        return low + width * points, np.full(len(points), width.prod() / len(points))
    cells = (count + 1) // 2
    # Two points at these places integrate any cubic over a cell exactly.
    offsets = 0.5 + np.array([-1, 1]) / np.sqrt(12)
    points = (np.arange(cells)[:, None] + offsets).reshape(-1, 1) / cells
    return low + width * points, np.full(len(points), width[0] / len(points))
