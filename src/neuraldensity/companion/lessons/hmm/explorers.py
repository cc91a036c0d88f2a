"""Sliders for the hybrid's training, with and without the penalty on its integrals."""

from functools import cache

import numpy as np
from matplotlib.colors import ListedColormap

from neuraldensity import mlp
from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.lessons.hmm import study
from neuraldensity.companion.lessons.hmm.figures import GRID, draw_emissions
from neuraldensity.companion.lessons.hmm.model import viterbi
from neuraldensity.companion.style import PALETTE, figure
from neuraldensity.numerics.arrays import Array

STEPS = (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500, 1000)
DECODED = 300  # steps of the sequence


def training_explorer(states: np.ndarray, sequence: Array) -> Explorer:
    fig, (top, bottom) = figure(2, 1, size=(8, 4.4), height_ratios=[4, 1])
    start, states = study.first_guess(sequence), states[:DECODED]
    curves = draw_emissions(top, mlp.predict(start, GRID))
    top.set_ylabel("emission")
    top.legend(loc="upper center", ncols=study.STATES + 1)
    colours = ListedColormap(PALETTE[: study.STATES])
    strips = bottom.imshow([states, states], colours, aspect="auto", interpolation="nearest")
    strips.set_clim(0, study.STATES - 1)
    bottom.axhline(0.5, color="white", linewidth=3)
    bottom.set_yticks([0, 1], ["true states", "decoded"])
    bottom.set_xlabel("step t of the sequence")

    @cache
    def training(rho: float) -> study.Training:
        return study.train(start, sequence, rho, STEPS[-1])

    def update(step: int, rho: float) -> None:
        network = training(rho).networks[step]
        heights = mlp.predict(network, GRID)
        for curve, column in zip(curves, heights.T):
            curve.set_ydata(column)
        decoded = viterbi(study.CHAIN, mlp.predict(network, sequence[:DECODED]))
        strips.set_data([states, decoded])
        top.set_ylim(0, 1.25 * np.ceil(heights.max()))  # with room for the legend
        integrals = ", ".join(f"{each:.2f}" for each in training(rho).integrals[step])
        top.set_title(f"Integrals {integrals}; {np.mean(decoded == states):.0%} decoded rightly")

    return Explorer(
        fig,
        update,
        play="step",
        step=slider("Training step", STEPS, 10),
        rho=slider("Penalty ρ", (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)),
    )
