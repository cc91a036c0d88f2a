"""Figures of the cysteine data and of the classifiers' accuracy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from neuraldensity.companion.lessons.cysteines.dataset import AMINO_ACIDS, WINDOW, Cysteines
from neuraldensity.companion.lessons.cysteines.study import GROUPS
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, PAPER_BASELINE, TRUTH, figure
from neuraldensity.numerics.arrays import Array

CLASSES = {"free": ESTIMATE, "bonded": ACCENT}


def class_difference(data: Cysteines) -> Figure:
    fig, ax = figure(size=(7, 4.2))
    gap = data.patterns[data.bonded].mean(axis=0) - data.patterns[~data.bonded].mean(axis=0)
    image = ax.imshow(
        gap.reshape(WINDOW, -1).T, cmap="RdBu_r", vmin=-0.08, vmax=0.08, aspect="auto"
    )
    ax.set_xticks(range(WINDOW), np.arange(WINDOW) - WINDOW // 2)
    ax.set_yticks(range(len(AMINO_ACIDS)), list(AMINO_ACIDS))
    ax.set(xlabel="position, counted from the cysteine", ylabel="amino acid")
    fig.colorbar(image, label="mean frequency, bonded minus free", extend="both")
    return fig


def odds_by_class(panels: Mapping[str, Array], bonded: np.ndarray, rows: np.ndarray) -> Figure:
    fig, axes = figure(1, len(panels), size=(10, 3))
    for ax, (title, odds) in zip(axes, panels.items()):
        low, high = np.quantile(odds[rows], [0.005, 0.995])
        edges = np.linspace(low, high, 30)
        for y, (name, colour) in enumerate(CLASSES.items()):
            ax.hist(odds[rows & (bonded == y)], edges, color=colour, alpha=0.6, label=name)
        ax.axvline(0, color=TRUTH, linewidth=1)
        ax.set(title=title, xlabel="log-odds on a bond")
    axes[0].set_ylabel("cysteines")
    axes[-1].legend(loc="upper center")
    return fig


def _scatter(ax: Any, across: Array, up: Array, bonded: np.ndarray, rows: np.ndarray) -> None:
    for y, (name, colour) in enumerate(CLASSES.items()):
        chosen = rows & (bonded == y)
        ax.plot(across[chosen], up[chosen], ".", color=colour, markersize=3, alpha=0.6, label=name)
    ax.locator_params(nbins=5)
    ax.ticklabel_format(useOffset=False)


def _both_classes(ax: Any, logs: Array, bonded: np.ndarray, rows: np.ndarray) -> None:
    _scatter(ax, logs[0], logs[1], bonded, rows)
    centre = logs[:, rows].mean()
    ax.axline((centre, centre), slope=1, color=MUTED, linewidth=1, label="equal densities")
    ax.set(xlabel="log-density if free", ylabel="log-density if bonded")


def two_densities(panels: Mapping[str, Array], bonded: np.ndarray, rows: np.ndarray) -> Figure:
    fig, axes = figure(1, len(panels), size=(10, 3.9), sharex=True, sharey=True)
    for ax, (title, logs) in zip(axes, panels.items()):
        _both_classes(ax, logs, bonded, rows)
        ax.set_title(title)
        ax.label_outer()
    key = axes[0].get_legend_handles_labels()
    fig.legend(*key, loc="outside lower center", ncols=3, markerscale=3)
    return fig


def on_the_sphere(
    linear: Array, parzen: Array, pnn_logs: Array, bonded: np.ndarray, rows: np.ndarray
) -> Figure:
    fig, (left, right) = figure(1, 2, size=(9, 4))
    _scatter(left, linear, parzen, bonded, rows)
    centre = linear[rows].mean(), parzen[rows].mean()
    left.axline(centre, slope=1, color=MUTED, linewidth=1, label="a slope of one")
    left.set(title="Parzen", xlabel=r"$x \cdot \bar x \, / \, h^2$", ylabel="log-density if bonded")
    left.legend(loc="upper left", markerscale=3)
    _both_classes(right, pnn_logs, bonded, rows)
    right.set_title("PNN")
    right.legend(loc="upper right", markerscale=3, frameon=True)
    return fig


def nested_folds(folds_in_group: int = 5) -> Figure:
    """The part that each fold plays in predicting the first."""
    roles = {"unused": "#eeeeee", "fitted": ESTIMATE, "scored": PAPER_BASELINE, "tested": TRUTH}
    unused, fitted, scored, tested = range(len(roles))
    group = np.repeat(np.arange(GROUPS), folds_in_group)
    inner = [
        np.select([group == 0, group == g], [unused, scored], fitted) for g in range(1, GROUPS)
    ]
    outer = np.where(np.arange(len(group)) == 0, tested, fitted)

    fig, ax = figure(size=(8, 2.3))
    colours = ListedColormap(list(roles.values()))
    ax.pcolormesh([*inner, outer], cmap=colours, edgecolors="white", linewidth=2)
    middles = np.arange(GROUPS) + 0.5
    ax.set_xticks(middles * folds_in_group, [f"group {g + 1}" for g in range(GROUPS)])
    ax.set_yticks(middles, ["choosing"] * len(inner) + ["testing"])
    ax.invert_yaxis()
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    patches = [Patch(color=colour, label=role) for role, colour in roles.items()]
    fig.legend(handles=patches, loc="outside upper center", ncols=len(roles))
    return fig


def accuracy_chart(
    scores: pd.DataFrame, slide: Mapping[str, float], state_of_the_art: float
) -> Figure:
    rows = len(slide) + len(scores)
    fig, ax = figure(size=(8, 1.2 + 0.28 * rows))
    names = [f"the slide's {name}" for name in slide]
    ax.plot(list(slide.values()), names, "D", color=PAPER_BASELINE, label="reported")
    accuracy, error = scores.to_numpy().T
    label = "measured, with two standard errors"
    ax.errorbar(accuracy, scores.index, xerr=2 * error, fmt="o", color=ESTIMATE, label=label)
    ax.axvline(state_of_the_art, color=MUTED, linestyle="--", label="Frasconi and others")
    ax.set(xlabel="accuracy, %", ylim=(rows - 0.5, -0.5))
    ax.grid(alpha=0.25)
    fig.legend(loc="outside upper right", ncols=3)
    return fig
