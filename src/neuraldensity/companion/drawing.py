"""What many figures share: the truth, a band, and the diagram of a network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, TRUTH, figure
from neuraldensity.distributions import Mixture

# For any true curve or level: ax.plot(x, y, **TRUTH_LINE), ax.axhline(1, **TRUTH_LINE).
TRUTH_LINE: dict[str, Any] = {"color": TRUTH, "linewidth": 1.2, "label": "truth", "zorder": 3}

GAP = "⋮"  # in a layer of a diagram, the units that are left out
UNIT_RADIUS = 0.36
LAYER_SPACING = 3.4


def draw_truth(ax: Any, truth: Mixture, x: Any = (), start: float | None = None) -> np.ndarray:
    """Draw the density and a tick for each point of `x`; return the grid that it was drawn on."""
    grid = np.linspace(truth.extent[0] if start is None else start, truth.extent[1], 1000)
    ax.plot(grid, truth.pdf(grid), **TRUTH_LINE)
    ax.plot(x, np.zeros(len(x)), "|", color=MUTED, markersize=7, alpha=0.7)
    ax.set(xlabel="x", ylabel="density", xlim=(grid[0], grid[-1]))
    return grid


def draw_band(
    ax: Any, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str = ESTIMATE, label: str = ""
) -> Any:
    """Shade a range: over seeds, or of uncertainty. The label or the caption says which."""
    return ax.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0, label=label)


def plain_ticks(ax: Any) -> None:
    """Label logarithmic axes 1, 2, 5, 10, and not with powers of ten."""
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
    ax.minorticks_off()


def network_diagram(
    inputs: Sequence[str] = ("$x$",),
    hidden: Sequence[str] = ("$a_1$", "$a_2$", GAP, "$a_M$"),
    outputs: Sequence[str] = ("$f$",),
    weights: tuple[str, str] = ("$u_j$", "$v_j$"),
    formulas: tuple[str, str, str] = (
        "",
        "$a_j = s(u_j x + b_j)$",
        "$z = \\sum_j v_j a_j + c$\n$f = \\lambda \\, s(z)$",
    ),
) -> Figure:
    """A network with one hidden layer, with the units' labels and a formula under each layer."""
    layers = {"input": inputs, "hidden units": hidden, "output": outputs}
    top = max(map(len, layers.values())) / 2
    fig, ax = figure(size=(6.5, 1.5 + top))
    centres = []
    for depth, (name, labels) in enumerate(layers.items()):
        across = depth * LAYER_SPACING
        heights = (len(labels) - 1) / 2 - np.arange(len(labels))
        centres.append([(across, up) for up, label in zip(heights, labels) if label != GAP])
        for centre in centres[-1]:
            edge = (MUTED, ESTIMATE, ACCENT)[depth]
            ax.add_patch(Circle(centre, UNIT_RADIUS, fc="white", ec=edge, lw=1.7, zorder=3))
        for up, label in zip(heights, labels):
            ax.text(across, up, label, ha="center", va="center", size=11, zorder=4)
        ax.text(across, top + 0.1, name, ha="center", va="bottom")
        ax.text(across, -top - 0.1, formulas[depth], ha="center", va="top", size=11)

    arrow = {"arrowstyle": "-|>", "color": MUTED, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 14}
    for sources, targets, label in zip(centres, centres[1:], weights):
        for source in sources:
            for target in targets:
                ax.annotate("", target, source, arrowprops=arrow, zorder=1)
        across, up = np.mean([sources[0], targets[0]], axis=0)
        ax.text(across, up + 0.2, label, ha="center", va="bottom", size=11)
    ax.set(xlim=(-1.5, 2 * LAYER_SPACING + 1.5), ylim=(-top - 1.5, top + 0.6), aspect="equal")
    ax.set_axis_off()
    return fig
