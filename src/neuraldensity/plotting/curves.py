"""The density of one variable: a curve, its band, and marks for point masses and poles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from neuraldensity.numerics.arrays import Array
from neuraldensity.plotting.views import View, beside_point_masses

POINTS = 800
BAND_OPACITY = 0.25
TALLEST_BAND = 2.5  # times the curve's peak: a sliver of doubt at a bound must not flatten it
MOST_LABELS = 6  # point masses whose shares are written out
MOST_POLE_LABELS = 2  # they share one line
POLE_WIDTH = 0.02  # a pole takes at most this share of the axis,
POLE_MASS = 0.8  # and this share of the mass,
POLE_HEIGHT = 4.0  # and is this many times higher than the rest of the curve
HEADROOM = 1.5  # of the height that is left, where a pole is cut off
HIDDEN = "_nolegend_"


def draw_model_curve(
    ax: Axes, model: Any, view: View, band: float | None, style: dict[str, Any]
) -> Any:
    """Draw a density of one variable, and return its colour."""
    x = view.values(view.grid(POINTS)).clip(*model.support_[0])
    if not view.log and (positive := view.bulk[view.bulk > 0]).size:
        # For a log scale that is set by hand, before or afterwards.
        x = np.union1d(x, np.geomspace(positive[0], view.high, POINTS // 2).clip(x[0], x[-1]))
    x = beside_point_masses(x, view.point_masses, model.pdf(view.point_masses[:, 0]))
    ends, name = None, type(model).__name__
    if band and hasattr(model, "band") and len(view.bulk):
        ends = np.array(model.band(x, band)) * view.stretch(x)
        name += f" with its {percent(band)} band"
    style = style | {"label": name if style["label"] is None else style["label"]}
    return draw_curve(ax, view, x, model.pdf(x) * view.stretch(x), ends, style)


def draw_curve(
    ax: Axes, view: View, x: Array, heights: Array, band: Array | None, style: dict[str, Any]
) -> Any:
    """Draw the `heights` of a density of places, and return its colour."""
    view.apply(ax, "x")
    if not len(view.bulk):
        (dots,) = ax.plot(*view.point_masses.T, "o", **style)
        stems = ax.vlines(dots.get_xdata(), 0, dots.get_ydata(), dots.get_color(), label=HIDDEN)
        stems.sticky_edges.y.append(0)  # type: ignore[union-attr]
        ax.set_ylabel("probability")
        return dots.get_color()

    ceiling = _ceiling(view, x, heights)
    (line,) = ax.plot(x, np.minimum(heights, ceiling), **style)
    line.sticky_edges.y.append(0)  # type: ignore[union-attr]
    ax.update_datalim([(x[0], 0)])
    color = line.get_color()
    if band is not None:
        lower, upper = np.minimum(band, min(ceiling, TALLEST_BAND * heights.max()))
        ax.fill_between(x, lower, upper, color=color, alpha=BAND_OPACITY, lw=0, label=HIDDEN)
    _mark_poles(ax, view, x, heights, ceiling, color)
    _mark_point_masses(ax, view, color)
    ax.set_ylabel("density per decade" if view.log else "density")
    return color


def percent(share: float) -> str:
    """With the digits that tell it from none and from all.

    >>> percent(0.7012), percent(0.0061), percent(0.997)
    ('70%', '0.61%', '99.7%')
    """
    return f"{100 * share:.{4 if share > 0.99 else 2}g}%"


def note_style(ax: Axes) -> dict[str, Any]:
    """Small text on a backing, since it may lie over a curve."""
    backing = {"facecolor": ax.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1}
    return {"fontsize": "small", "bbox": backing}


def _ceiling(view: View, x: Array, heights: Array) -> float:
    """The height at which to cut off poles, so that the rest of the curve fills the axes."""
    places = view.places(x)
    finite = np.where(np.isfinite(heights), heights, 0)
    wide = np.quantile(finite, 1 - POLE_WIDTH, weights=np.gradient(places), method="inverted_cdf")
    massive = np.quantile(finite[np.searchsorted(places[:-1], view.bulk)], 1 - POLE_MASS)
    rest = max(wide, massive)
    return HEADROOM * rest if heights.max() > POLE_HEIGHT * rest > 0 else np.inf


def _mark_poles(ax: Axes, view: View, x: Array, heights: Array, ceiling: float, color: Any) -> None:
    """An arrowhead on each stretch that is cut off, and the mass of the largest few."""
    runs = np.flatnonzero(np.diff(np.r_[False, heights > ceiling, False])).reshape(-1, 2)
    ends = x[np.clip(runs - [1, 0], 0, len(x) - 1)]
    counts = np.diff(np.searchsorted(view.bulk, view.places(ends)), axis=1)[:, 0]
    shares = counts / len(view.bulk) * (1 - view.point_masses[:, 1].sum())
    for rank, run in enumerate(np.argsort(-shares)):
        (start, stop), (low, high) = runs[run], ends[run]
        peak = x[start + np.argmax(heights[start:stop])]
        ax.plot(peak, ceiling, "^", color=color, clip_on=False, label=HIDDEN)
        if rank < MOST_POLE_LABELS:
            text = f"{percent(shares[run])} from {low:.3g} to {high:.3g}"
            _write(ax, view, text, peak, ceiling, ax.transData, color)


def _mark_point_masses(ax: Axes, view: View, color: Any) -> None:
    """Stems whose heights are shares of the axes' height, as a mass is not a density."""
    across = ax.get_xaxis_transform()
    largest_first = view.point_masses[np.argsort(-view.point_masses[:, 1])]
    for rank, (value, share) in enumerate(largest_first):
        text = f"{percent(share)} at {value:g}"
        if view.shows(value):
            (stem,) = ax.plot([value, value], [0, share], color=color, transform=across)
            stem.set(marker="o", markevery=[1], clip_on=False, label=HIDDEN)
            if rank < MOST_LABELS:
                _write(ax, view, text, value, share, across, color)
        elif rank < MOST_LABELS:
            above = view.places(value) > view.high
            edge = view.values(view.high if above else view.low)
            _write(ax, view, f"{text} →" if above else f"← {text}", edge, share, across, color)


def _write(ax: Axes, view: View, text: str, x: Any, y: float, frame: Any, color: Any) -> None:
    """Beside a mark, on the side of the middle of the axes."""
    on_the_left = view.places(x) < (view.low + view.high) / 2
    ax.annotate(
        text,
        (x, y),
        xycoords=frame,
        xytext=(6 if on_the_left else -6, 0),
        textcoords="offset points",
        ha="left" if on_the_left else "right",
        va="bottom" if frame is not ax.transData and y < 0.5 else "top",
        color=color,
        **note_style(ax),
    )
