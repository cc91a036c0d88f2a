"""Figures for the hybrid hidden Markov model."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuraldensity.companion.drawing import TRUTH_LINE, network_diagram
from neuraldensity.companion.lessons.hmm.study import STATES, Training, true_emissions
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, TRUTH, figure
from neuraldensity.numerics.arrays import Array

GRID = np.linspace(-3, 3, 400)[:, None]
LINES = ("-", "--", ":")  # one for each state, so that curves that coincide can be told apart


def sequence_and_sources(states: np.ndarray, sequence: Array) -> Figure:
    fig, (left, right) = figure(1, 2, sharey=True, width_ratios=[3, 1])
    for state, (marker, density) in enumerate(zip("os^", true_emissions(GRID).T, strict=True)):
        times = np.flatnonzero(states == state)
        left.plot(times, sequence[times], marker, markersize=4, label=f"state {state + 1}")
        right.plot(density, GRID)
    left.set(xlabel="step t", ylabel="observation x", ylim=(-2.3, max(3, sequence.max() + 0.2)))
    fig.legend(loc="outside upper left", ncols=STATES)
    right.set_xlabel("true density")
    return fig


def trellis() -> Figure:
    """Five steps of every path, with those through the middle state at the middle step marked."""
    fig, ax = figure(size=(6.5, 2.9))
    steps, chosen = range(-2, 3), (0, 1)
    for t, before, after in product(steps[:-1], range(STATES), range(STATES)):
        ends = [(t, before), (t + 1, after)]
        passes = all(end == chosen or end[0] != chosen[0] for end in ends)
        colour = ESTIMATE if t < chosen[0] else ACCENT
        look = {"color": colour, "linewidth": 1.4} if passes else {"color": MUTED, "linewidth": 0.4}
        ax.plot(*zip(*ends), **look)
    ax.plot(*zip(*product(steps, range(STATES))), "o", color=MUTED, mfc="white", markersize=12)
    ax.plot(*chosen, "o", color=TRUTH, markersize=12)
    ax.text(-1, 2.35, r"$\alpha_{2,t}$: every way here", color=ESTIMATE, ha="center", size=11)
    ax.text(1, 2.35, r"$\beta_{2,t}$: every way onward", color=ACCENT, ha="center", size=11)
    ax.set_xticks(steps, ["$t - 2$", "$t - 1$", "$t$", "$t + 1$", "$t + 2$"])
    ax.set_yticks(range(STATES), [f"state {state + 1}" for state in range(STATES)])
    ax.set_ylim(-0.3, 2.7)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return fig


def hybrid_network() -> Figure:
    return network_diagram(
        inputs=("$x_t$",),
        outputs=("$f_1$", "$f_2$", "$f_3$"),
        weights=("$u_j$", "$v_{jk}$"),
        formulas=(
            "",
            "$a_j = s(u_j x_t + b_j)$",
            "$z_k = \\sum_j v_{jk} a_j + c_k$\n$f_k = \\lambda \\, s(z_k)$",
        ),
    )


def training_curves(trainings: Mapping[str, Training], true_level: float) -> Figure:
    fig, (left, right) = figure(1, 2)
    for (name, each), colour in zip(trainings.items(), [ACCENT, ESTIMATE], strict=True):
        left.plot(each.log_likelihoods, color=colour, label=name)
        right.semilogy(each.integrals, color=colour)
    left.axhline(true_level, **TRUTH_LINE | {"label": "true model"})
    right.axhline(1, **TRUTH_LINE)
    left.set(xlabel="training step", ylabel="ln L per observation")
    right.set(xlabel="training step", ylabel="integral of each output")
    right.yaxis.set_major_formatter("{x:g}")
    left.legend(loc="center right")
    return fig


def draw_emissions(ax: Any, heights: Array) -> list[Any]:
    """A line for each state's emission on `GRID`, over the true densities."""
    ax.plot(GRID, true_emissions(GRID), **TRUTH_LINE | {"linewidth": 0.7, "label": None})
    ax.lines[-1].set_label(TRUTH_LINE["label"])
    ax.set(xlabel="observation x", xlim=(GRID.min(), GRID.max()))
    return [
        ax.plot(GRID, column, line, color=f"C{state}", lw=2.2, label=f"state {state + 1}")[0]
        for state, (column, line) in enumerate(zip(heights.T, LINES, strict=True))
    ]


def emissions(panels: Mapping[str, Array]) -> Figure:
    fig, axes = figure(1, len(panels))
    for ax, (name, heights) in zip(axes, panels.items(), strict=True):
        draw_emissions(ax, heights)
        ax.set(title=name, ylim=(0, 1.1 * max(1, heights.max())))
    axes[0].set_ylabel("emission")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=STATES + 1)
    return fig
