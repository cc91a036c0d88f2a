"""What a report says of one column by itself, from all of that column's values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity
from neuraldensity.numerics.arrays import Array
from neuraldensity.plotting.views import View, typical_rows, views_of

PROBABILITIES = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
CURVE_POINTS = 1000
GRID_TAIL = 1e-4  # the mass on each side of a grid
FEWEST_BINS, MOST_BINS = 8, 80
VIEW_LEVEL = 0.95  # as in `plot`
LOG_AXIS_RATIO = 15  # of the 95% quantile to the median


@dataclass
class Column:
    """A count or a category has no `model`."""

    name: str
    values: pd.Series
    weights: Array | None
    model: NeuralDensity | None

    @cached_property
    def shares(self) -> pd.Series:
        """Of each distinct value, in order."""
        distinct, which = np.unique(self.values, return_inverse=True)
        totals = np.bincount(which, self.weights)
        return pd.Series(totals / totals.sum(), distinct)

    @cached_property
    def sample_quantiles(self) -> Array:
        """Values that occur, except that those of unweighted measurements are interpolated."""
        if self.model is not None and self.weights is None:
            return np.quantile(self.values, PROBABILITIES)
        return np.quantile(self.values, PROBABILITIES, weights=self.weights, method="inverted_cdf")

    @cached_property
    def view(self) -> View:
        """The range and the scale that `model.plot` draws."""
        assert self.model is not None
        rows = typical_rows(self.model)
        (linear,) = views_of(self.model, rows, log=False, level=VIEW_LEVEL)
        if len(linear.bulk) and self.model.support_[0, 0] >= 0 and self.values.min() > 0:
            median, high = np.quantile(linear.bulk, [0.5, 0.95])
            if high > LOG_AXIS_RATIO * median:
                return views_of(self.model, rows, log=True, level=VIEW_LEVEL)[0]
        return linear

    @cached_property
    def bars(self) -> pd.DataFrame:
        """The share of the rows in each bin. An exact value has a bin of no width."""
        exact, bins = self.shares, []
        if self.model is not None:
            is_exact = self.shares.index.isin(self.view.point_masses[:, 0])
            exact, spread = self.shares[is_exact], self.shares[~is_exact]
            if len(spread) > 1:
                places = _bin_edges(
                    self.view.places(spread.index.to_numpy()), self.view, len(self.values)
                )
                edges = np.unique(self.view.values(places).clip(*self.model.support_[0]))
                shares = np.histogram(spread.index, edges, weights=spread)[0]
                bins = list(zip(edges, edges[1:], shares))
        rows = [*bins, *zip(exact.index, exact.index, exact)]
        return pd.DataFrame(rows, columns=["from", "to", "share"])


def _bin_edges(places: Array, view: View, rows: int) -> Array:
    """Edges lie midway between neighbouring values, or rounded data would draw a comb."""
    in_view = int(np.count_nonzero((view.low <= places) & (places <= view.high)))
    count = max(1, min(int(np.clip(2 * np.sqrt(rows), FEWEST_BINS, MOST_BINS)), in_view))
    even, width = np.linspace(view.low, view.high, count + 1, retstep=True)
    padded = np.r_[2 * places[0] - places[1], places, 2 * places[-1] - places[-2]]
    above = np.searchsorted(padded, even).clip(1, len(padded) - 1)
    middles = (padded[above - 1] + padded[above]) / 2
    edges = np.unique(np.where(np.abs(middles - even) <= width, middles, even))
    return edges[np.r_[True, np.diff(edges)[:-1] > width / 2, True]] if len(edges) > 1 else even


def curve(model: NeuralDensity) -> pd.DataFrame:
    x = grid(model, CURVE_POINTS)
    lower, upper = model.band(x)
    found = {"density": model.pdf(x), "lower": lower, "upper": upper, "cdf": model.cdf(x)}
    return pd.DataFrame({"value": x} | found)


def grid(model: NeuralDensity, size: int) -> Array:
    """Half the points follow the mass, so that long tails hide no peak. The rest are even."""
    quantiles = np.unique(model.ppf(np.linspace(GRID_TAIL, 1 - GRID_TAIL, size // 2)))
    steps = (np.arange(size - len(quantiles)) + np.sqrt(0.5)) / (size - len(quantiles))
    return np.union1d(quantiles, quantiles[0] + steps * np.ptp(quantiles))
