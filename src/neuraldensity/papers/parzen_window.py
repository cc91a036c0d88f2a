"""The Parzen window estimate, as on slide 7 of Trentin (2006).

This is the plain sum that step 3.2 of the Parzen neural network takes. `ParzenWindow` is the one to
use on data: it adds weights and bounds, chooses the width, and is far faster on many points.

>>> parzen_window(np.array([0.2]), np.array([[0.0], [0.4], [2.0], [3.1]]), h=1.0, window=box)
0.5
"""

from collections.abc import Callable

import numpy as np

from neuraldensity.numerics.arrays import Array

# The window function phi of one coordinate. For several, phi is the product over the coordinates.
Window = Callable[[Array], Array]


def gaussian(u: Array) -> Array:
    return np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)


def box(u: Array) -> Array:
    return np.where((u >= -1 / 2) & (u < 1 / 2), 1.0, 0.0)


def epanechnikov(u: Array) -> Array:
    return 3 / 2 * np.maximum(1 - 4 * u**2, 0)


WINDOWS: dict[str, Window] = {"gaussian": gaussian, "box": box, "epanechnikov": epanechnikov}


def parzen_window(x: Array, points: Array, h: float, window: Window = gaussian) -> float:
    """p(x) = (1 / n) sum_i (1 / V) phi((x - x_i) / h), with V = h^d, for (n, d) `points`."""
    n, d = points.shape
    phi = window((x - points) / h).prod(axis=1)
    return float(phi.sum() / (n * h**d))
