"""Sliders for the soft-constrained MLP."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from neuraldensity import mlp
from neuraldensity.companion import style
from neuraldensity.companion.drawing import draw_truth
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.soft_constrained import runs
from neuraldensity.companion.lessons.soft_constrained.runs import BOX, GRID, TRUTH, Run
from neuraldensity.papers.soft_constrained import INTEGRAL, Settings
from neuraldensity.sampling import alpha, metropolis_hastings, mixture_points

PRINTED = Settings()
USUAL_TOP = 3.0  # the axis rises above this only to keep the curve in view
TICK_HEIGHT = -0.12
QUICK_RUN: dict[str, Any] = {
    "integration": "quadrature",
    "n_points": 64,
    "epochs": 3000,
    "learning_rate": 2e-3,
}


def _keep_in_view(ax: Axes, curve: np.ndarray) -> None:
    ax.set_ylim(2 * TICK_HEIGHT, max(USUAL_TOP, np.ceil(np.nan_to_num(curve).max())))


def chain_explorer(network: mlp.Network, seed: int) -> Explorer:
    """The states of one chain, under the output that they should follow."""
    fig, (top, bottom) = style.figure(2, 1, size=(6.5, 4.4), sharex=True, height_ratios=(1, 2))
    top.plot(GRID, runs.output_of(network), color=style.ESTIMATE)
    top.set(ylabel="output f", ylim=(0, None))
    (path,) = bottom.plot([], [], ".-", color=style.ACCENT, lw=0.4, ms=3)
    m = PRINTED.n_points
    bottom.set(xlim=runs.S, ylim=(-5, m + 5), xlabel="x", ylabel="step of the chain")

    def update(sigma: float) -> None:
        rng = np.random.default_rng(seed)
        states, accepted = metropolis_hastings(network, BOX, m, sigma, PRINTED.burn_in, rng)
        path.set_data(states[:, 0], np.arange(m))
        distinct = len(np.unique(states))
        top.set_title(f"{accepted:.0%} of jumps accepted; {distinct} distinct points among {m}")

    scales = (0.003, 0.01, 0.03, 0.1, 0.2, 0.5, 1.0, 3.0, 9.0)
    return Explorer(fig, update, sigma=slider("Scale of the jumps", scales, PRINTED.sigma))


def epoch_explorer(named_runs: Mapping[str, Run]) -> Explorer:
    """Replay runs of equal length. An epoch's integration points are drawn afresh by its rule."""
    fig, ax = style.figure()
    draw_truth(ax, TRUTH)
    (curve,) = ax.plot([], [], color=style.ESTIMATE, lw=2.2, label="output f")
    (ticks,) = ax.plot([], [], "|", color=style.ACCENT, alpha=0.4, label="integration points")
    ax.legend(loc="upper center", ncols=3)

    def update(epoch: int, run: Run) -> None:
        index = min(int(np.searchsorted(run.epochs, epoch)), len(run.epochs) - 1)
        network, settings = run.networks[index], run.settings
        share, rng = alpha(epoch, settings.epochs, settings.theta), np.random.default_rng(epoch)
        m, sigma, burn_in = settings.n_points, settings.sigma, settings.burn_in
        points = mixture_points(network, BOX, m, share, sigma, burn_in, rng)
        output = runs.output_of(network)
        curve.set_data(GRID, output)
        ticks.set_data(points[:, 0], np.full(m, TICK_HEIGHT))
        _keep_in_view(ax, output)
        seen = run.history[max(epoch - 1, 0), INTEGRAL]
        report = f"integral {runs.area(output):.2f}; training takes it for {seen:.2f}"
        ax.set_title(report if epoch <= run.epochs[-1] else "Training has diverged")

    epochs = max((run.epochs for run in named_runs.values()), key=len)[::2]
    controls = {"epoch": slider("Epoch", epochs, epochs[-1]), "run": choice("Run", named_runs)}
    return Explorer(fig, update, play="epoch", **controls)


def refit_explorer(x: np.ndarray, seed: int) -> Explorer:
    """A short run with quadrature, and a larger step to make up for its length."""
    fig, ax = style.figure()
    draw_truth(ax, TRUTH)
    (raw,) = ax.plot([], [], color=style.ESTIMATE, lw=2.2, label="output f")
    (estimate,) = ax.plot([], [], ":", color=style.ESTIMATE, label="f / exact I")
    ax.legend(loc="upper center", ncols=3)

    def update(**changes: Any) -> None:
        run = runs.paper_run(x, seed, **QUICK_RUN | changes)
        output = run.output()
        raw.set_data(GRID, output)
        estimate.set_data(GRID, runs.rescaled(output))
        _keep_in_view(ax, np.maximum(output, runs.rescaled(output)))
        report = f"integral {runs.area(output):.2f}; ISE after rescaling {runs.error(output):.3f}"
        ax.set_title("Training diverged" if run.diverged else report)

    return Explorer(
        fig,
        update,
        rho=slider("Penalty rho", (0.0, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2), 0.1),
        amplitude=slider("First amplitude", (0.5, 1.0, 2.0, 4.0, 8.0), 1.0),
        k=slider("Neighbour factor k1", (0.5, 1.0, 2.0, 3.0, 5.0), 2.0),
        hidden=slider("Hidden units", (2, 4, 8, 12, 16, 24), 12),
    )
