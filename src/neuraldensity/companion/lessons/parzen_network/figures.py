"""Figures for the Parzen neural network."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuraldensity import ParzenNeuralNetwork
from neuraldensity.companion import style
from neuraldensity.companion.drawing import TRUTH_LINE, draw_band, draw_truth, plain_ticks
from neuraldensity.companion.lessons.parzen_network import study
from neuraldensity.companion.lessons.parzen_network.study import GRID, TRUTH
from neuraldensity.companion.lessons.soft_constrained import runs as peaks


def _draw_targets(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    draw_truth(ax, TRUTH)
    ax.plot(x, y, ".", color=style.PAPER_BASELINE, label="targets")


def targets(x: np.ndarray, y: np.ndarray) -> Figure:
    fig, ax = style.figure()
    _draw_targets(ax, x, y)
    ax.legend()
    return fig


def learning(
    network: Callable[[np.ndarray, np.ndarray], np.ndarray],
    history: Sequence[np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
) -> Figure:
    """`network(points, w)` at a few epochs of a `history` of weights, and its criterion in all."""
    fig, (left, right) = style.figure(1, 2, width_ratios=(3, 2))
    _draw_targets(left, x, y)
    last = len(history) - 1
    epochs = [epoch for epoch in (0, 10, 30) if epoch < last] + [last]
    for epoch, shade in zip(epochs, np.linspace(0.35, 0.9, len(epochs))):
        curve = network(GRID, history[epoch])
        left.plot(GRID, curve, color=colormaps["Blues"](shade), label=f"epoch {epoch:,}")
    left.legend()

    criteria = [np.mean((y - network(x, w)) ** 2) / 2 for w in history[1:]]
    right.semilogx(range(1, last + 1), criteria, label="network")
    right.axhline(np.mean((y - TRUTH.pdf(x)) ** 2) / 2, **TRUTH_LINE)
    right.set(xlabel="epoch", ylabel="mean criterion C", ylim=(0, None))
    right.xaxis.set_major_formatter("{x:,.0f}")
    right.legend()
    return fig


def outputs(x: np.ndarray, y: np.ndarray, models: dict[str, ParzenNeuralNetwork]) -> Figure:
    fig, ax = style.figure()
    _draw_targets(ax, x, y)
    for (name, model), colour in zip(models.items(), (style.ESTIMATE, style.ACCENT)):
        label = f"{name} output: integral {model.integral_:.2f}"
        ax.plot(GRID, model.raw_output(GRID), color=colour, label=label)
    ax.legend()
    return fig


def teachers_and_pupils(pairs: dict[str, study.Pair]) -> Figure:
    """A column for each pair, with the Parzen window above the network that it taught."""
    fig, axes = style.figure(2, len(pairs), size=(10, 5), sharex=True, sharey=True)
    for (top, bottom), (title, (parzen, network)) in zip(axes.T, pairs.items()):
        top.plot(GRID, parzen.pdf(GRID), color=style.PAPER_BASELINE, lw=0.9, label="Parzen")
        bottom.plot(GRID, network.raw_output(GRID), color=style.ESTIMATE, lw=2.2, label="PNN")
        top.set_title(title)
        for ax in (top, bottom):
            draw_truth(ax, TRUTH)
            ax.label_outer()
    for ax in axes[:, -1]:
        ax.legend()
    return fig


def widths(errors: np.ndarray) -> Figure:
    """`errors` has one result of `width_errors` for each seed."""
    fig, ax = style.figure()
    colours = {"Parzen": style.PAPER_BASELINE, "PNN": style.ESTIMATE}
    for (name, colour), values in zip(colours.items(), errors.transpose(1, 0, 2)):
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        ax.loglog(study.WIDTHS, median, "o-", color=colour, label=name)
        draw_band(ax, study.WIDTHS, low, high, colour)
    ax.set(xlabel="width $h_1$ (the slides use 0.1 to 0.4)", ylabel="ISE")
    plain_ticks(ax)
    ax.set_xticks(study.WIDTHS)
    ax.legend()
    return fig


def three_peaks(curves: dict[str, np.ndarray]) -> Figure:
    """A panel for each network of `peak_curves`, beside the tuned window."""
    networks = [name for name in curves if "PNN" in name]
    fig, axes = style.figure(1, len(networks), sharey=True)
    for ax, name in zip(axes, networks):
        draw_truth(ax, peaks.TRUTH)
        tuned = curves["tuned Parzen"]
        ax.plot(peaks.GRID, tuned, "--", color=style.TUNED_BASELINE, lw=1.2, label="tuned Parzen")
        ax.plot(peaks.GRID, curves[name], color=style.ESTIMATE, lw=2.2, label="network")
        ax.set_title(f"{name}: ISE {peaks.error(curves[name]):.3f}")
        ax.label_outer()
    fig.legend(*ax.get_legend_handles_labels(), ncols=3, loc="outside lower center")
    return fig
