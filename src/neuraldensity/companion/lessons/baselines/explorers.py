"""Sliders for the Parzen window and the kn-NN estimate."""

import numpy as np

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.baselines.figures import NAMES
from neuraldensity.companion.lessons.data.explorers import SIZES
from neuraldensity.companion.lessons.data.figures import draw_truth
from neuraldensity.companion.style import ACCENT, PAPER_BASELINE, figure
from neuraldensity.distributions import fisher_tippett
from neuraldensity.metrics import ise


def baselines_explorer(seed: int = 0) -> Explorer:
    fig, ax = figure()
    truth = fisher_tippett()
    grid = draw_truth(ax, truth)
    (knn_curve,) = ax.plot(grid, 0 * grid, color=ACCENT, linewidth=1, label="kn-NN")
    (parzen_curve,) = ax.plot(grid, 0 * grid, color=PAPER_BASELINE, label="Parzen")
    ax.set_ylim(0, 4.5)
    ax.legend(loc="upper right")
    readout = ax.text(0.02, 0.98, "", transform=ax.transAxes, va="top")

    def update(bandwidth: float, window: str, k: float, n: int) -> None:
        x = truth.sample(n, seed)
        parzen, knn = ParzenWindow(bandwidth, window).fit(x), KNNDensity(k).fit(x)
        parzen_curve.set_ydata(parzen.pdf(grid))
        knn_curve.set_ydata(knn.pdf(grid))
        errors = [ise(model.pdf, truth, over=truth.extent) for model in (parzen, knn)]
        readout.set_text("Parzen ISE {:.3f}\nkn-NN ISE {:.3f}".format(*errors))

    return Explorer(
        fig,
        update,
        bandwidth=slider("Bandwidth", np.geomspace(0.005, 0.5, 41), 0.071),
        window=choice("Window", {label: name for name, label in NAMES.items()}),
        k=slider("Neighbour factor k", np.arange(3, 25) / 4, 2),
        n=slider("Sample size", SIZES, 200),
    )
