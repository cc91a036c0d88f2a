"""`plot()` for every density: a curve, contours or a corner plot. It needs matplotlib."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from neuraldensity.plotting import corner
from neuraldensity.plotting.contours import draw_contours, draw_key, joint_density
from neuraldensity.plotting.curves import HIDDEN, draw_model_curve
from neuraldensity.plotting.views import typical_rows, views_of

CONTOUR_LEVELS = (0.25, 0.5, 0.75, 0.95)
CORNER_LEVELS = (0.68, 0.95)


def plot_density(
    model: Any,
    ax: Any = None,
    *,
    label: str | None = None,
    color: Any = None,
    band: float | None = 0.9,
    log: bool | Sequence[str | int] = False,
    levels: float | Sequence[float] | None = None,
    **style: Any,
) -> Any:
    """Draw a fitted density, and return the axes, or for a corner plot the grid of them.

    Parameters
    ----------
    ax : the axes to draw on, or the grid that an earlier corner plot returned
    label, color : of this model among others on the same axes. A label brings a legend
    band : the level of the band around each curve, if the model has one; None leaves it out
    log : True for log axes, or the columns that get one. Heights are then per decade, so that
        equal areas still hold equal masses
    levels : the masses that the contours enclose
    style : passed on to matplotlib for the curves, such as `linestyle="--"`
    """
    count = model.n_features_in_
    if count > 2 and (count > corner.MOST_VARIABLES or not hasattr(model, "sample")):
        raise ValueError(
            f"A pair grid is drawn from samples of at most {corner.MOST_VARIABLES} variables, "
            f"which this {type(model).__name__} of {count} variables cannot give."
        )
    if levels is None:
        levels = CORNER_LEVELS if count > 2 else CONTOUR_LEVELS
    masses = _checked_levels("levels", levels)
    band = _checked_levels("band", 0.9 if band is True else band).item() if band else None
    rows = typical_rows(model)
    views = views_of(model, rows, log, masses.max())
    style |= {"color": color, "label": label}
    if count > 2:
        return corner.draw_corner(ax, model, rows, views, masses, band, style)

    ax = plt.gca() if ax is None else ax
    if count == 1:
        draw_model_curve(ax, model, views[0], band, style)
        if label is not None:
            ax.legend()
    else:
        if color is None:  # take the axes' next one
            color = ax.plot([], [], label=HIDDEN)[0].get_color()
        across, up = views
        draw_contours(ax, across, up, joint_density(model, across, up), masses, color)
        draw_key(ax, masses, color, label)
    return ax


def _checked_levels(name: str, levels: Any) -> Any:
    given = np.asarray(levels)
    if given.dtype.kind != "f" or not given.size or not np.all((given > 0) & (given < 1)):
        raise ValueError(f"{name} must lie strictly between 0 and 1, as 0.95 does, not {levels!r}.")
    return np.unique(given)
