"""Figures of the cysteine data and of the classifiers' accuracy."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from neuraldensity.companion.lessons.cysteines.dataset import AMINO_ACIDS, WINDOW, Cysteines
from neuraldensity.companion.style import ESTIMATE, PAPER_BASELINE, figure


def class_difference(data: Cysteines) -> Figure:
    fig, ax = figure(size=(7, 4.2))
    gap = data.patterns[data.bonded].mean(axis=0) - data.patterns[~data.bonded].mean(axis=0)
    image = ax.imshow(gap.reshape(WINDOW, -1).T, cmap="PuOr", vmin=-0.08, vmax=0.08, aspect="auto")
    ax.set_xticks(range(WINDOW), np.arange(WINDOW) - WINDOW // 2)
    ax.set_yticks(range(len(AMINO_ACIDS)), list(AMINO_ACIDS))
    ax.set(xlabel="position, counted from the cysteine", ylabel="amino acid")
    fig.colorbar(image, label="mean frequency, bonded minus free", extend="both")
    return fig


def accuracy_chart(scores: pd.DataFrame, slides: Mapping[str, float]) -> Figure:
    fig, ax = figure(size=(8, 1.3 + 0.33 * len(scores)))
    accuracy, error = scores.to_numpy().T
    label = "measured, with two standard errors"
    ax.errorbar(accuracy, scores.index, xerr=2 * error, fmt="o", color=ESTIMATE, label=label)
    ax.plot(list(slides.values()), list(slides), "D", color=PAPER_BASELINE, label="slide 18")
    ax.set(xlabel="accuracy, %", ylabel="method", ylim=(len(scores) - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.3)
    fig.legend(loc="outside upper right", ncols=2)
    return fig
