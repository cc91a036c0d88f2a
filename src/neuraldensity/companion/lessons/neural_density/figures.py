"""Figures of notebook 09."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import norm

from neuraldensity import NeuralDensity
from neuraldensity.companion.drawing import (
    GAP,
    TRUTH_LINE,
    draw_band,
    draw_truth,
    network_diagram,
    plain_ticks,
)
from neuraldensity.companion.lessons.neural_density import study
from neuraldensity.companion.lessons.neural_density.rivals import (
    Density,
    gaussian_mixture,
    getdist_density,
)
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
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.metrics import ise
from neuraldensity.numerics.arrays import Array

METHODS: dict[str, dict[str, Any]] = {
    "NeuralDensity": {"color": ESTIMATE, "zorder": 4},
    "GetDist": {"color": PAPER_BASELINE, "linestyle": "--", "linewidth": 1.3},
    "Gaussian mixture": {"color": TUNED_BASELINE, "linestyle": ":", "linewidth": 1.5},
}
MEMBERS_SHOWN = 15
HISTOGRAM_BINS = 24


def bell_network() -> Figure:
    bell = r"$a_j = \frac{1}{h_j}\,\varphi\left(\frac{x - \mu_j}{h_j}\right)$"
    return network_diagram(
        hidden=("$a_1$", "$a_2$", GAP, "$a_M$"),
        weights=(r"$\mu_j, h_j$", "$v_j$"),
        formulas=("", bell, r"$f = \sum_j v_j a_j$"),
    )


def single_networks(truth: Mixture, x: Array, grid: Array, curves: Mapping[int, Array]) -> Figure:
    fig, axes = figure(1, len(curves), sharey=True)
    for ax, (size, curve) in zip(axes, curves.items()):
        draw_truth(ax, truth, x)
        ax.plot(grid, curve, color=ESTIMATE, label="network")
        ax.set_title(f"{size} units")
        ax.label_outer()
    axes[0].legend(loc="upper right")
    return fig


def averaging(
    truth: Mixture, x: Array, grid: Array, sizes: Sequence[int], members: Array
) -> Figure:
    fig, (trace, some, mean) = figure(1, 3)
    trace.plot(sizes, color=ESTIMATE, linewidth=0.6)
    trace.axvspan(0, len(sizes) / 4, color=MUTED, alpha=0.2, linewidth=0)
    trace.text(len(sizes) / 8, 0.2, "dropped", ha="center", size=9)
    trace.set(title="The size of the network", xlabel="step", ylabel="units", ylim=(0, None))
    trace.yaxis.get_major_locator().set_params(integer=True)
    trace.locator_params("x", nbins=4)

    mean.sharey(some)
    for ax in (some, mean):
        draw_truth(ax, truth, x)
    shown = members[:: len(members) // MEMBERS_SHOWN][:MEMBERS_SHOWN]
    some.plot(grid, shown.T, color=ESTIMATE, alpha=0.4, linewidth=0.8)
    some.set_title(f"{len(shown)} of the networks")
    lower, upper = np.quantile(members, [0.05, 0.95], axis=0)
    draw_band(mean, grid, lower, upper, label="90% of them")
    mean.plot(grid, members.mean(axis=0), color=ESTIMATE, label="mean")
    mean.set(title=f"All {len(members)}", ylim=(None, 1.25 * shown.max()))
    mean.legend(loc="upper right")
    return fig


def two_kinds() -> Figure:
    fig, (mixture, logs, spline) = figure(1, 3, sharex=True)
    x = np.linspace(-3, 3, 600)
    bells = norm.pdf(x[:, None], [-1.4, 0.2, 1.2], [0.35, 0.7, 0.3]) * [0.3, 0.45, 0.25]
    mixture.plot(x, bells, color=ACCENT, linewidth=1)
    mixture.plot(x, bells.sum(axis=1), color=ESTIMATE)
    mixture.set(title="Three bells, and their sum $f$", xlabel="x", ylabel="f")

    z = np.column_stack([-(x + 1.5) / 0.06, (x - 0.8) / 0.7])
    ramps = np.where(z > 1, z, np.maximum(z + 1, 0) ** 2 / 4) * [-1.0, -1.3]
    log_output = -0.3 * x + ramps.sum(axis=1) - 1.2
    logs.plot(x, ramps, color=ACCENT, linewidth=1)
    logs.plot(x, log_output, color=ESTIMATE)
    logs.set(title=r"Two ramps and a slope give $\ln f$", xlabel="x", ylabel="ln f", ylim=(-6, 1))
    spline.plot(x, np.exp(log_output), color=ESTIMATE)
    spline.set(title="The same logspline as $f$", xlabel="x", ylabel="f")
    return fig


def gallery(names: Sequence[str], columns: Mapping[str, pd.Series], n: int, seed: int) -> Figure:
    fig, (upper, lower) = figure(2, len(names), size=(10, 5.6))
    for ax, name in zip(upper, names):
        truth = BENCHMARK_DENSITIES[name]
        grid = np.linspace(*study.padded(truth), 1000)
        ax.plot(grid, truth.pdf(grid), **TRUTH_LINE)
        fits = _draw_methods(ax, truth.sample(n, seed), truth.support, grid, seed)
        ax.set(title=name[0].upper() + name[1:], xlabel="x", ylim=(0, 1.3 * ax.get_ylim()[1]))
        for line, (method, pdf) in enumerate(fits.items()):
            text = f"{method}: {1000 * ise(pdf, truth):.2g}"
            place = {"transform": ax.transAxes, "ha": "right", "va": "top", "size": 8.5}
            ax.text(1, 0.93 - 0.07 * line, text, color=METHODS[method]["color"], **place)
        ax.text(1, 1, "ISE × 1,000", **place)
    for ax, (title, column) in zip(lower, columns.items()):
        x = column.to_numpy()
        ax.hist(x, HISTOGRAM_BINS, density=True, color=MUTED, alpha=0.35, label="real data")
        margin = np.ptp(x) / 10
        grid = np.linspace(max(x.min() - margin, 0), x.max() + margin, 1000)
        _draw_methods(ax, x, (0, np.inf), grid, seed)
        ax.set(title=f"{title}, n = {len(x)}", xlabel=column.name)
    for ax in (upper[0], lower[0]):
        ax.set_ylabel("density")
    keys: dict[str, Any] = {}
    for ax in (upper[0], lower[0]):
        keys |= {label: handle for handle, label in zip(*ax.get_legend_handles_labels())}
    fig.legend(list(keys.values()), list(keys), loc="outside upper center", ncols=len(keys))
    return fig


def _draw_methods(
    ax: Any, x: Array, support: tuple[float, float], grid: Array, seed: int
) -> dict[str, Density]:
    ours = NeuralDensity(support=support, random_state=seed).fit(x)
    fits = dict(zip(METHODS, [ours.pdf, getdist_density(x, support), gaussian_mixture(x, seed)]))
    for method, pdf in fits.items():
        ax.plot(grid, pdf(grid), label=method, **METHODS[method])
        if method == "NeuralDensity":
            draw_band(ax, grid, *ours.band(grid), label="its 90% band")
    ax.set_xlim(grid[0], grid[-1])
    return fits


def regions(model: NeuralDensity, interval: Sequence[float], region: Array) -> Figure:
    fig, axes = figure(1, 2, sharey=True)
    shown = {"interval(0.9)": np.array([interval]), "hdi(0.9)": region}
    for ax, (title, rows) in zip(axes, shown.items()):
        model.plot(ax, band=None)
        for low, high in rows:
            x = np.linspace(low, high, 300)
            ax.fill_between(x, model.pdf(x), color=ACCENT, alpha=0.3, linewidth=0)
            ax.plot([low, high], [0, 0], color=ACCENT, linewidth=5, solid_capstyle="butt")
        ax.set_title(f"{title}: {np.diff(rows).sum():.1f} cm in all")
        ax.label_outer()
    return fig


def ratios(frame: pd.DataFrame) -> Figure:
    """A row for each density, and a mark for each rival's error as a multiple of ours."""
    fig, ax = figure(size=(8.5, 1.6 + 0.23 * len(frame)))
    for (method, values), colour, marker in zip(frame.items(), PALETTE, "osD^v"):
        ax.plot(values, frame.index, marker, color=colour, ms=5, alpha=0.85, label=method)
    ax.set(xscale="log", xlabel="the rival's ISE divided by NeuralDensity's")
    left = min(ax.get_xlim()[0], 0.4)
    ax.axvspan(left, 1, color=MUTED, alpha=0.2, linewidth=0)
    ax.axvline(1, color=TRUTH, linewidth=1)
    ax.set_xlim(left, None)
    for text, side in [("the rival wins  ", "right"), ("  NeuralDensity wins", "left")]:
        ax.text(1, 1.01, text, transform=ax.get_xaxis_transform(), ha=side)
    plain_ticks(ax)
    ax.grid(axis="y", alpha=0.3)
    ax.invert_yaxis()
    fig.legend(loc="outside upper center", ncols=3)
    return fig
