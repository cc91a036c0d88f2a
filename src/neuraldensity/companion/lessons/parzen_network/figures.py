"""Figures for the Parzen neural network."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuraldensity.companion import style
from neuraldensity.companion.lessons.parzen_network import study
from neuraldensity.companion.lessons.parzen_network.study import GRID
from neuraldensity.distributions import fisher_tippett

LOOKS: dict[str, dict[str, Any]] = {
    "Parzen": {"color": style.PAPER_BASELINE, "lw": 0.9},
    "tuned Parzen": {"color": style.TUNED_BASELINE, "ls": "--"},
    "PNN": {"color": style.ESTIMATE, "lw": 2.2},
    "default PNN": {"color": style.ACCENT, "lw": 2.2},
}


def exponential_axes(ax: Axes, title: str = "") -> None:
    ax.plot(GRID, study.TRUTH.pdf(GRID), color=style.TRUTH, lw=1.2, label="truth", zorder=3)
    ax.set(xlim=(0, 5), ylim=(0, 1.8), xlabel="x", ylabel="density", title=title)


def targets(x: np.ndarray, y: np.ndarray, **curves: np.ndarray) -> Figure:
    fig, ax = style.figure()
    exponential_axes(ax)
    ax.plot(x, y, ".", color=style.PAPER_BASELINE, label="leave-one-out targets")
    for (name, curve), colour in zip(curves.items(), (style.ESTIMATE, style.ACCENT)):
        ax.plot(GRID, curve, color=colour, label=f"{name} output")
    ax.legend()
    return fig


def slides(numbers: Iterable[int], seed: int, updates: int) -> Figure:
    fig, axes = style.figure(1, 3)
    for ax, slide in zip(axes, numbers):
        n, h1 = study.SLIDES[slide]
        x = study.TRUTH.sample(n, seed)
        parzen, network = study.fit_pair(x, h1, seed, updates)
        exponential_axes(ax, f"Slide {slide}: n = {n}, $h_1$ = {h1}")
        curves = parzen.pdf, study.tuned_parzen(x).pdf, network.raw_output
        for name, curve in zip(LOOKS, curves):
            ax.plot(GRID, curve(GRID), label=name, **LOOKS[name])
    axes[-1].legend()
    return fig


def widths(errors: np.ndarray) -> Figure:
    """`errors` has one result of `width_errors` for each seed."""
    fig, ax = style.figure()
    for name, values in zip(LOOKS, errors.transpose(1, 0, 2)):
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        ax.plot(study.WIDTHS, median, label=name, **LOOKS[name] | {"lw": 1.7})
        ax.fill_between(study.WIDTHS, low, high, color=LOOKS[name]["color"], alpha=0.15, lw=0)
    ax.set(xscale="log", yscale="log", xlabel="$h_1$", ylabel="ISE (median and quartiles)")
    ax.set_xticks(study.WIDTHS, map(str, study.WIDTHS))
    ax.set_xticks([], minor=True)
    ax.legend()
    return fig


def windows(curves: dict[str, np.ndarray]) -> Figure:
    fig, axes = style.figure(1, 2)
    for column, (ax, title) in enumerate(zip(axes, ("Parzen window", "PNN"))):
        exponential_axes(ax, title)
        for window, pair in curves.items():
            ax.plot(GRID, pair[column], lw=1 + column / 2, label=window.capitalize())
    axes[-1].legend()
    return fig


def mixture(models: dict[str, Any]) -> Figure:
    fig, axes = style.figure(1, 2)
    grid = np.linspace(-0.5, 0.7, 500)
    panels = {"As on the slides": ("Parzen", "PNN"), "Defaults": ("tuned Parzen", "default PNN")}
    for ax, (title, names) in zip(axes, panels.items()):
        ax.plot(grid, fisher_tippett().pdf(grid), color=style.TRUTH, lw=1.2, label="truth")
        for name in names:
            ax.plot(grid, models[name].pdf(grid), label=name, **LOOKS[name])
        ax.set(xlabel="x", ylabel="density", ylim=(0, 3.6), title=title)
        ax.legend(ncols=3, loc="upper center")
    return fig
