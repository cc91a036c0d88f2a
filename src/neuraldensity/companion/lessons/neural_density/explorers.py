"""Sliders for NeuralDensity beside a kernel estimate."""

import numpy as np

from neuraldensity import NeuralDensity, ParzenWindow
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.neural_density.study import padded
from neuraldensity.companion.style import ESTIMATE, TRUTH, TUNED_BASELINE, figure
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture


def density_explorer(seed: int = 0) -> Explorer:
    fig, ax = figure(size=(7, 3.6))
    (band,) = ax.fill([0], [0], color=ESTIMATE, alpha=0.25, lw=0, label="90% band")
    (ours,) = ax.plot([], [], color=ESTIMATE, label="NeuralDensity")
    (kernel,) = ax.plot([], [], "--", color=TUNED_BASELINE, label="tuned Parzen")
    (true,) = ax.plot([], [], color=TRUTH, lw=1.2, label="true density")
    ax.set(xlabel="x", ylabel="density")
    ax.yaxis.set_major_formatter("{x:.2f}")  # one width of label, whatever the density
    fig.legend(loc="outside upper center", ncols=4)

    def update(truth: Mixture, n: int, seed: int) -> None:
        x, grid = truth.sample(n, seed), np.linspace(*padded(truth), 1200)
        model, density = NeuralDensity(random_state=seed).fit(x), truth.pdf(grid)
        curves = model.pdf(grid), ParzenWindow().fit(x).pdf(grid), density
        for line, curve in zip((ours, kernel, true), curves):
            line.set_data(grid, curve)
        lower, upper = model.band(grid)
        band.set_xy(np.c_[np.r_[grid, grid[::-1]], np.r_[lower, upper[::-1]]])
        errors = [np.trapezoid((curve - density) ** 2, grid) for curve in curves[:2]]
        ax.set(xlim=(grid[0], grid[-1]), ylim=(0, 1.5 * density.max()))
        ax.set_title("ISE: NeuralDensity {:.2g}, tuned Parzen {:.2g}".format(*errors))

    return Explorer(
        fig,
        update,
        truth=choice("Density", BENCHMARK_DENSITIES, "claw"),
        n=slider("Sample size", (20, 50, 100, 200, 500, 1000, 2000, 5000, 20_000), 1000),
        seed=slider("Seed", range(seed, seed + 20)),
    )
