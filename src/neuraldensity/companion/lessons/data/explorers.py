"""Sliders for the Fisher-Tippett mixture and a sample from it."""

import numpy as np

from neuraldensity.companion.drawing import TRUTH_LINE
from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.style import ESTIMATE, figure
from neuraldensity.distributions import fisher_tippett

SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
EDGES = np.linspace(-0.7, 1.1, 46)
BUMPS = ("First bump", "Second bump", "Third bump")
SHAPES = {  # the stops of each slider, and the paper's value for each bump
    "Share": (np.arange(1, 21) / 20, (0.3, 0.45, 0.25)),
    "Location": (np.arange(-8, 11) / 20, (-0.3, 0.0, 0.35)),
    "Scale": (np.arange(3, 16) / 100, (0.06, 0.07, 0.05)),
}


def mixture_explorer() -> Explorer:
    fig, ax = figure()
    grid = np.linspace(EDGES[0], EDGES[-1], 500)
    bars = ax.stairs(0 * EDGES[1:], EDGES, fill=True, color=ESTIMATE, alpha=0.4, label="histogram")
    (curve,) = ax.plot(grid, 0 * grid, **TRUTH_LINE)
    ax.set(xlim=(grid[0], grid[-1]), xlabel="x", ylabel="density")
    ax.legend(loc="upper right")

    def update(n: int, seed: int, **shape: float) -> None:
        truth = fisher_tippett(*([shape[f"{kind}{k}"] for k in range(3)] for kind in SHAPES))
        density = truth.pdf(grid)
        heights = np.histogram(truth.sample(n, seed), EDGES)[0] / (n * np.diff(EDGES))
        curve.set_ydata(density)
        bars.set_data(heights)
        ax.set_ylim(0, max(4, np.ceil(1.05 * max(density.max(), heights.max()))))

    controls = {
        "n": slider("Size", SIZES, 200, group="Sample"),
        "seed": slider("Seed", range(20), group="Sample"),
    }
    for k, bump in enumerate(BUMPS):
        for kind, (stops, papers) in SHAPES.items():
            controls[f"{kind}{k}"] = slider(kind, stops, papers[k], group=bump)
    return Explorer(fig, update, **controls)
