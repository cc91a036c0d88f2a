"""Sliders for the Parzen window and the kn-NN estimate."""

import numpy as np

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.companion.drawing import draw_truth
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.baselines.figures import NAMES, NEIGHBOURS
from neuraldensity.companion.lessons.data.explorers import SIZES
from neuraldensity.companion.style import PAPER_BASELINE, figure
from neuraldensity.distributions import fisher_tippett
from neuraldensity.metrics import ise

PAPERS_H = 200**-0.5
WIDTHS = PAPERS_H * 2 ** (np.arange(-15, 12) / 4)


def baselines_explorer(seed: int = 0) -> Explorer:
    fig, ax = figure()
    truth = fisher_tippett()
    grid = draw_truth(ax, truth)
    (knn_curve,) = ax.plot(grid, 0 * grid, color=NEIGHBOURS, linewidth=1, label="kn-NN")
    (parzen_curve,) = ax.plot(grid, 0 * grid, color=PAPER_BASELINE, label="Parzen")
    ax.legend(loc="upper right")
    readout = ax.text(0.02, 0.98, "", transform=ax.transAxes, va="top")

    def update(bandwidth: float, window: str, k: float, n: int) -> None:
        x = truth.sample(n, seed)
        parzen, knn = ParzenWindow(bandwidth, window).fit(x), KNNDensity(k).fit(x)
        parzen_curve.set_ydata(parzen.pdf(grid))
        knn_curve.set_ydata(knn.pdf(grid))
        highest = max(np.max(curve.get_ydata()) for curve in (parzen_curve, knn_curve))
        ax.set_ylim(0, max(4, np.ceil(1.25 * highest)))  # with room for the readout
        errors = [ise(model.pdf, truth, over=truth.extent) for model in (parzen, knn)]
        readout.set_text("Parzen ISE {:.3f}\nkn-NN ISE {:.3f}".format(*errors))

    return Explorer(
        fig,
        update,
        bandwidth=slider("Bandwidth", WIDTHS, PAPERS_H, group="Parzen"),
        window=choice("Window", {label: name for name, label in NAMES.items()}, group="Parzen"),
        k=slider("Constant k1", np.arange(3, 25) / 4, 2, group="kn-NN"),
        n=slider("Size", SIZES, 200, group="Sample"),
    )
