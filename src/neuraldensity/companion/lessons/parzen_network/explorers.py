"""Sliders for the Parzen neural network."""

import numpy as np

from neuraldensity.companion import style
from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.lessons.parzen_network.figures import LOOKS, exponential_axes
from neuraldensity.companion.lessons.parzen_network.study import GRID, TRUTH, fit_pair


def network_explorer(seed: int, updates: int) -> Explorer:
    """The network retrains beside its Parzen targets."""
    fig, ax = style.figure()
    exponential_axes(ax)
    (dots,) = ax.plot([], [], ".", color=style.PAPER_BASELINE, ms=4, label="Parzen targets")
    (curve,) = ax.plot([], [], label="PNN", **LOOKS["PNN"])
    ax.legend(loc="upper right")

    def update(h1: float, n: int, hidden: int) -> None:
        x = TRUTH.sample(n, seed)
        parzen, network = fit_pair(x, h1, seed, updates, hidden=hidden)
        output = network.raw_output(GRID)
        dots.set_data(x, np.exp(parzen.leave_one_out()))
        curve.set_data(GRID, output)
        error = np.trapezoid((output - TRUTH.pdf(GRID)) ** 2, GRID)
        ax.set_title(f"ISE {error:.3f}, integral {network.integral_:.2f}")

    return Explorer(
        fig,
        update,
        h1=slider("Window width h1", (0.05, 0.1, 0.2, 0.3, 0.4, 0.8, 1.6, 3.2), 0.2),
        n=slider("Sample size", (10, 20, 50, 100, 200, 500, 1000), 100),
        hidden=slider("Hidden units", (1, 2, 4, 6, 12, 24), 6),
    )
