"""Sliders for the soft-constrained MLP."""

import numpy as np

from neuraldensity import SoftConstrainedMLP
from neuraldensity.companion import style
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.soft_constrained import study
from neuraldensity.companion.lessons.soft_constrained.figures import TIME, mixture_axes, schedule
from neuraldensity.companion.lessons.soft_constrained.study import BOX, GRID
from neuraldensity.sampling import alpha, metropolis_hastings, mixture_points


def epoch_explorer(models: dict[str, SoftConstrainedMLP]) -> Explorer:
    """Replay runs of equal length. An epoch's integration points are drawn afresh by its rule."""
    fig, ax = style.figure()
    mixture_axes(ax)
    (curve,) = ax.plot([], [], color=style.ESTIMATE, lw=2.2, label="raw output")
    (ticks,) = ax.plot([], [], "|", color=style.ACCENT, alpha=0.4, label="integration points")
    ax.legend(loc="upper right")
    epochs = list(next(iter(models.values())).snapshot_epochs_)

    def update(epoch: int, model: SoftConstrainedMLP) -> None:
        index = epochs.index(epoch)
        network = model.network_._replace(weights=model.snapshots_[index])
        share, rng = alpha(epoch, model.epochs, model.theta), np.random.default_rng(epoch)
        points = mixture_points(
            network, BOX, model.n_points, share, model.sigma, model.burn_in, rng
        )
        output = study.output_at(model, index, GRID[:, None])
        curve.set_data(GRID, output)
        ticks.set_data(points[:, 0], np.full(len(points), 0.1))
        seen = model.integral_curve_[min(epoch, model.epochs - 1)]
        ax.set_title(f"integral {np.trapezoid(output, GRID):.2f}; training takes it for {seen:.2f}")

    stop = slider("Epoch", epochs, epochs[len(epochs) // 2])
    return Explorer(fig, update, play="epoch", epoch=stop, model=choice("Run", models))


def refit_explorer(seed: int, n: int, epochs: int) -> Explorer:
    """A short run of the repaired algorithm, with a larger step to make up for it."""
    fig, ax = style.figure()
    mixture_axes(ax)
    (curve,) = ax.plot([], [], color=style.ESTIMATE, lw=2.2, label="raw output")
    ax.legend(loc="upper right")

    def update(rho: float, k: float, hidden: int) -> None:
        changes = study.REPAIRS | {"rho": rho, "k": k, "hidden": hidden, "n_points": 64}
        changes |= {"epochs": epochs, "learning_rate": 2e-3}
        model = study.paper_run(seed, n, **changes)
        if model is None:
            curve.set_data([], [])
            ax.set_title("Training diverged")
            return
        curve.set_data(GRID, model.raw_output(GRID))
        error = np.trapezoid((model.pdf(GRID) - study.TRUTH.pdf(GRID)) ** 2, GRID)
        ax.set_title(f"integral {model.integral_:.2f}; ISE after rescaling {error:.3f}")

    return Explorer(
        fig,
        update,
        rho=slider("Constraint weight rho", (0.0, 0.001, 0.003, 0.01, 0.03, 0.1), 0.03),
        k=slider("Neighbour factor k", (0.5, 1.0, 2.0, 3.0, 5.0), 2.0),
        hidden=slider("Hidden units", (2, 4, 8, 12, 16, 24), 12),
    )


def chain_explorer(model: SoftConstrainedMLP, seed: int) -> Explorer:
    """Eq. 6's schedule, and the 200 states of one chain on a trained network."""
    fig, (left, right) = style.figure(1, 2, size=(8, 3.2), width_ratios=(1, 2))
    share = schedule(left, 0.07)
    mixture_axes(right)
    right.plot(GRID, model.pdf(GRID), color=style.ESTIMATE, label="network")
    (path,) = right.plot([], [], ".-", color=style.ACCENT, lw=0.4, ms=3, label="chain, rising")
    right.set(ylim=(0, 4.2))
    right.legend(loc="upper center", ncols=3)

    def update(theta: float, sigma: float) -> None:
        rng = np.random.default_rng(seed)
        states, accepted = metropolis_hastings(model.network_, BOX, 200, sigma, 500, rng)
        share.set_ydata([alpha(t, 1.0, theta) for t in TIME])
        path.set_data(states[:, 0], np.linspace(0.05, 3.5, len(states)))
        right.set_title(f"{accepted:.0%} accepted; {len(np.unique(states))} distinct points of 200")

    return Explorer(
        fig,
        update,
        theta=slider("Schedule width theta", (0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.5), 0.07),
        sigma=slider("Proposal scale sigma", (0.003, 0.01, 0.05, 0.15, 0.5, 2.0, 9.0, 30.0), 9.0),
    )
