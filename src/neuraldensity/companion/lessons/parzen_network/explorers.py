"""Sliders for the Parzen neural network."""

import numpy as np

from neuraldensity.companion import style
from neuraldensity.companion.drawing import draw_truth
from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.lessons.parzen_network.study import GRID, TRUTH, error, fit_pair

USUAL_TOP = 2.0  # the axis rises above this only to keep a target or the curve in view


def network_explorer(seed: int, updates: int) -> Explorer:
    """The network retrains beside its Parzen targets."""
    fig, ax = style.figure()
    draw_truth(ax, TRUTH)
    (dots,) = ax.plot([], [], ".", color=style.PAPER_BASELINE, ms=4, label="targets")
    (curve,) = ax.plot([], [], color=style.ESTIMATE, lw=2.2, label="PNN")
    ax.legend(loc="upper right")

    def update(h1: float, n: int, hidden: int) -> None:
        x = TRUTH.sample(n, seed)
        parzen, network = fit_pair(x, h1, seed, updates, hidden=hidden)
        targets, output = np.exp(parzen.leave_one_out()), network.raw_output(GRID)
        dots.set_data(x, targets)
        curve.set_data(GRID, output)
        top = max(USUAL_TOP, np.ceil(targets.max()), np.ceil(output.max()))
        ax.set_ylim(-0.03 * top, 1.03 * top)
        ax.set_title(f"ISE: Parzen {error(parzen.pdf):.3f}, PNN {error(network.raw_output):.3f}")

    return Explorer(
        fig,
        update,
        h1=slider("Window width h1", (0.05, 0.1, 0.2, 0.3, 0.4, 0.8, 1.6, 3.2, 6.4), 0.2),
        n=slider("Sample size", (10, 20, 50, 100, 200, 500, 1000), 100),
        hidden=slider("Hidden units", (1, 2, 4, 6, 12, 24), 6),
    )
