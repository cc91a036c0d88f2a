"""Figures of NeuralDensity."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from neuraldensity import NeuralDensity
from neuraldensity.companion.lessons.data.figures import draw_truth
from neuraldensity.companion.lessons.neural_density import study
from neuraldensity.companion.style import ESTIMATE, PALETTE, PAPER_BASELINE, TRUTH, figure
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.numerics.arrays import Array

Density = Callable[[Array], Array]


def single_networks(truth: Mixture, x: Array, outputs: Mapping[int, Density]) -> Figure:
    fig, axes = figure(1, len(outputs), sharey=True)
    for ax, (hidden, output) in zip(axes, outputs.items()):
        grid = draw_truth(ax, truth, x)
        ax.plot(grid, output(grid), color=ESTIMATE, label="raw output")
        ax.set(title=f"{hidden} hidden units", ylim=(-0.12, 3.8))
        ax.label_outer()
    axes[0].legend(loc="upper left")
    return fig


def draw_fit(ax: Any, model: NeuralDensity, grid: Array) -> None:
    ax.fill_between(grid, *model.band(grid), color=ESTIMATE, alpha=0.25, lw=0, label="90% band")
    ax.plot(grid, model.pdf(grid), color=ESTIMATE, label="NeuralDensity")


def ensemble(truth: Mixture, x: Array, model: NeuralDensity) -> Figure:
    fig, axes = figure(1, 3, sharey=True)
    grid, *_ = [draw_truth(ax, truth, x) for ax in axes]
    for ax, (kind, rows) in zip(axes, study.members(model, grid).items()):
        ax.plot(grid, rows[:: -(-len(rows) // 12)].T, color=ESTIMATE, alpha=0.4, lw=0.8)
        ax.set_title(f"Some {kind} networks")
    draw_fit(axes[2], model, grid)
    axes[2].set(title="The mean of them all", ylim=(-0.12, 3.8))
    axes[2].legend(loc="upper right")
    for ax in axes:
        ax.label_outer()
    return fig


def gallery(names: Sequence[str], n: int, seed: int) -> Figure:
    fig, axes = figure(len(names) // 3, 3, size=(10, 0.5 + 0.8 * len(names)))
    for ax, name in zip(axes.flat, names):
        truth = BENCHMARK_DENSITIES[name]
        x = truth.sample(n, seed)
        grid = draw_truth(ax, Mixture(truth.weights, truth.components, study.padded(truth)))
        ax.plot(grid, gaussian_kde(x)(grid), "--", color=PAPER_BASELINE, lw=1.3, label="SciPy")
        draw_fit(ax, NeuralDensity(random_state=seed).fit(x), grid)
        ax.set(title=name, ylim=(0, None))
    fig.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return fig


def plane(densities: Mapping[str, Density]) -> Figure:
    fig, axes = figure(1, len(densities), sharex=True, sharey=True)
    x, y = np.meshgrid(np.linspace(-2.8, 2.8, 140), np.linspace(-0.8, 3.6, 110))
    levels = [0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8]
    for ax, (name, pdf) in zip(axes, densities.items()):
        heights = pdf(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
        filled = ax.contourf(x, y, heights, levels, cmap="Blues", norm="log", extend="max")
        ax.set(title=name, xlabel="x")
    axes[0].set_ylabel("y")
    fig.colorbar(filled, ax=axes, label="density", format="{x:g}")
    return fig


def ratios(frame: pd.DataFrame) -> Figure:
    """A row for each density, and a mark for each rival's error as a multiple of ours."""
    fig, ax = figure(size=(8.5, 1.4 + 0.23 * len(frame)))
    for (method, values), colour, marker in zip(frame.items(), PALETTE, "osD^v"):
        ax.plot(values, frame.index, marker, color=colour, ms=5, alpha=0.85, label=method)
    ax.axvline(1, color=TRUTH, lw=1)
    ax.set(xscale="log", xlabel="ISE as a multiple of NeuralDensity's (left of the line, it loses)")
    ax.set_xticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
    ax.minorticks_off()
    ax.grid(axis="y", alpha=0.3)
    ax.invert_yaxis()
    fig.legend(loc="outside upper center", ncols=3)
    return fig
