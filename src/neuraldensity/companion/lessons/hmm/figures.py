"""Figures for the hybrid hidden Markov model."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from neuraldensity.companion.lessons.hmm.study import Training, true_emissions
from neuraldensity.companion.style import ACCENT, ESTIMATE, PALETTE, TRUTH, figure
from neuraldensity.numerics.arrays import Array

GRID = np.linspace(-3, 4, 400)[:, None]


def sequence_and_sources(states: np.ndarray, sequence: Array) -> Figure:
    fig, (left, right) = figure(1, 2, sharey=True, width_ratios=[3, 1])
    for state, (marker, density) in enumerate(zip("os^", true_emissions(GRID).T, strict=True)):
        times = np.flatnonzero(states == state)
        left.plot(times, sequence[times], marker, markersize=4, label=f"state {state + 1}")
        right.plot(density, GRID)
    left.set(xlabel="time", ylabel="observation", ylim=(-2.3, 3.3))
    left.legend(loc="upper left", ncols=3)
    right.set_xlabel("true density")
    return fig


def training_curves(trainings: Mapping[str, Training], true_level: float) -> Figure:
    fig, (left, right) = figure(1, 2)
    for (name, each), colour in zip(trainings.items(), [ACCENT, ESTIMATE], strict=False):
        left.plot(each.log_likelihoods, color=colour, label=name)
        right.semilogy(each.masses, color=colour)
    left.axhline(true_level, color=TRUTH, linestyle=":", label="true model")
    right.axhline(1, color=TRUTH, linestyle=":")
    left.set(xlabel="training step", ylabel="ln L per observation")
    right.set(xlabel="training step", ylabel="integral of each output")
    left.legend(loc="center right")
    return fig


def emissions(panels: Mapping[str, Array]) -> Figure:
    """Each model's emissions on `GRID`, over the true densities."""
    fig, axes = figure(1, len(panels))
    for ax, (name, heights) in zip(axes, panels.items(), strict=True):
        for state, truth in enumerate(true_emissions(GRID).T):
            colour = PALETTE[state]
            ax.fill_between(GRID[:, 0], truth, color=colour, alpha=0.2, linewidth=0)
            ax.plot(GRID, heights[:, state], color=colour, label=f"state {state + 1}")
        ax.set(title=name, xlabel="observation")
    axes[0].set_ylabel("emission (shaded: the truth)")
    axes[-1].legend(loc="upper right")
    return fig
