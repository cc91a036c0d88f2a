"""A corner plot: each variable's curve on the diagonal, and each pair's contours below it."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory
from scipy.ndimage import gaussian_filter

from neuraldensity.numerics.arrays import Array
from neuraldensity.plotting.contours import Surface, draw_contours, draw_key
from neuraldensity.plotting.curves import HIDDEN, draw_curve, draw_model_curve
from neuraldensity.plotting.views import View

MOST_VARIABLES = 12
PANEL_INCHES = 1.8
PANEL_SHARE = 0.95  # of its square; the rest is a gap
BINS = 100
BLURS = np.array([0.7, 1, 1.5, 2.2, 3.2, 4.5, 6])  # in bins
SCORE_TOLERANCE = 0.004  # of the log-likelihood of a draw is given up for a smoother picture
EMPTY_BIN = 0.01  # draws are expected in any bin, so that no stray draw decides the blur
TINY = 1e-300
TICKS = 4


def draw_corner(
    ax: Any,
    model: Any,
    rows: Array,
    views: list[View],
    masses: Array,
    band: float | None,
    style: dict[str, Any],
) -> Any:
    """Return the grid of panels, with None above the diagonal."""
    grid = _panels(ax, len(views))
    label, style = style["label"], style | {"label": HIDDEN}
    for j, view in enumerate(views):
        if hasattr(model, "marginal"):
            marginal = model.marginal(getattr(model, "feature_names_in_", range(len(views)))[j])
            style["color"] = draw_model_curve(grid[j, j], marginal, view, band, style)
        else:
            places, heights = _smoothed(rows[:, [j]], [view])
            x = view.values(places[0])
            style["color"] = draw_curve(grid[j, j], view, x, heights, None, style)
        for i, across in enumerate(views[:j]):
            places, heights = _smoothed(rows[:, [i, j]], [across, view])
            surface = Surface(places[0], places[1], heights.T)
            draw_contours(grid[j, i], across, view, surface, masses, style["color"])
    _keep_outer_labels(grid, views)
    top_right = blended_transform_factory(grid[-1, -1].transAxes, grid[0, 0].transAxes)
    placement = {"loc": "upper right", "bbox_to_anchor": (1, 1), "bbox_transform": top_right}
    draw_key(grid[0, 0], masses, style["color"], label, **placement).set_in_layout(False)
    return grid


def _panels(ax: Any, count: int) -> Any:
    """The grid that `ax` is or holds, or else a new one inside it."""
    if ax is None:
        ax = plt.subplots(figsize=(PANEL_INCHES * count + 0.6,) * 2, layout="constrained")[1]
    if not isinstance(ax, Axes):
        if np.shape(ax) != (count, count):
            raise ValueError(f"ax must be one Axes, or a grid of {count} by {count} of them.")
        for unused in filter(None, np.asarray(ax)[np.triu_indices(count, 1)]):
            unused.set_axis_off()
        return np.asarray(ax)

    grid = np.full((count, count), None)
    places = list(zip(*np.tril_indices(count), strict=True))
    if len(ax.child_axes) == len(places):
        grid[np.tril_indices(count)] = ax.child_axes
        return grid
    ax.set_axis_off()
    for row, column in places:
        box = np.array([column, count - row - 1, PANEL_SHARE, PANEL_SHARE]) / count
        same_y = grid[row, 0] if column < row else None
        grid[row, column] = ax.inset_axes(tuple(box), sharex=grid[column, column], sharey=same_y)
    return grid


def _smoothed(rows: Array, views: list[View]) -> tuple[list[Array], Array]:
    """The density of the draws' places, without the point masses, as smooth as it truly is."""
    columns = list(zip(views, rows.T, strict=True))
    exact = np.any([np.isin(x, view.point_masses[:, 0]) for view, x in columns], axis=0)
    places = np.column_stack([view.places(x[~exact]) for view, x in columns])
    edges = [view.grid(BINS + 1) for view in views]
    sizes = np.prod(np.meshgrid(*map(np.diff, edges), indexing="ij"), axis=0)
    taught, held_out = (np.histogramdd(places[half::2], edges)[0] for half in range(2))

    def score(blur: float) -> float:
        expected = _blurred(taught, sizes, blur) * sizes + EMPTY_BIN
        return np.sum(held_out * np.log(expected / expected.sum())) / (held_out.sum() + 1)

    scores = np.array([score(blur) for blur in BLURS])
    blur = BLURS[scores >= scores.max() - SCORE_TOLERANCE].max()
    heights = _blurred(taught + held_out, sizes, blur) / len(rows)
    middles = [np.r_[each[0], (each[1:] + each[:-1]) / 2, each[-1]] for each in edges]
    return middles, np.pad(heights, 1, mode="edge")


def _blurred(counts: Array, sizes: Array, blur: float) -> Array:
    """Counts per unit of size. A second pass undoes the first one's flattening of peaks."""
    spread = gaussian_filter(counts, blur)
    rough = spread / gaussian_filter(sizes, blur)
    return rough * spread / gaussian_filter(rough * sizes + TINY, blur)


def _keep_outer_labels(grid: Any, views: list[View]) -> None:
    last = len(views) - 1
    for row, column in zip(*np.tril_indices(len(views)), strict=True):
        panel = grid[row, column]
        on_the_left = column == 0 and row > 0
        panel.set_xlabel(views[column].name if row == last else "")
        panel.set_ylabel(views[row].name if on_the_left else "")
        panel.tick_params(which="both", labelbottom=row == last, labelleft=on_the_left)
        panel.set_xmargin(0)
        if row == column:
            panel.set_yticks([])
            if not views[column].log:
                panel.locator_params("x", nbins=TICKS, prune="both")
        elif not views[row].log:
            panel.locator_params("y", nbins=TICKS, prune="both")
