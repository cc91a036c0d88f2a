"""Figures for the soft-constrained MLP."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuraldensity.companion import style
from neuraldensity.companion.drawing import (
    TRUTH_LINE,
    draw_band,
    draw_truth,
    network_diagram,
    plain_ticks,
)
from neuraldensity.companion.lessons.soft_constrained import runs, study
from neuraldensity.companion.lessons.soft_constrained.runs import GRID, TRUTH, VOLUME, Run
from neuraldensity.papers.soft_constrained import CRITERION, INTEGRAL
from neuraldensity.sampling import alpha

REPORTED_INTEGRALS = (0.53, 1.07)  # the paper's first and last
EPOCHS_DRAWN = 1500
LIGHT_BLUE = style.PALETTE[5]
FLAT_ERROR = runs.error(np.ones(len(GRID)))
NEARLY_FLAT = 0.9 * FLAT_ERROR
BASELINE_COLOURS = {
    "kn-NN": style.PAPER_BASELINE,
    "Parzen": style.PAPER_BASELINE,
    "tuned Parzen": style.TUNED_BASELINE,
}


def _legend_below(fig: Figure, *axes: Axes) -> None:
    handles = {
        label: handle for ax in axes for handle, label in zip(*ax.get_legend_handles_labels())
    }
    fig.legend(handles.values(), handles, ncols=len(handles), loc="outside lower center")


def _title(name: str, error: float) -> str:
    return f"{name}: ISE {error:.3f}" if np.isfinite(error) else f"{name}: diverged"


def _draw_targets(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    draw_truth(ax, TRUTH)
    ax.plot(x, y, ".", color=style.PAPER_BASELINE, ms=4, label="targets")


def targets(x: np.ndarray, y: np.ndarray) -> Figure:
    fig, ax = style.figure()
    _draw_targets(ax, x, y)
    ax.legend()
    return fig


def diagram() -> Figure:
    hidden = "$a_j = s((u_j x + b_j) / \\kappa)$"
    output = "$f = \\lambda \\, s(\\sum_j v_j a_j + c)$\n$\\hat p = f / I$,  $I = \\int_S f \\, dx$"
    return network_diagram(formulas=("", hidden, output))


def learning(
    network: Callable[[np.ndarray, np.ndarray], np.ndarray],
    history: Sequence[np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
) -> Figure:
    """`network(points, w)` at a few epochs of a `history` of weights, and its integral."""
    fig, (left, right) = style.figure(1, 2, size=(9.5, 3.7), width_ratios=(3, 2))
    _draw_targets(left, x, y)
    last = len(history) - 1
    for epoch, shade in zip((0, last // 4, last // 2, last), np.linspace(0.35, 0.9, 4)):
        curve = network(GRID, history[epoch])
        left.plot(GRID, curve, color=colormaps["Blues"](shade), label=f"epoch {epoch:,}")
    epochs = np.linspace(0, last, 101).astype(int)
    right.plot(epochs, [runs.area(network(GRID, history[epoch])) for epoch in epochs])
    right.axhline(1, **TRUTH_LINE)
    right.set(xlabel="epoch", ylabel="integral I", ylim=(0, 1.1 * right.get_ylim()[1]))
    _legend_below(fig, left)
    return fig


def schedule(theta: float) -> Figure:
    fig, ax = style.figure(size=(5, 2.8))
    progress = np.linspace(0, 1, 101)
    ax.plot(progress, [alpha(t, 1.0, theta) for t in progress])
    ax.set(xlabel="progress of training, t / T", ylabel=r"share of uniform points $\varepsilon$")
    return fig


def case(run: Run, name: str) -> Figure:
    """A run's last output, beside the course of its criterion and of its integral."""
    fig = Figure(figsize=(10, 4.3), layout="constrained")
    axes = fig.subplot_mosaic("AB\nAC", height_ratios=(1, 2))
    output = run.output()
    draw_truth(axes["A"], TRUTH)
    axes["A"].plot(GRID, output, color=style.ESTIMATE, lw=2.2, label="output f")
    axes["A"].plot(GRID, runs.rescaled(output), ":", color=style.ESTIMATE, label="f / exact I")
    axes["A"].set_title(_title(name, runs.error(output)))

    last = run.settings.epochs
    epochs = np.arange(0, last, max(last // EPOCHS_DRAWN, 1))
    axes["B"].semilogy(epochs, run.history[epochs, CRITERION], color=style.MUTED, lw=0.6)
    axes["B"].set(ylabel="criterion C", yticks=(0.01, 0.1, 1))
    axes["B"].yaxis.set_major_formatter("{x:g}")
    axes["B"].minorticks_off()
    axes["B"].sharex(axes["C"])
    axes["B"].tick_params(labelbottom=False)
    _draw_integrals(axes["C"], run, epochs)
    _legend_below(fig, axes["A"], axes["C"])
    return fig


def _draw_integrals(ax: Axes, run: Run, epochs: np.ndarray) -> None:
    ax.axhspan(1 - study.BAND, 1 + study.BAND, color=style.MUTED, alpha=0.2, lw=0, label="1 ± 0.25")
    seen = run.history[epochs, INTEGRAL]
    ax.plot(epochs, seen, color=LIGHT_BLUE, lw=0.6, label="I as training saw it")
    ax.plot(run.epochs, run.exact_integrals, color=style.ACCENT, label="exact I")
    ends = (0, run.settings.epochs)
    ax.plot(ends, REPORTED_INTEGRALS, "D", color=style.TRUTH, ms=5, label="the paper's 0.53, 1.07")
    ax.set(xlabel="epoch", ylabel="integral", ylim=(0, max(ax.get_ylim()[1], 1.5)))
    ax.xaxis.set_major_formatter("{x:,.0f}")


def integral_bias(run: Run, seed: int, draws: int = 100) -> Figure:
    """Eq. 4 with and without weights on a run's last network, and the predicted bias."""
    network, shares = run.networks[-1], np.linspace(1, 0, 11)
    ratios = np.array(
        [
            [study.integral_estimates(each, network, share, run.settings) for share in shares]
            for each in range(seed, seed + draws)
        ]
    )
    fig, ax = style.figure()
    rules = {"Eq. 4 as printed": style.ACCENT, "with importance weights": style.ESTIMATE}
    for (label, colour), values in zip(rules.items(), ratios.transpose(2, 0, 1)):
        ax.plot(shares, values.mean(axis=0), "o", color=colour, label=label, zorder=4)
        low, high = np.quantile(values, [0.1, 0.9], axis=0)
        draw_band(ax, shares, low, high, colour)
    factor = VOLUME * runs.area(runs.rescaled(runs.output_of(network)) ** 2)
    ax.plot(shares, shares + (1 - shares) * factor, "--", color=style.TRUTH, label="predicted")
    ax.axhline(1, **TRUTH_LINE)
    ax.set(xlabel=r"share of uniform points $\varepsilon$ (training runs to the right)")
    ax.set(xlim=(1.02, -0.02), ylabel="estimated over exact integral")
    ax.legend(loc="upper left")
    return fig


def estimates(curves: Mapping[str, np.ndarray]) -> Figure:
    """A panel for each curve, rescaled to an area of one, in rows of up to three."""
    columns = min(len(curves), 3)
    fig, axes = style.figure(len(curves) // columns, columns, sharex=True, sharey=True)
    for ax, (name, curve) in zip(axes.flat, curves.items()):
        draw_truth(ax, TRUTH)
        ax.plot(GRID, runs.rescaled(curve), color=BASELINE_COLOURS.get(name, style.ESTIMATE), lw=2)
        ax.set_title(_title(name, runs.error(curve)))
        ax.label_outer()
    return fig


def ladder(results: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    """A row for each method of `labels`, with a mark for each seed at its own height."""
    fig, (left, right) = style.figure(1, 2, size=(10, 4.4), sharey=True)
    names = []
    for row, (method, label) in enumerate(labels.items()):
        seeds = results.loc[method]
        heights = row + np.linspace(-0.25, 0.25, len(seeds))
        flat = seeds["ISE"] > NEARLY_FLAT
        for ax, column in (left, "ISE"), (right, "integral"):
            values = seeds[column]
            ax.plot(values[~flat], heights[~flat], "o", color=style.ESTIMATE, ms=4)
            ax.plot(values[flat], heights[flat], "x", color=style.ACCENT, label="a flat output")
            ax.axhline(row + 0.5, color=style.MUTED, lw=0.4)
        diverged = np.isinf(seeds["ISE"]).sum()
        names.append(f"{label}\n({diverged} diverged)" if diverged else label)
    for rival in ("tuned Parzen", "kn-NN"):
        level = results.loc[rival, "ISE"].median()
        left.axvline(level, color=BASELINE_COLOURS[rival], ls="--", label=f"{rival}, median")
    left.set(xscale="log", xlabel="ISE", ylim=(len(labels) - 0.5, -0.5))
    plain_ticks(left)
    left.set_yticks(range(len(labels)), names)
    right.axvline(1, **TRUTH_LINE)
    right.set(xlabel="exact integral")
    _legend_below(fig, left)
    return fig


def cdf_and_slope(cdf: np.ndarray) -> Figure:
    fig, (left, right) = style.figure(1, 2)
    left.plot(GRID, TRUTH.cdf(GRID), **TRUTH_LINE)
    left.plot(GRID, cdf, color=style.ESTIMATE, lw=2.2, label="network")
    left.set(xlabel="x", ylabel="cumulative probability F", xlim=runs.S)
    left.legend()
    slope = np.gradient(cdf, GRID)
    draw_truth(right, TRUTH)
    right.plot(GRID, slope, color=style.ESTIMATE, lw=2.2)
    right.axhline(0, color=style.MUTED, lw=0.8)
    right.set(ylabel="slope of F", title=f"lowest slope {slope.min():.2f}")
    return fig


def plane(found: Mapping[str, np.ndarray]) -> Figure:
    """The truth and five estimates."""
    fig, axes = style.figure(2, 3, size=(10, 5.8), sharex=True, sharey=True)
    panels = {"truth": study.PLANE_TRUTH}
    panels |= {_title(name, study.plane_error(p)): p for name, p in found.items()}
    levels = np.arange(np.ceil(study.PLANE_TRUTH.max()) + 1)
    for ax, (title, density) in zip(axes.flat, panels.items(), strict=True):
        heights = np.nan_to_num(density).reshape(len(study.SIDE), -1)
        filled = ax.contourf(study.SIDE, study.SIDE, heights, levels, extend="max")
        ticks = (-0.3, 0, 0.3, 0.6)
        ax.set(title=title, xlabel="first variable", ylabel="second variable")
        ax.set(xticks=ticks, yticks=ticks)
        ax.label_outer()
    fig.colorbar(filled, ax=axes, label="density", shrink=0.8)
    return fig
