"""Figures of the known densities, and of how error is measured."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from neuraldensity.companion.drawing import draw_truth, plain_ticks
from neuraldensity.companion.style import ACCENT, ESTIMATE, figure
from neuraldensity.distributions import Mixture


def density_and_sample(truth: Mixture, x: np.ndarray, start: float | None = None) -> Figure:
    fig, ax = figure()
    grid = draw_truth(ax, truth, x, start)
    if len(truth.components) > 1:
        parts = [w * each.pdf(grid) for w, each in zip(truth.weights, truth.components)]
        ax.plot(grid, np.transpose(parts), "--", color=ESTIMATE, linewidth=1)
        ax.lines[-1].set_label("its three components")
        ax.set_ylim(top=1.25 * truth.pdf(grid).max())
    ax.lines[1].set_label(f"{len(x)} points drawn from it")
    ax.legend(loc="upper right")
    return fig


def error_areas(grid: np.ndarray, estimated: np.ndarray, truth: Mixture) -> Figure:
    fig, (left, right) = figure(1, 2)
    draw_truth(left, truth)
    true = truth.pdf(grid)
    left.plot(grid, estimated, color=ESTIMATE, label="histogram")
    left.fill_between(grid, true, estimated, color=ESTIMATE, alpha=0.2, linewidth=0)
    left.set_title("The shaded area is the L1 error")
    left.set_ylim(0, 1.3 * max(true.max(), estimated.max()))
    left.legend(loc="upper right", ncols=2)
    right.fill_between(grid, (estimated - true) ** 2, color=ACCENT, alpha=0.7, linewidth=0)
    right.set(title="This area is the ISE", xlabel="x", ylabel="squared error", xlim=truth.extent)
    return fig


def errors_by_size(errors: Mapping[int, list[float]]) -> Figure:
    fig, ax = figure()
    sizes, values = list(errors), np.array(list(errors.values()))
    ax.loglog(sizes, values, "o", color=ESTIMATE, alpha=0.35, markersize=4)
    ax.lines[0].set_label("one seed")
    ax.loglog(sizes, np.median(values, axis=1), color=ESTIMATE, label="median")
    ax.set(xlabel="sample size", ylabel="ISE of the histogram")
    plain_ticks(ax)
    ax.legend(loc="upper right")
    return fig
