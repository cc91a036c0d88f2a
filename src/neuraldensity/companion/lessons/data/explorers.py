"""Sliders for the Fisher-Tippett mixture and a sample from it."""

import numpy as np

from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.style import ESTIMATE, TRUTH, figure
from neuraldensity.distributions import fisher_tippett

SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)


def mixture_explorer() -> Explorer:
    fig, ax = figure()
    grid, edges = np.linspace(-0.6, 1, 400), np.linspace(-0.6, 1, 41)
    bars = ax.stairs(np.zeros(40), edges, fill=True, color=ESTIMATE, alpha=0.4, label="histogram")
    (curve,) = ax.plot(grid, 0 * grid, color=TRUTH, label="true density")
    ax.set(xlim=(-0.6, 1), ylim=(0, 5), xlabel="x", ylabel="density")
    ax.legend(loc="upper right")
    kinds = {
        "Weight": (np.arange(1, 21) / 20, (0.3, 0.45, 0.25)),
        "Location": (np.arange(-8, 13) / 20, (-0.3, 0.0, 0.35)),
        "Scale": (np.arange(3, 21) / 100, (0.06, 0.07, 0.05)),
    }

    def update(n: int, seed: int, **shape: float) -> None:
        truth = fisher_tippett(*([shape[f"{kind}{i}"] for i in (1, 2, 3)] for kind in kinds))
        curve.set_ydata(truth.pdf(grid))
        bars.set_data(np.histogram(truth.sample(n, seed), edges)[0] / (n * np.diff(edges)))

    controls = {"n": slider("Sample size", SIZES, 200), "seed": slider("Seed", range(20))}
    for kind, (values, starts) in kinds.items():
        for i, start in enumerate(starts, 1):
            controls[f"{kind}{i}"] = slider(f"{kind} {i}", values, start)
    return Explorer(fig, update, **controls)
