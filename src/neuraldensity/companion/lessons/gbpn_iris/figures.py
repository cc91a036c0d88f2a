"""Figures for notebook 06."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from neuraldensity.companion.drawing import TRUTH_LINE, network_diagram, plain_ticks
from neuraldensity.companion.lessons.gbpn_iris.study import IRIS, declining, reliability
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, PALETTE, figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array, Indices

SEPALS, PETALS = (0, 1), (2, 3)
MARGIN = 0.3  # centimetres around the flowers


def _draw_flowers(ax: Axes, features: Sequence[int]) -> None:
    """Put the flowers on `ax`, or move them if they are there already."""
    if not ax.lines:
        for marker, colour, name in zip("os^", PALETTE, IRIS.target_names):
            ax.plot([], [], marker, color=colour, markersize=4, label=name)
    X = IRIS.data[:, list(features)]
    for species, dots in enumerate(ax.lines):
        dots.set_data(*X[IRIS.target == species].T)
    across, up = zip(X.min(axis=0) - MARGIN, X.max(axis=0) + MARGIN, strict=True)
    names = [IRIS.feature_names[k] for k in features]
    ax.set(xlim=across, ylim=up, xlabel=names[0], ylabel=names[1])


def species_legend(fig: Figure, ax: Axes) -> None:
    """Below the axes, where its markers cannot be taken for flowers."""
    fig.legend(handles=list(ax.lines), loc="outside lower center", ncols=3, markerscale=1.5)


def flowers() -> Figure:
    fig, axes = figure(1, 2, size=(9, 3.8))
    for ax, features in zip(axes, [SEPALS, PETALS], strict=True):
        _draw_flowers(ax, features)
    species_legend(fig, axes[0])
    return fig


def network() -> Figure:
    fig = network_diagram(
        inputs=("",) * 4,
        outputs=("$z_1$", "$z_2$", "$z_3$"),
        weights=("$u_j$", "$v_{jk}$"),
        formulas=("$x$", "$a_j = s(u_j \\cdot x + b_j)$", "$z_k = \\sum_j v_{jk} a_j + c_k$"),
    )
    (ax,) = fig.axes
    for height, name in zip([1.5, 0.5, -0.5, -1.5], IRIS.feature_names, strict=True):
        ax.text(-0.55, height, name.removesuffix(" (cm)"), ha="right", va="center")
    ax.set_xlim(left=-2.5)
    return fig


def overfitting(passes: Indices, losses: Mapping[str, Array], defaults: float) -> Figure:
    """Each entry of `losses` has a row for each pass, with the training and held-out log-loss."""
    fig, axes = figure(1, len(losses), size=(9.5, 3.6), sharey=True)
    for ax, (title, loss) in zip(axes, losses.items(), strict=True):
        ax.loglog(passes, loss[:, 0], color=MUTED, label="flowers that it learns from")
        ax.loglog(passes, loss[:, 1], color=ESTIMATE, label="held-out flowers")
        ax.axhline(defaults, color=ACCENT, linestyle="--", label="held out, package's defaults")
        ax.set(title=title, xlabel="passes over the flowers")
        plain_ticks(ax)
        ax.set_xticks([10, 100, 1000, 10_000])
    axes[0].set_ylabel("log-loss")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def calibration(probabilities: Mapping[str, Array]) -> Figure:
    fig, axes = figure(1, len(probabilities), size=(10, 3.7), sharex=True, sharey=True)
    for ax, (name, each) in zip(axes, probabilities.items(), strict=True):
        ax.plot([0.5, 1], [0.5, 1], **TRUTH_LINE | {"label": "perfect"})
        for group in reliability(each, IRIS.target):
            ax.vlines(group.stated, group.low, group.high, color=ESTIMATE, linewidth=1.2)
            ax.plot(group.stated, group.n_right / group.size, "o", color=ESTIMATE)
            count = f"{group.n_right}/{group.size}"
            ax.text(group.stated - 0.01, group.low - 0.03, count, va="top", size=8.5)
        ax.set(title=name, xlabel="probability stated for the answer")
        ax.set(xlim=(0.48, 1.1), ylim=(-0.12, 1.04), xticks=np.linspace(0.5, 1, 6))
    axes[0].set_ylabel("share of answers that were right")
    return fig


def declining_curves(probabilities: Mapping[str, Array]) -> Figure:
    fig, ax = figure()
    for (name, each), dash in zip(probabilities.items(), ["-", "--", ":"], strict=True):
        thresholds = np.quantile(each.max(axis=-1), np.linspace(0, 0.25, 100))
        points = [declining(each, IRIS.target, threshold) for threshold in thresholds]
        ax.plot(*100 * np.transpose(points), dash, label=name)
    ax.set(xlabel="flowers declined (%)", ylabel="errors among the rest (%)", xlim=(0, 25))
    ax.legend(loc="upper right")
    return fig


class Regions:
    """The species that a GBPN picks from two Iris features, left white where it declines."""

    SIDE = 200
    TINTS = 0.72 + 0.28 * np.array([to_rgb(colour) for colour in PALETTE[:3]])

    def __init__(self, ax: Axes, seed: int) -> None:
        self.ax, self.seed = ax, seed
        self.fits: dict[tuple[int, int], Array] = {}
        self.image = ax.imshow(np.ones((1, 1, 3)), origin="lower", aspect="auto")
        _draw_flowers(ax, PETALS)

    def draw(self, features: tuple[int, int], threshold: float) -> None:
        _draw_flowers(self.ax, features)
        across, up = self.ax.get_xlim(), self.ax.get_ylim()
        if features not in self.fits:
            grid = np.meshgrid(np.linspace(*across, self.SIDE), np.linspace(*up, self.SIDE))
            model = GBPNClassifier(random_state=self.seed)
            model.fit(IRIS.data[:, list(features)], IRIS.target)
            self.fits[features] = model.predict_proba(np.stack(grid, axis=-1).reshape(-1, 2))
        p = self.fits[features]
        answered = p.max(axis=1, keepdims=True) >= threshold
        colours = np.where(answered, self.TINTS[p.argmax(axis=1)], 1)
        self.image.set_data(colours.reshape(self.SIDE, self.SIDE, 3))
        self.image.set_extent((*across, *up))


def regions(threshold: float, seed: int) -> Figure:
    fig, axes = figure(1, 2, size=(9, 3.8))
    for ax, features in zip(axes, [SEPALS, PETALS], strict=True):
        Regions(ax, seed).draw(features, threshold)
    species_legend(fig, axes[0])
    return fig
