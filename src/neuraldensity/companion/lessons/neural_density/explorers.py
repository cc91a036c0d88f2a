"""Sliders for the toy chain, for NeuralDensity beside GetDist, and for a conditional."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity
from neuraldensity.companion.drawing import TRUTH_LINE, draw_truth
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.neural_density.figures import METHODS
from neuraldensity.companion.lessons.neural_density.rivals import getdist_density
from neuraldensity.companion.lessons.neural_density.study import padded
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, figure
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.numerics.arrays import Array

MOST_MEMBERS = 100  # in a mean that must follow the slider


def _shade(patch: Any, x: Array, lower: Array, upper: Array) -> None:
    patch.set_xy(np.c_[np.r_[x, x[::-1]], np.r_[lower, upper[::-1]]])


def chain_explorer(
    truth: Mixture,
    x: Array,
    grid: Array,
    visited: Sequence[Array],
    densities: Callable[[Sequence[Array], Array], Array],
) -> Explorer:
    """`visited` and `densities` are the notebook's own."""
    fig, ax = figure(size=(7, 3.6))
    draw_truth(ax, truth, x)
    (latest,) = ax.plot([], [], color=ACCENT, linewidth=1, label="the network at this step")
    (mean,) = ax.plot([], [], color=ESTIMATE, linewidth=2.2, label="the mean so far")
    density = truth.pdf(grid)
    ax.set_ylim(-0.12, 1.7 * density.max())
    fig.legend(loc="outside upper center", ncols=3)

    def update(steps: int) -> None:
        kept = visited[steps // 4 : steps]
        members = densities(kept[::-1][:: len(kept) // MOST_MEMBERS + 1], x)
        curves = members[0], members.mean(axis=0)
        for line, curve in zip((latest, mean), curves):
            line.set_data(grid, curve)
        one, all_ = (np.trapezoid((curve - density) ** 2, grid) for curve in curves)
        ax.set_title(
            f"Units now: {len(kept[-1])}. ISE: this network {one:.2g}, the mean {all_:.2g}"
        )

    stops = np.unique(np.geomspace(1, len(visited), 36).round().astype(int))
    return Explorer(fig, update, play="steps", steps=slider("Steps", stops, len(visited)))


def density_explorer(seed: int = 0) -> Explorer:
    fig, ax = figure(size=(7, 3.6))
    (ours,) = ax.plot([], [], label="NeuralDensity", **METHODS["NeuralDensity"])
    (band,) = ax.fill([0], [0], color=ESTIMATE, alpha=0.2, lw=0, label="its 90% band")
    (kernel,) = ax.plot([], [], label="GetDist", **METHODS["GetDist"])
    (true,) = ax.plot([], [], **TRUTH_LINE)
    ax.set(xlabel="x", ylabel="density")
    ax.yaxis.set_major_formatter("{x:.2f}")  # one width of label, whatever the density
    fig.legend(loc="outside upper center", ncols=4)

    def update(truth: Mixture, n: int, seed: int) -> None:
        x, grid = truth.sample(n, seed), np.linspace(*padded(truth), 1200)
        model = NeuralDensity(support=truth.support, random_state=seed).fit(x)
        density = truth.pdf(grid)
        curves = model.pdf(grid), getdist_density(x, truth.support)(grid), density
        for line, curve in zip((ours, kernel, true), curves):
            line.set_data(grid, curve)
        _shade(band, grid, *model.band(grid))
        errors = [np.trapezoid((curve - density) ** 2, grid) for curve in curves[:2]]
        ax.set(xlim=(grid[0], grid[-1]), ylim=(0, 1.5 * density.max()))
        ax.set_title("ISE: NeuralDensity {:.2g}, GetDist {:.2g}".format(*errors))

    sizes = (20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000)
    return Explorer(
        fig,
        update,
        truth=choice("Density", BENCHMARK_DENSITIES, "claw"),
        n=slider("Sample size", sizes, 1000, main=True),
        seed=slider("Seed", range(seed, seed + 20)),
    )


def conditional_explorer(model: NeuralDensity, patients: pd.DataFrame) -> Explorer:
    """Progression given the body mass index, beside the patients."""
    fig, (data, side) = figure(1, 2, size=(8, 3.6), sharey=True, width_ratios=[3, 2])
    stops, y = list(range(19, 39)), np.linspace(0, 400, 400)
    answers = model.conditional("progression", given={"bmi": stops})
    densities, quantiles = answers.pdf(y[:, None]), answers.ppf([[0.05], [0.5], [0.95]])

    data.plot(patients.bmi, patients.progression, ".", color=MUTED, markersize=4, label="patients")
    (bar,) = data.plot([], [], color=ACCENT, linewidth=3, label="90% interval")
    data.set(xlabel="bmi", ylabel="progression", ylim=(y[0], y[-1]))
    side.plot(model.marginal("progression").pdf(y), y, color=MUTED, label="any patient")
    (curve,) = side.plot([], [], color=ESTIMATE, label="given the bmi")
    (inside,) = side.fill([0], [0], color=ACCENT, alpha=0.3, linewidth=0)
    side.set(xlabel="density", xlim=(0, 1.05 * densities.max()))
    side.locator_params("x", nbins=4)
    fig.legend(loc="outside upper center", ncols=4)

    def update(bmi: int) -> None:
        density = densities[:, stops.index(bmi)]
        low, median, high = quantiles[:, stops.index(bmi)]
        bar.set_data([bmi, bmi], [low, high])
        curve.set_data(density, y)
        between = np.linspace(low, high, 200)
        inside.set_xy(np.c_[np.r_[0, np.interp(between, y, density), 0], np.r_[low, between, high]])
        data.set_title(f"Median {median:.0f}, and 90% between {low:.0f} and {high:.0f}")

    return Explorer(fig, update, play="bmi", bmi=slider("Given bmi", stops, 22))
