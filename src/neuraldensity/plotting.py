"""`plot()` for every density estimator."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter

from neuraldensity.numerics.arrays import Array

MOST_PAIRED = 12
ENCLOSED = [0.99, 0.9, 0.75, 0.5, 0.25]  # the mass inside each contour


def plot_density(model: Any, ax: Axes | None) -> Any:
    count = model.n_features_in_
    names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(count)])
    labels = [name.replace("$", r"\$") for name in names]  # a name is never mathematics
    if count > 2 and (count > MOST_PAIRED or not hasattr(model, "sample")):
        raise ValueError(
            f"A pair grid is drawn from samples of at most {MOST_PAIRED} variables, which this "
            f"{type(model).__name__} of {count} variables cannot give."
        )
    if ax is None:
        ax = plt.subplots(figsize=(1.7 * count,) * 2)[1] if count > 2 else plt.gca()
    draws: Any = model.sample(50_000, random_state=0) if hasattr(model, "sample") else None
    limits = _limits(model, draws)
    if count == 1:
        _curve(model, ax, limits[0])
        ax.set(xlabel=labels[0] if hasattr(model, "feature_names_in_") else "x", ylabel="density")
    elif count == 2:
        x, y = (np.linspace(low, high, 150) for low, high in limits)
        _contours(ax, x, y, model.pdf(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2)))
        ax.set(xlabel=labels[0], ylabel=labels[1])
    else:
        return _pair_grid(ax, draws, limits, labels)
    return ax


def _limits(model: Any, draws: Any) -> Array:
    """Where nearly all the mass is, without following a heavy tail out of sight."""
    if draws is None:
        reach = model.centre_[:, None] + np.outer(model.scale_, [-10, 10])
        low, high = np.clip(model.data_range_, reach[:, :1], reach[:, 1:]).T
    else:
        far_low, low, high, far_high = np.quantile(draws, [0.003, 0.05, 0.95, 0.997], axis=0)
        low, high = np.maximum(far_low, 2 * low - high), np.minimum(far_high, 2 * high - low)
    margin = (high - low) / 10
    return np.clip([low - margin, high + margin], *model.support_.T).T


def _curve(model: Any, ax: Axes, limits: Array) -> None:
    x = np.linspace(limits[0], limits[1], 800)
    if hasattr(model, "ppf"):  # quantiles find a peak that is narrower than the grid
        x = np.union1d(x, np.clip(model.ppf(np.linspace(0.005, 0.995, 199)), *limits))
    (line,) = ax.plot(x, model.pdf(x), label=type(model).__name__)
    line.sticky_edges.y.append(0)  # type: ignore[union-attr]
    ax.update_datalim([(x[0], 0)])
    if hasattr(model, "band"):
        ax.fill_between(
            x, *model.band(x), color=line.get_color(), alpha=0.25, lw=0, label="90% band"
        )


def _contours(ax: Axes, x: Array, y: Array, density: Array) -> None:
    ranked = np.sort(density, axis=None)[::-1]
    levels = np.unique(ranked[np.searchsorted(ranked.cumsum() / ranked.sum(), ENCLOSED)])
    shades = colormaps["Blues"](np.linspace(0.15, 0.9, len(levels)))
    ax.contourf(x, y, density.reshape(len(y), len(x)), [*levels, 1.001 * ranked[0]], colors=shades)


def _pair_grid(ax: Axes, draws: Array, limits: Array, labels: list[str]) -> Any:
    count = len(labels)
    grid = np.full((count, count), None)
    ax.set_axis_off()
    for row, column in zip(*np.tril_indices(count), strict=True):
        corner = (column / count, 1 - (row + 1) / count)
        panel = grid[row, column] = ax.inset_axes((*corner, 0.92 / count, 0.92 / count))
        x, y = (np.linspace(low, high, 61) for low, high in limits[[column, row]])
        if row == column:
            panel.hist(draws[:, row], list(x), density=True)
            panel.set_yticks([])
        else:
            counts = np.histogram2d(draws[:, row], draws[:, column], [y, x])[0]
            _contours(panel, (x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2, gaussian_filter(counts, 1))
        panel.set_xlim(*limits[column])
        panel.set(
            xlabel=labels[column] * int(row == count - 1), ylabel=labels[row] * int(column == 0)
        )
        panel.tick_params(labelbottom=row == count - 1, labelleft=column == 0)
    return grid
