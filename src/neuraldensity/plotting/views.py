"""What to show of each variable: its name, its scale, its range and a grid over it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from neuraldensity.numerics.arrays import Array, Mask

QUANTILES = 4000
DRAWS = 20_000  # find the ranges of two variables
CORNER_DRAWS = 250_000  # also give a corner plot its contours
WIDEST_TAIL = 0.05  # of the mass on each side may be out of sight, if it reaches far
MARGIN = 0.1  # of the range, on each side
MOST_NEGATIVE = 0.1  # of the mass may be left off a log axis: a fit leaks past zero if it may
FEW_DECADES = 3  # a shorter log axis gets plain numbers, and some between the powers of ten
PEAK_WIDTHS = 1.25  # that are stepped over on each side of a point mass


@dataclass(frozen=True)
class View:
    """One variable on one axis. A place is a position along the axis: a value, or its log."""

    name: str
    log: bool
    low: float  # places, as is `bulk`
    high: float
    bulk: Array  # sorted and equally likely, without the point masses; empty if they are all
    point_masses: Array  # rows (value, share)

    def places(self, x: Any) -> Array:
        return _places(x, self.log)

    def values(self, places: Any) -> Array:
        return 10.0**places if self.log else places

    def stretch(self, x: Array) -> Array:
        """Turns a density of values into one of places."""
        return x * np.log(10) if self.log else np.ones_like(x)

    def shows(self, x: Array) -> Mask:
        places = self.places(x)
        return (self.low <= places) & (places <= self.high)

    def grid(self, count: int) -> Array:
        """Places whose gaps follow the range and the mass in equal parts, to miss no peak."""
        inner = self.bulk[(self.low < self.bulk) & (self.bulk < self.high)]
        # Few quantiles, or the noise of the draws would make the gaps uneven.
        quantiles: Any = np.quantile(inner, np.linspace(0, 1, 41)[1:-1]) if len(inner) else []
        knots = np.r_[self.low, quantiles, self.high]
        progress = np.linspace(0, 1, len(knots)) + (knots - self.low) / (self.high - self.low)
        return np.interp(np.linspace(0, 2, count), progress, knots)

    def apply(self, ax: Axes, side: str) -> None:
        """Set the scale and the label of the "x" or the "y" axis."""
        ax.set(**{f"{side}label": self.name})
        if not self.log:
            return
        ax.set(**{f"{side}scale": "log"})
        axis, decades = getattr(ax, f"{side}axis"), self.high - self.low
        axis.set_minor_formatter(NullFormatter())
        if decades < FEW_DECADES:
            axis.set_major_locator(LogLocator(subs=(1, 3) if decades > 1.5 else (1, 2, 5)))
            axis.set_major_formatter("{x:g}")


def typical_rows(model: Any) -> Array:
    """Equally likely rows. An estimate that cannot be sampled gives the range of its data."""
    if model.n_features_in_ == 1 and hasattr(model, "ppf"):
        if np.ndim(model.ppf(0.5)):
            raise ValueError("This is one distribution for each row of a table: plot a single row.")
        return model.ppf((np.arange(QUANTILES) + 0.5) / QUANTILES)[:, None]
    if hasattr(model, "sample"):
        return model.sample(CORNER_DRAWS if model.n_features_in_ > 2 else DRAWS, random_state=0)
    reach = model.centre_[:, None] + np.outer(model.scale_, [-10, 10])
    low, high = np.clip(model.data_range_, reach[:, :1], reach[:, 1:]).T
    return np.linspace(low, high, QUANTILES)


def views_of(model: Any, rows: Array, log: Any, level: float) -> list[View]:
    """A view of each column that leaves room for the region of mass `level`."""
    count = model.n_features_in_
    unnamed = [f"x{j}" for j in range(count)] if count > 1 else ["x"]
    names = [str(name) for name in getattr(model, "feature_names_in_", unnamed)]
    point_masses = getattr(model, "point_masses_", [np.empty((0, 2))] * count)
    columns = zip(names, _logged(log, names), rows.T, model.support_, point_masses, strict=True)
    return [_view(*column, min(1 - level, WIDEST_TAIL)) for column in columns]


def beside_point_masses(x: Array, point_masses: Array, heights: Array) -> Array:
    """`x` without the narrow peaks, of these heights, by which `pdf` shows point masses."""
    values, shares = point_masses.T
    return x[np.all(np.abs(x[:, None] - values) > PEAK_WIDTHS * shares / heights, axis=1)]


def _logged(log: Any, names: list[str]) -> list[bool]:
    if isinstance(log, bool | np.bool):
        return [bool(log)] * len(names)
    chosen = [log] if isinstance(log, str | int) else list(log)
    if unknown := [column for column in chosen if column not in [*names, *range(len(names))]]:
        raise ValueError(f"log names {unknown[0]!r}, but the columns are {names}.")
    return [name in chosen or j in chosen for j, name in enumerate(names)]


def _places(x: Any, log: bool) -> Array:
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(x, 0)) if log else x


def _view(name: str, log: bool, x: Array, support: Array, point_masses: Array, tail: float) -> View:
    if log and ((negative := np.mean(x < 0)) > MOST_NEGATIVE or x.max() <= 0):
        raise ValueError(f"A log axis needs positive values, but {negative:.0%} of {name} is not.")
    bulk = np.sort(_places(x[~np.isin(x, point_masses[:, 0])], log))
    bulk = bulk[np.isfinite(bulk)]
    marks = _places(point_masses[:, 0], log)
    marks = marks[np.isfinite(marks)]
    if len(bulk) < 2:
        bulk, low, high = bulk[:0], marks.min(), marks.max()
    else:
        # Nearly all the mass, without following a heavy tail or a far point mass out of sight.
        far_low, low, high, far_high = np.quantile(bulk, [tail / 20, tail, 1 - tail, 1 - tail / 20])
        low, high = max(far_low, 2 * low - high), min(far_high, 2 * high - low)
        near = marks[(2 * low - high <= marks) & (marks <= 2 * high - low)]
        low, high = near.min(initial=low), near.max(initial=high)
    margin = MARGIN * (high - low) or 1.0
    low, high = np.clip([low - margin, high + margin], *_places(support, log))
    return View(name.replace("$", r"\$"), log, low, high, bulk, point_masses)  # never mathematics
