"""Figures for the GBPN's two notebooks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

from neuraldensity.companion.lessons.gbpn.examples import LabelledMixture
from neuraldensity.companion.lessons.gbpn.study import Run, declining, reliability
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, PALETTE, TRUTH, figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

RULE_STYLES: dict[str, dict[str, Any]] = {
    "global": {"color": ESTIMATE},
    "local": {"color": ACCENT, "linestyle": "--"},
}
CLASS_1 = "probability of class 1"
MEASURE = "Kullback-Leibler measure G"
IRIS = load_iris()


def diagram() -> Figure:
    fig, ax = figure(size=(9, 2.7))
    boxes = {
        "environment\ndraws x, then y\nfrom Q(y | x)": 0.9,
        "perceptron\nwith weights w": 4.0,
        "probability\ngenerating\nfunction": 7.0,
    }
    for text, x in boxes.items():
        frame = {"boxstyle": "round,pad=0.7", "facecolor": "#E8F1F8", "edgecolor": ESTIMATE}
        ax.text(x, 1.5, text, ha="center", va="center", bbox=frame, zorder=3)
    arrows: list[Any] = [
        ("input x", TRUTH, ([1.8, 3.15], [1.5, 1.5]), (2.45, 1.6)),
        ("outputs z", TRUTH, ([4.8, 6.3], [1.5, 1.5]), (5.55, 1.6)),
        ("P(y | x, w)", TRUTH, ([7.7, 9.2], [1.5, 1.5]), (8.45, 1.6)),
        ("sample output y", TRUTH, ([0.9, 0.9, 7, 7], [2, 2.6, 2.6, 2.05]), (4, 2.7)),
        ("the gradient of ln P updates w", ACCENT, ([7, 7, 4, 4], [1, 0.4, 0.4, 1.05]), (5.5, 0.1)),
    ]
    for label, colour, (xs, ys), (x, y) in arrows:
        ax.plot(xs[:-1], ys[:-1], color=colour, linewidth=1)
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0}
        ax.annotate("", (xs[-1], ys[-1]), (xs[-2], ys[-2]), arrowprops=arrow)
        ax.text(x, y, label, ha="center", color=colour)
    ax.set(xlim=(-0.2, 9.3), ylim=(0, 3))
    ax.set_axis_off()
    return fig


def line_examples(cases: Mapping[str, tuple[LabelledMixture, GBPNClassifier]]) -> Figure:
    """For each case, its sources above, and the true and learned probabilities below."""
    fig, axes = figure(2, len(cases), size=(10, 5.2), sharex=True, sharey="row")
    x = np.linspace(-3, 3, 300)[:, None]
    for (top, bottom), (title, (source, model)) in zip(axes.T, cases.items(), strict=True):
        for _, group, each in source.sources:
            style = {"linestyle": "-" if group else "--", "color": TRUTH if group else MUTED}
            top.plot(x, each.pdf(x), label=f"class {group}", **style)
        top.set_title(title)
        bottom.plot(x, source.posterior(x), color=TRUTH, label="true")
        bottom.plot(x, model.predict_proba(x)[:, 1], color=ESTIMATE, label="learned")
        bottom.set_xlabel("x")
    for ax, label in zip(axes[:, 0], ["density of each source", CLASS_1], strict=True):
        ax.set_ylabel(label)
        ax.legend(loc="upper left")
    return fig


def learning_curves(stops: np.ndarray, panels: Mapping[str, Mapping[str, list[Run]]]) -> Figure:
    """G averaged over the runs of each rule, above the range of the global rule's runs."""
    fig, axes = figure(1, len(panels), sharey=True)
    for ax, (title, rules) in zip(axes, panels.items(), strict=True):
        for rule, runs in rules.items():
            curves = np.array([each.measure for each in runs])
            ax.loglog(stops, curves.mean(axis=0), label=f"{rule} rule", **RULE_STYLES[rule])
            if rule == "global":
                ax.fill_between(stops, curves.min(0), curves.max(0), alpha=0.15, linewidth=0)
        ax.set(title=title, xlabel="samples seen", ylim=(1e-4, 1))
    axes[0].set_ylabel(MEASURE)
    axes[0].legend(loc="upper right")
    return fig


def _plane(source: LabelledMixture, model: GBPNClassifier) -> tuple[Array, Array, Array, Array]:
    x1, x2 = np.meshgrid(*[np.linspace(*source.extent, 120)] * 2)
    points = np.column_stack([x1.ravel(), x2.ravel()])
    truth, learned = source.posterior(points), model.predict_proba(points)[:, 1]
    return x1, x2, truth.reshape(x1.shape), learned.reshape(x1.shape)


def surfaces(source: LabelledMixture, model: GBPNClassifier) -> Figure:
    fig, axes = figure(1, 2, size=(8, 3.8), subplot_kw={"projection": "3d"})
    x1, x2, *heights = _plane(source, model)
    for ax, title, height in zip(axes, ["true", "learned"], heights, strict=True):
        ax.plot_surface(x1, x2, height, cmap="cividis", vmin=0, vmax=1, antialiased=False)
        ax.set(xlabel="$x_1$", ylabel="$x_2$", zlabel=CLASS_1, zlim=(0, 1))
        ax.set_title(title, loc="center", y=0.95)
        ax.set_box_aspect(None, zoom=0.85)
        ax.locator_params(nbins=4)
    return fig


def contours(source: LabelledMixture, model: GBPNClassifier) -> Figure:
    """Where each probability is one half, over a few samples."""
    fig, ax = figure(size=(6, 4))
    X, y = source.sample(400, 0)
    for label, marker, colour in (0, "x", MUTED), (1, ".", PALETTE[1]):
        ax.plot(*X[y == label].T, marker, color=colour, markersize=4, label=f"class {label}")
    x1, x2, truth, learned = _plane(source, model)
    for name, height, colour, dash in (
        ("true", truth, TRUTH, "-"),
        ("learned", learned, ESTIMATE, ":"),
    ):
        ax.contour(x1, x2, height, [0.5], colors=colour, linestyles=dash, linewidths=2.2)
        ax.plot([], [], dash, color=colour, label=f"{name} boundary")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return fig


def paths_beside_ode(ode: Array, paths: Mapping[float, Array]) -> Figure:
    fig, axes = figure(1, len(paths), sharex=True, sharey=True)
    for ax, (step, path) in zip(axes, paths.items(), strict=True):
        ax.plot(*path.T, color=ESTIMATE, linewidth=1, label="one run")
        ax.plot(*ode.T, "--", color=TRUTH, label="differential equation")
        ax.plot(1, 0, "*", color=ACCENT, markersize=10, label="true weights")
        ax.set(title=f"step b = {step:g}", xlabel="slope")
    axes[0].set_ylabel("bias")
    axes[-1].legend(loc="lower left")
    return fig


def rule_curves(x: np.ndarray, curves: Mapping[str, Any], **axis: Any) -> Figure:
    """One curve for each rule: the mean over its runs."""
    fig, ax = figure()
    for rule, runs in curves.items():
        ax.plot(x, np.mean(runs, axis=0), label=f"{rule} rule", **RULE_STYLES[rule])
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="samples seen", **axis)
    ax.legend()
    return fig


def slopes_beside_density(panels: Mapping[str, tuple[Array, Array, Array]]) -> Figure:
    fig, axes = figure(1, len(panels))
    for ax, (title, (slopes, grid, density)) in zip(axes, panels.items(), strict=True):
        ax.hist(slopes, 40, density=True, color=ESTIMATE, alpha=0.6, label="visited")
        ax.plot(grid, density, color=TRUTH, label="Theorem 2")
        ax.set(title=title, xlabel="slope", ylabel="density", xlim=(slopes.min(), slopes.max()))
    axes[0].legend(loc="upper right")
    return fig


def escapes(source: LabelledMixture, stops: np.ndarray, groups: Mapping[str, list[Run]]) -> Figure:
    """Each setting's first final curve, and G along all of its runs."""
    fig, (left, right) = figure(1, 2, size=(10, 3.9))
    x = np.linspace(-2.5, 2.5, 300)[:, None]
    left.plot(x, source.posterior(x), color=TRUTH, label="true")
    for (name, runs), colour in zip(groups.items(), [ACCENT, PALETTE[1], ESTIMATE], strict=True):
        left.plot(x, runs[0].model.predict_proba(x)[:, 1], color=colour, label=name)
        right.plot(stops, np.transpose([r.measure for r in runs]), color=colour, lw=0.8, alpha=0.5)
    left.set(xlabel="x", ylabel=CLASS_1, title="at the end of the first run")
    right.set(xlabel="samples seen", ylabel=MEASURE, title="every run", ylim=(0.09, 0.3))
    right.xaxis.set_major_formatter("{x:,.0f}")
    right.locator_params(axis="x", nbins=5)
    fig.legend(loc="outside lower center", ncols=4)
    return fig


def calibration(probabilities: Mapping[str, Array], y: np.ndarray) -> Figure:
    fig, axes = figure(1, len(probabilities), sharey=True)
    for ax, (name, each) in zip(axes, probabilities.items(), strict=True):
        stated, observed, _ = reliability(each, y)
        ax.plot([0, 1], [0, 1], color=TRUTH, linewidth=1, label="perfect")
        ax.plot(stated, observed, "o-", color=ESTIMATE, label="held-out flowers")
        ax.set(title=name, xlabel="stated probability")
    axes[0].set_ylabel("share that came true")
    axes[0].legend(loc="upper left")
    return fig


def declining_curves(probabilities: Mapping[str, Array], y: np.ndarray) -> Figure:
    fig, ax = figure()
    for name, each in probabilities.items():
        points = [declining(each, y, threshold) for threshold in np.linspace(1 / 3, 0.97, 60)]
        ax.plot(*100 * np.transpose(points), label=name)
    ax.set(xlabel="flowers declined (%)", ylabel="errors among the rest (%)", ylim=(-0.1, None))
    ax.legend(loc="upper right")
    return fig


class Regions:
    """The species that a GBPN picks from two Iris features, left white where it declines."""

    SIDE = 150

    def __init__(self, ax: Axes, seed: int) -> None:
        self.ax, self.seed = ax, seed
        self.fits: dict[tuple[int, ...], Array] = {}
        self.image = ax.imshow(np.ones((1, 1, 3)), origin="lower", aspect="auto")
        self.dots = [
            ax.plot([], [], marker, color=colour, markersize=4, label=name)[0]
            for marker, colour, name in zip("os^", PALETTE, IRIS.target_names)
        ]

    def draw(self, features: Sequence[int], threshold: float) -> None:
        X, key = IRIS.data[:, list(features)], tuple(features)
        low, high = X.min(axis=0) - 0.3, X.max(axis=0) + 0.3
        if key not in self.fits:
            grid = np.stack(np.meshgrid(*np.linspace(low, high, self.SIDE).T), axis=-1)
            model = GBPNClassifier(random_state=self.seed).fit(X, IRIS.target)
            self.fits[key] = model.predict_proba(grid.reshape(-1, 2))
        p = self.fits[key]
        tints = 0.72 + 0.28 * np.array([to_rgb(colour) for colour in PALETTE[:3]])
        colours = np.where(p.max(axis=1, keepdims=True) >= threshold, tints[p.argmax(axis=1)], 1)
        self.image.set_data(colours.reshape(self.SIDE, self.SIDE, 3))
        self.image.set_extent((low[0], high[0], low[1], high[1]))
        for species, dots in enumerate(self.dots):
            dots.set_data(*X[IRIS.target == species].T)
        across, up = (IRIS.feature_names[k] for k in features)
        self.ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel=across, ylabel=up)


def iris_regions(threshold: float, seed: int) -> Figure:
    fig, axes = figure(1, 2, size=(9.5, 3.8))
    for ax, features in zip(axes, [(0, 1), (2, 3)], strict=True):
        Regions(ax, seed).draw(features, threshold)
    axes[1].legend(loc="upper left")
    return fig
