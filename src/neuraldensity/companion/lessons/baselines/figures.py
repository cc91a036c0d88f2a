"""Figures of the Parzen window and the kn-NN estimate."""

import numpy as np
from matplotlib.figure import Figure

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.lessons.baselines import study
from neuraldensity.companion.lessons.data.figures import draw_truth, plain_ticks
from neuraldensity.companion.style import (
    ACCENT,
    ESTIMATE,
    MUTED,
    PAPER_BASELINE,
    TRUTH,
    TUNED_BASELINE,
    figure,
)
from neuraldensity.distributions import exponential
from neuraldensity.numerics.windows import WINDOWS

NAMES = {"gaussian": "Gaussian", "box": "box", "epanechnikov": "Epanechnikov"}


def two_ideas(x: np.ndarray, h: float, at: float, count: int) -> Figure:
    fig, (left, right) = figure(1, 2, sharey=True)
    grid = np.linspace(x.min() - 3 * h, x.max() + 3 * h, 600)
    bumps = WINDOWS["gaussian"].pdf((grid[:, None] - x) / h) / (h * len(x))
    left.plot(grid, bumps, color=MUTED, linewidth=1)
    left.lines[0].set_label("one window a point")
    left.plot(grid, ParzenWindow(h).fit(x).pdf(grid), color=PAPER_BASELINE, label="their sum")
    left.set(title="Parzen: fix the width, add up the points", ylabel="density")
    knn, radius = KNNDensity(count / np.sqrt(len(x))).fit(x), np.sort(np.abs(x - at))[count - 1]
    label = f"around {at}: the {count} nearest points"
    right.bar(at, knn.pdf(at), 2 * radius, color=MUTED, alpha=0.35, label=label)
    right.plot(grid, knn.pdf(grid), color=ACCENT, label="the same at every x")
    right.set(title="kn-NN: fix the count, measure the width")
    for ax in (left, right):
        ax.plot(x, 0 * x, "o", color=TRUTH, clip_on=False, markersize=5)
        ax.set(xlabel="x", ylim=(0, 1.35 * knn.pdf(grid).max()))
        ax.legend(loc="upper right")
    return fig


def figure_3(x: np.ndarray) -> Figure:
    fig, (top, bottom) = figure(2, 1, sharey=True)
    knn, parzen, tuned = study.papers_estimates(x)
    for ax, model, colour, label in (
        (top, knn, ACCENT, f"kn-NN, kn = {knn.n_neighbors_}"),
        (bottom, parzen, PAPER_BASELINE, f"paper's Parzen, h = {parzen.bandwidth_:.3f}"),
    ):
        grid = draw_truth(ax, study.MIXTURE, x)
        ax.plot(grid, model.pdf(grid), color=colour, label=label)
        label = f"tuned Parzen, h = {tuned.bandwidth_:.3f}"
        ax.plot(grid, tuned.pdf(grid), "--", color=TUNED_BASELINE, label=label)
        ax.set_ylim(-0.1, 3.3)
        ax.legend(loc="upper right")
    return fig


def growing_integral(reaches: np.ndarray, integrals: np.ndarray) -> Figure:
    fig, ax = figure()
    ax.semilogx(reaches, integrals, color=ACCENT, label="kn-NN")
    ax.axhline(1, color=TRUTH, linewidth=1.2, label="any density, at most")
    ax.set(xlabel="R", ylabel="integral from -R to R", ylim=(0, None))
    ax.legend(loc="upper left")
    return fig


def window_forms(x: np.ndarray, h: float) -> Figure:
    fig, axes = figure(1, 3, sharey=True)
    panels = {
        f"Gaussian, h = {h:.2g}": ParzenWindow(h),
        f"Box, h = {h:.2g}": ParzenWindow(h, "box"),
        "Box with the Gaussian's spread": ParzenWindow(h / WINDOWS["box"].std(), "box"),
    }
    tuned = ParzenWindow(support=(0, None)).fit(x)
    for ax, (title, model) in zip(axes, panels.items()):
        grid = draw_truth(ax, exponential(), x, start=-0.3)
        ax.plot(grid, model.fit(x).pdf(grid), color=PAPER_BASELINE, linewidth=1, label="Parzen")
        ax.plot(grid, tuned.pdf(grid), "--", color=TUNED_BASELINE, label="tuned Parzen")
        ax.set_title(title)
        ax.label_outer()
    axes[-1].legend(loc="upper right")
    return fig


def bandwidth_sweep(errors: dict[str, np.ndarray], papers: float, tuned: float) -> Figure:
    fig, ax = figure()
    for (name, values), colour, line in zip(errors.items(), (ESTIMATE, ACCENT, MUTED), "-:-"):
        median = np.median(values, axis=0)
        ax.loglog(study.BANDWIDTHS, median, line, color=colour, label=NAMES[name])
    ax.axvline(papers, color=PAPER_BASELINE, label="the paper's h")
    ax.axvline(tuned, color=TUNED_BASELINE, linestyle="--", label="median tuned h")
    ax.set(xlabel="standard deviation of the window", ylabel="median ISE")
    plain_ticks(ax)
    fig.legend(loc="outside right upper")
    return fig


def edge(x: np.ndarray, h: float) -> Figure:
    fig, ax = figure()
    grid = draw_truth(ax, exponential(), start=-1)
    plain, reflected = (ParzenWindow(h, support=ends).fit(x) for ends in (None, (0, None)))
    ax.plot(grid, plain.pdf(grid), color=PAPER_BASELINE, label="plain windows")
    ax.plot(grid, reflected.pdf(grid), "--", color=TUNED_BASELINE, label="reflected at zero")
    ax.set_xlim(-1, 4)
    ax.legend(loc="upper right")
    return fig
