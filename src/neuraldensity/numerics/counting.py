"""Histograms on uneven cells, in one pass over the rows."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled
from neuraldensity.numerics.tables import Axis, locate

THREADS = 2  # fixed, so that the sums are the same on every machine
ROWS_FOR_THREADS = 200_000


@compiled
def _add_up(axis: Axis, x: Array, weights: Array, totals: Array) -> None:
    weighted = len(weights) > 0
    for n in range(len(x)):
        totals[locate(axis, x[n])] += weights[n] if weighted else 1.0


def _parts(array: Array, count: int) -> list[Array]:
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False  # one array type, so one compilation
    return np.array_split(view, count)


def histogram(x: Array, edges: Array, weights: Array | None = None) -> Array:
    """The weight of the rows in each cell. Rows beyond the edges count in the outermost cells."""
    count = THREADS if len(x) >= ROWS_FOR_THREADS else 1
    totals = np.zeros((count, len(edges) - 1))
    weight_parts = _parts(np.empty(0) if weights is None else weights, count)
    with ThreadPoolExecutor(count) as pool:
        each = pool.map if count > 1 else map
        list(each(partial(_add_up, Axis.over(edges)), _parts(x, count), weight_parts, totals))
    return totals.sum(axis=0)
