"""The density of two variables: contours that enclose stated masses, and their key."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from neuraldensity.numerics.arrays import Array
from neuraldensity.plotting.curves import HIDDEN, MOST_LABELS, note_style, percent
from neuraldensity.plotting.views import View

POINTS = 140  # along each axis
OPACITY = (0.25, 0.8)  # of the outermost and the innermost region
CLEARANCE = 2e-3  # of an axis: closer to a point mass, `pdf` shows its peak


class Surface(NamedTuple):
    """A density of places on a grid."""

    across: Array
    up: Array
    heights: Array  # a row for each place in `up`


def joint_density(model: Any, across: View, up: View) -> Surface:
    """The surface of a model of two variables."""
    grids = [_clear_of_point_masses(view, view.grid(POINTS)) for view in (across, up)]
    x, y = across.values(grids[0]), up.values(grids[1])
    rows = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2).clip(*model.support_.T)
    heights = model.pdf(rows).reshape(len(y), len(x)) * np.outer(up.stretch(y), across.stretch(x))
    return Surface(grids[0], grids[1], heights)


def draw_contours(
    ax: Axes, across: View, up: View, surface: Surface, masses: Array, color: Any
) -> None:
    """Fill the densest regions that hold these shares of the mass outside the point masses."""
    across.apply(ax, "x")
    up.apply(ax, "y")
    x, y, heights = across.values(surface.across), up.values(surface.up), surface.heights
    if len(across.bulk) and len(up.bulk):
        levels = _levels(surface, masses[::-1] / _share_in_sight(across) / _share_in_sight(up))
        # Regions of a flat density may share a level, which matplotlib refuses.
        levels, kept = np.unique(levels, return_index=True)
        shades = np.array(_shades(color, len(masses)))[kept]
        ax.contourf(x, y, heights, [*levels, np.inf], colors=shades)
        outlines = ax.contour(x, y, heights, levels, colors=[color], linewidths=0.7)
        # A legend keeps clear of lines, but does not see contours.
        corners = np.vstack([path.vertices for path in outlines.get_paths()])
        ax.plot(*corners.T, color=color, visible=False, label=HIDDEN)
    _mark_point_masses(ax, across, up, color)


def draw_key(ax: Axes, masses: Array, color: Any, label: str | None, **placement: Any) -> Any:
    """A legend of the levels, or with a `label` of the groups, under a title with the levels."""
    if label is None:
        title = "mass inside"
        for mass, shade in zip(masses, _shades(color, len(masses))[::-1], strict=True):
            ax.fill([], [], facecolor=shade, edgecolor=color, lw=0.7, label=percent(mass))
    else:
        title = f"contours hold {', '.join(map(percent, masses))}"
        ax.fill([], [], facecolor=to_rgba(color, OPACITY[1]), label=label)
    return ax.legend(title=title, title_fontsize="small", **placement)


def _shades(color: Any, count: int) -> list[Any]:
    """From the outermost region inwards."""
    return [to_rgba(color, opacity) for opacity in np.linspace(*OPACITY, count)]


def _clear_of_point_masses(view: View, places: Array) -> Array:
    distances = np.abs(places[:, None] - view.places(view.point_masses[:, 0]))
    return places[np.all(distances > CLEARANCE * (view.high - view.low), axis=1)]


def _share_in_sight(view: View) -> float:
    return float(np.mean((view.low <= view.bulk) & (view.bulk <= view.high)))


def _levels(surface: Surface, shares: Array) -> Array:
    """The heights above which these shares of the surface's mass lie."""
    areas = np.outer(_widths(surface.up), _widths(surface.across))
    heights = np.where(np.isfinite(surface.heights), surface.heights, 0)
    below = np.maximum(1 - shares, 0)
    return np.quantile(heights, below, weights=heights * areas, method="inverted_cdf")


def _widths(places: Array) -> Array:
    """The weights of the trapezoid rule."""
    return np.convolve(np.diff(places), [0.5, 0.5])


def _mark_point_masses(ax: Axes, across: View, up: View, color: Any) -> None:
    """A line across the axes at each of the largest, with its share."""
    sides = [(across, ax.axvline, 90), (up, ax.axhline, 0)]
    for view, draw_line, rotation in sides:
        for value, share in view.point_masses[np.argsort(-view.point_masses[:, 1])][:MOST_LABELS]:
            if view.shows(value):
                draw_line(value, color=color, clip_on=False, label=HIDDEN)
                ax.annotate(
                    f"{percent(share)} at {value:g}",
                    (value, 1) if rotation else (1, value),
                    xycoords=("data", "axes fraction") if rotation else ("axes fraction", "data"),
                    xytext=(3, -3) if rotation else (-3, 3),
                    textcoords="offset points",
                    ha="left" if rotation else "right",
                    va="top" if rotation else "bottom",
                    rotation=rotation,
                    color=color,
                    **note_style(ax),
                )
