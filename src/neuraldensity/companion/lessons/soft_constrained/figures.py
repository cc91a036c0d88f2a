"""Figures for the soft-constrained MLP."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuraldensity.companion import style
from neuraldensity.companion.lessons.soft_constrained import study
from neuraldensity.companion.lessons.soft_constrained.study import GRID
from neuraldensity.integration import quadrature
from neuraldensity.sampling import alpha

TIME = np.linspace(0, 1, 101)


def mixture_axes(ax: Axes, title: str = "") -> None:
    ax.plot(GRID, study.TRUTH.pdf(GRID), color=style.TRUTH, lw=1.2, label="truth", zorder=3)
    ax.set(xlim=study.S, ylim=(0, 3.6), xlabel="x", ylabel="density", title=title)


def targets(x: np.ndarray, y: np.ndarray) -> Figure:
    fig, ax = style.figure()
    mixture_axes(ax)
    ax.plot(x, y, ".", color=style.PAPER_BASELINE, label="leave-one-out targets")
    ax.legend()
    return fig


def schedule(ax: Axes, theta: float) -> Any:
    ax.set(xlabel="epoch t / T", ylabel=r"share of uniform points $\alpha$", ylim=(-0.02, 1.02))
    return ax.plot(TIME, [alpha(t, 1.0, theta) for t in TIME])[0]


def estimates(models: dict[str, Any], baselines: dict[str, Any]) -> Figure:
    """A panel for each model, with its raw output as in the paper, and rescaled."""
    fig, axes = style.figure(1, len(models), size=(min(10, 6.5 * len(models)), 3.7), squeeze=False)
    for ax, (name, model) in zip(axes[0], models.items()):
        mixture_axes(ax, f"{name}: integral {model.integral_:.2f}")
        for label, colour in (
            ("Parzen", style.PAPER_BASELINE),
            ("tuned Parzen", style.TUNED_BASELINE),
        ):
            ax.plot(GRID, baselines[label].pdf(GRID), "--", color=colour, lw=1.1, label=label)
        ax.plot(GRID, model.raw_output(GRID), ":", color=style.ESTIMATE, label="MLP, raw")
        ax.plot(GRID, model.pdf(GRID), color=style.ESTIMATE, lw=2.2, label="MLP, rescaled")
    fig.legend(*ax.get_legend_handles_labels(), ncols=5, loc="outside lower center")
    return fig


def learning_curves(models: dict[str, Any]) -> Figure:
    fig, axes = style.figure(2, len(models), sharex=True, sharey="row")
    for (top, bottom), (name, model) in zip(axes.T, models.items()):
        epochs = np.arange(0, model.epochs, max(model.epochs // 1500, 1))
        top.semilogy(epochs, model.learning_curve_[epochs], lw=0.6)
        bottom.axhspan(0.75, 1.25, color=style.MUTED, alpha=0.2, lw=0, label="1 ± 0.25")
        bottom.plot(epochs, model.integral_curve_[epochs], lw=0.6, label="as training saw it")
        nodes, weights = quadrature(study.BOX, 400)
        exact = [weights @ study.output_at(model, i, nodes) for i in range(len(model.snapshots_))]
        bottom.plot(model.snapshot_epochs_, exact, color=style.TRUTH, label="exact")
        top.set(title=name)
        bottom.set(xlabel="epoch", ylim=(0, 2), xticks=np.linspace(0, model.epochs, 4))
    axes[0, 0].set(ylabel="mean criterion")
    axes[1, 0].set(ylabel="integral")
    axes[1, -1].legend(loc="upper right")
    return fig


def integral_bias(shares: np.ndarray, ratios: np.ndarray) -> Figure:
    """`ratios` is indexed by share, seed, and then printed or weighted."""
    fig, ax = style.figure()
    rules = ("Eq. 4 as printed", style.ACCENT), ("weighted by $1 / p_u$", style.ESTIMATE)
    for values, (label, colour) in zip(ratios.transpose(2, 1, 0), rules):
        low, median, high = np.quantile(values, [0.1, 0.5, 0.9], axis=0)
        ax.plot(shares, median, color=colour, label=label)
        ax.fill_between(shares, low, high, color=colour, alpha=0.15, lw=0)
    ax.axhline(1, color=style.TRUTH, lw=1.2, label="truth")
    ax.set(xlim=(1, 0), xlabel=r"share of uniform points $\alpha$ (training runs to the right)")
    ax.set(ylabel="estimated over exact integral")
    ax.legend(loc="upper left")
    return fig


def ablations(runs: dict[str, list[Any]], parzen: float, tuned: float) -> Figure:
    fig, (left, right) = style.figure(1, 2, size=(10, 3.8), sharey=True)
    for row, models in enumerate(runs.values()):
        for ax, values in (left, study.errors(models)), (right, study.integrals(models)):
            ax.plot(values, np.full(len(values), row), "o", color=style.ESTIMATE, alpha=0.6)
    left.axvline(parzen, color=style.PAPER_BASELINE, ls="--", label="Parzen, median")
    left.axvline(tuned, color=style.TUNED_BASELINE, ls="--", label="tuned Parzen, median")
    lost = {name: models.count(None) for name, models in runs.items()}
    labels = [f"{name} ({count} diverged)" if count else name for name, count in lost.items()]
    left.set_yticks(range(len(runs)), labels)
    left.set(xlim=(0, None), xlabel="ISE", ylim=(len(runs) - 0.5, -0.5))
    right.axvline(1, color=style.TRUTH, lw=1.2)
    right.set(xlabel="exact integral")
    fig.legend(ncols=2, loc="outside lower center")
    return fig


def plane(found: dict[str, np.ndarray]) -> Figure:
    panels = {"truth": study.PLANE_TRUTH} | found
    fig, grid = style.figure(2, 3, size=(9, 5.6))
    grid[1, 0].remove()
    axes = [*grid[0], *grid[1, 1:]]
    side = GRID[::4]
    for ax, (name, density) in zip(axes, panels.items()):
        heights = density.reshape(len(side), -1)
        filled = ax.contourf(side, side, heights, np.arange(12), extend="max")
        ax.set(title=name, xlabel="x", ylabel="y")
    fig.colorbar(filled, ax=axes, label="density", shrink=0.8)
    return fig
