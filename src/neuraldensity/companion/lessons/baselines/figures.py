"""Figures of the Parzen window and the kn-NN estimate."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.drawing import (
    GAP,
    TRUTH_LINE,
    draw_band,
    draw_truth,
    network_diagram,
    plain_ticks,
)
from neuraldensity.companion.lessons.baselines.study import BANDWIDTHS, DEVIATIONS, MIXTURE
from neuraldensity.companion.style import (
    ACCENT,
    ESTIMATE,
    MUTED,
    PALETTE,
    PAPER_BASELINE,
    TRUTH,
    TUNED_BASELINE,
    figure,
)
from neuraldensity.distributions import exponential
from neuraldensity.numerics.arrays import Array

NEIGHBOURS = PALETTE[4]  # well apart from the orange of Parzen
NAMES = {"gaussian": "Gaussian", "box": "box", "epanechnikov": "Epanechnikov"}


def two_ideas(x: Array, h: float, places: Sequence[float], count: int) -> Figure:
    fig, (left, right) = figure(1, 2, sharey=True)
    grid = np.linspace(x.min() - 3 * h, x.max() + 4 * h, 600)
    bumps = stats.norm.pdf(grid[:, None], x, h) / len(x)
    left.plot(grid, bumps, color=MUTED, linewidth=1)
    left.lines[0].set_label("a window on each point")
    left.plot(grid, bumps.sum(axis=1), color=PAPER_BASELINE, label="their sum")
    left.set(title="Parzen: fix the width, add up the points", ylabel="density")

    knn = KNNDensity(count / np.sqrt(len(x))).fit(x)
    heights = knn.pdf(places)
    label = f"a box around x that holds {count} points"
    widths = count / len(x) / heights
    right.bar(places, heights, widths, color=MUTED, edgecolor=TRUTH, alpha=0.3, label=label)
    right.plot(grid, knn.pdf(grid), color=NEIGHBOURS, label="the box's height, as x moves")
    right.plot(places, heights, "o", color=NEIGHBOURS, markerfacecolor="white")
    right.set(title="kn-NN: fix the count, measure the width")
    for ax in (left, right):
        ax.plot(x, 0 * x, "o", color=TRUTH, clip_on=False, markersize=5)
        ax.set(xlabel="x", ylim=(0, 1.35 * knn.pdf(grid).max()))
        ax.legend(loc="upper right")
    return fig


def parzen_as_network() -> Figure:
    return network_diagram(
        hidden=("$x_1$", "$x_2$", GAP, "$x_n$"),
        outputs=(r"$\hat p$",),
        weights=("", "$1/n$"),
        formulas=("", r"$\varphi((x - x_i) / h) \, / \, h$", "their mean"),
    )


def side_by_side(x: Array, grid: Array, knn: Array, parzen: Array) -> Figure:
    fig, axes = figure(1, 2, sharey=True)
    panels = [(knn, NEIGHBOURS, "kn-NN"), (parzen, PAPER_BASELINE, "Parzen")]
    for ax, (curve, colour, name) in zip(axes, panels):
        draw_truth(ax, MIXTURE, x)
        ax.plot(grid, curve, color=colour, label=name)
        ax.legend(loc="upper right")
        ax.label_outer()
    return fig


def spread_of_estimates(grid: Array, estimates: Mapping[float, Array]) -> Figure:
    fig, axes = figure(1, len(estimates), sharey=True)
    for ax, (h, curves) in zip(axes, estimates.items()):
        draw_truth(ax, MIXTURE)
        ax.plot(grid, curves.mean(axis=0), color=ESTIMATE, label="mean estimate")
        low, high = np.quantile(curves, [0.05, 0.95], axis=0)
        draw_band(ax, grid, low, high, label="nine estimates in ten")
        ax.set_title(f"h = {h}")
        ax.label_outer()
    axes[-1].legend(loc="upper right")
    return fig


def trade_off(
    widths: Array, squared_bias: Array, variance: Array, predicted: float, papers: float
) -> Figure:
    fig, ax = figure(size=(7.5, 3.4))
    ax.semilogx(widths, squared_bias, "--", color=ACCENT, label="squared bias")
    ax.semilogx(widths, variance, ":", color=ESTIMATE, label="variance")
    ax.semilogx(widths, np.add(squared_bias, variance), color=TRUTH, label="their sum: mean ISE")
    ax.axvline(predicted, color=TUNED_BASELINE, linewidth=1, label="the formula's h")
    ax.axvline(papers, color=PAPER_BASELINE, linewidth=1, label="the paper's h")
    ax.set(xlabel="bandwidth h", ylabel="integral over x", ylim=(0, None))
    plain_ticks(ax)
    fig.legend(loc="outside right upper")
    return fig


def cross_validation(x: Array, widths: Array, scores: Array, errors: Array) -> Figure:
    fig, (left, right) = figure(1, 2)
    left.semilogx(widths, errors, **TRUTH_LINE | {"label": "true ISE"})
    left.semilogx(widths, scores, color=TUNED_BASELINE, label="from the sample alone")
    for curve, colour in ((errors, TRUTH), (scores, TUNED_BASELINE)):
        left.plot(widths[np.argmin(curve)], np.min(curve), "o", color=colour)
    left.set(xlabel="bandwidth h", ylabel="ISE")
    left.legend(loc="upper center")
    plain_ticks(left)

    grid = draw_truth(right, MIXTURE, x)
    for name, h, colour in (
        ("paper's", 1 / np.sqrt(len(x)), PAPER_BASELINE),
        ("tuned", widths[scores.argmin()], TUNED_BASELINE),
    ):
        curve = ParzenWindow(h).fit(x).pdf(grid)
        right.plot(grid, curve, color=colour, label=f"{name}, h = {h:.3f}")
    right.set_ylim(top=3.2)
    right.legend(loc="upper right")
    return fig


def edge(grid: Array, plain: Array, reflected: Array) -> Figure:
    fig, ax = figure()
    draw_truth(ax, exponential(), start=grid[0])
    ax.plot(grid, plain, color=PAPER_BASELINE, label="plain windows")
    ax.plot(grid, reflected, "--", color=TUNED_BASELINE, label="reflected at zero")
    ax.set_xlim(grid[0], grid[-1])
    ax.legend(loc="upper right")
    return fig


def window_forms(x: Array, h: float) -> Figure:
    fig, axes = figure(1, 3, sharey=True)
    wider = h / DEVIATIONS["box"]
    panels = {
        f"Gaussian, h = {h:.2g}": ParzenWindow(h),
        f"Box, h = {h:.2g}": ParzenWindow(h, "box"),
        f"Box, h = {wider:.2g}: equal spread": ParzenWindow(wider, "box"),
    }
    for ax, (title, model) in zip(axes, panels.items()):
        grid = draw_truth(ax, exponential(), x, start=-0.3)
        ax.plot(grid, model.fit(x).pdf(grid), color=PAPER_BASELINE, linewidth=1, label="Parzen")
        ax.set_title(title)
        ax.label_outer()
    axes[-1].legend(loc="upper right")
    return fig


def bandwidth_sweep(errors: Mapping[str, Array]) -> Figure:
    fig, ax = figure()
    for (name, values), colour, line in zip(errors.items(), (ESTIMATE, ACCENT, MUTED), "-:-"):
        ax.loglog(BANDWIDTHS, np.median(values, axis=0), line, color=colour, label=NAMES[name])
    ax.set(xlabel="standard deviation of the window", ylabel="median ISE")
    plain_ticks(ax)
    ax.legend(loc="upper center")
    return fig
