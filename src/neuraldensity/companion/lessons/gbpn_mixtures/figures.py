"""Figures for notebook 05."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from scipy.special import expit

from neuraldensity.companion.drawing import TRUTH_LINE, draw_band, network_diagram, plain_ticks
from neuraldensity.companion.lessons.gbpn_mixtures import theory
from neuraldensity.companion.lessons.gbpn_mixtures.examples import LabelledMixture
from neuraldensity.companion.lessons.gbpn_mixtures.study import LOW_GROUND, checkpoints
from neuraldensity.companion.style import ACCENT, ESTIMATE, MUTED, PALETTE, TRUTH, figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array, Indices

RULE_STYLES: dict[str, dict[str, Any]] = {
    "global rule": {"color": ESTIMATE},
    "local rule": {"color": ACCENT, "linestyle": "--"},
}
CLASS_STYLES: list[dict[str, Any]] = [{"color": MUTED, "linestyle": "--"}, {"color": PALETTE[2]}]
EARLY_TO_LATE = ("#BBD7EA", "#5FA5D0", "#004A7C")
CLASS_1 = "probability of class 1"
MEASURE = "Kullback-Leibler measure G"
SEEN = "samples seen"
LINE = np.linspace(-3, 3, 300)[:, None]


def _draw_sources(ax: Axes, source: LabelledMixture) -> None:
    lines = {
        label: ax.plot(LINE, density.pdf(LINE), **CLASS_STYLES[label])[0]
        for _, label, density in source.sources
    }
    for label, line in lines.items():
        line.set_label(f"class {label}")


def question(source: LabelledMixture, x: Array, y: Indices) -> Figure:
    """The sources, and the answers that a learner sees beside the curve that it must find."""
    fig, (left, right) = figure(1, 2)
    _draw_sources(left, source)
    left.set(title="hidden: the two sources", xlabel="x", ylabel="density")
    right.plot(x, y, "|", color=ESTIMATE, markersize=10, label="samples (x, y)")
    right.plot(LINE, source.posterior(LINE), **TRUTH_LINE | {"label": "wanted: Q(1 | x)"})
    right.set(title="seen: only zeros and ones", xlabel="x", ylabel=f"y, and {CLASS_1}")
    right.set_xlim(-3, 3)
    left.legend(loc="upper left")
    right.legend(loc="center left")
    return fig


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
        ("P(y | x)", TRUTH, ([7.7, 9.2], [1.5, 1.5]), (8.45, 1.6)),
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


def network() -> Figure:
    return network_diagram(
        formulas=("", "$a_j = s(u_j x + b_j)$", "$z = \\sum_j v_j a_j + c$\n$f = s(z)$"),
    )


def progress(
    source: LabelledMixture,
    path: Array,
    probability: Callable[[Array, float], float],
    shown: Sequence[int],
) -> Figure:
    """Three snapshots of `probability(w, x)` for the weights w along `path`, and G along it."""
    fig, (left, right) = figure(1, 2)
    for seen, colour in zip(shown, EARLY_TO_LATE, strict=True):
        curve = [probability(path[seen - 1], x) for x in LINE[:, 0]]
        left.plot(LINE, curve, color=colour, label=f"after {seen:,}")
    left.plot(LINE, source.posterior(LINE), **TRUTH_LINE | {"linestyle": ":", "linewidth": 1.7})
    left.set(xlabel="x", ylabel=CLASS_1)
    stops = checkpoints(len(path), 40)
    right.loglog(stops, [source.measure(partial(probability, path[seen - 1])) for seen in stops])
    right.axhline(source.blind_measure, color=MUTED, linestyle="--", label="always saying 50%")
    right.set(xlabel=SEEN, ylabel=MEASURE)
    fig.legend(loc="outside lower center", ncols=5)
    return fig


def bounding(pull: Callable[[Array], Array], w_max: float, paths: Mapping[str, Array]) -> Figure:
    """The bounding term, and the largest weight along each rule's path."""
    fig, (left, right) = figure(1, 2)
    w = np.linspace(-w_max - 1, w_max + 1, 300)
    left.plot(w, pull(w), color=ESTIMATE)
    left.set(title="the bounding term", xlabel="weight w", ylabel="change of w in one step")
    for rule, path in paths.items():
        seen = np.arange(1, len(path) + 1)
        right.semilogx(seen, abs(path).max(axis=1), label=rule, **RULE_STYLES[rule])
    right.axhline(w_max, color=MUTED, linewidth=1, label="the bound")
    right.set(title="classes that never overlap", xlabel=SEEN, ylabel="largest weight")
    right.set_xlim(left=10)
    right.legend(loc="upper left")
    return fig


def trap(source: LabelledMixture, land: theory.Landscape) -> Figure:
    """The classes, the curves at the two minima, and G between them."""
    fig, (classes, left, right) = figure(1, 3)
    for label, density in enumerate(source.joint(LINE).T):
        classes.plot(LINE, density, label=f"class {label}", **CLASS_STYLES[label])
    classes.set(xlabel="x", ylabel="density of samples")
    left.plot(LINE, source.posterior(LINE), **TRUTH_LINE)
    right.plot(land.places, land.heights, color=MUTED)
    minima = {
        "global minimum": (land.places < 0, ESTIMATE),
        "local minimum": (land.places > 0, ACCENT),
    }
    for name, (side, colour) in minima.items():
        lowest = np.where(side, land.heights, np.inf).argmin()
        place, (v, c) = land.places[lowest], land.output_weights[lowest]
        curve = expit(v * expit(theory.STEEPNESS * (LINE - place)) + c)
        left.plot(LINE, curve, color=colour, label=name)
        right.plot(place, land.heights[lowest], "o", color=colour, markersize=8)
    left.set(xlabel="x", ylabel=CLASS_1)
    right.set(xlabel="where the hidden unit switches on", ylabel=MEASURE)
    fig.legend(loc="outside lower center", ncols=5)
    return fig


def boltzmann(land: theory.Landscape, sigmas: Sequence[float]) -> Figure:
    fig, ax = figure()
    for sigma, colour in zip(sigmas, EARLY_TO_LATE, strict=True):
        density = np.exp(-2 * (land.heights - land.heights.min()) / sigma**2)
        density /= np.trapezoid(density, land.places)
        ax.plot(land.places, density, color=colour, label=f"σ = {sigma:g}")
    ax.set(xlabel="where the hidden unit switches on", ylabel="density of time spent")
    ax.legend()
    return fig


def line_examples(cases: Mapping[str, tuple[LabelledMixture, GBPNClassifier]]) -> Figure:
    """For each case, its sources above, and the true and learned probabilities below."""
    fig, axes = figure(2, len(cases), size=(10, 5.2), sharex=True, sharey="row")
    for (top, bottom), (title, (source, model)) in zip(axes.T, cases.items(), strict=True):
        _draw_sources(top, source)
        top.set_title(title)
        bottom.plot(LINE, source.posterior(LINE), **TRUTH_LINE)
        bottom.plot(LINE, model.predict_proba(LINE)[:, 1], color=ESTIMATE, label="learned")
        bottom.set_xlabel("x")
    for ax, label in zip(axes[:, 0], ["density of each source", CLASS_1], strict=True):
        ax.set_ylabel(label)
        ax.legend(loc="upper left")
    return fig


def _draw_rules(ax: Axes, stops: Indices, curves: Mapping[str, Array]) -> None:
    """The mean of each rule's runs, over the range of the global rule's."""
    for rule, runs in curves.items():
        ax.plot(stops, runs.mean(axis=0), label=rule, **RULE_STYLES[rule])
    runs = curves["global rule"]
    draw_band(ax, stops, runs.min(axis=0), runs.max(axis=0), label="range of the global rule")
    ax.set(xlabel=SEEN, yscale="log")


def learning_curves(stops: Indices, examples: Mapping[int, Mapping[str, Array]]) -> Figure:
    fig, axes = figure(1, len(examples), size=(10, 3.6), sharey=True)
    for ax, (number, curves) in zip(axes, examples.items(), strict=True):
        _draw_rules(ax, stops, curves)
        ax.set(title=f"Example {number}", xscale="log")
    axes[0].set_ylabel(MEASURE)
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def tracking(stops: Indices, curves: Mapping[str, Array], change: int) -> Figure:
    fig, ax = figure(size=(8, 3.4))
    _draw_rules(ax, stops, curves)
    ax.axvline(change, color=TRUTH, linewidth=1, linestyle=":", label="the classes change places")
    plain_ticks(ax)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.locator_params(axis="x", nbins=4)
    ax.set_ylabel(MEASURE)
    fig.legend(loc="outside right upper")
    return fig


def _plane(source: LabelledMixture, model: GBPNClassifier) -> tuple[Array, Array, Array, Array]:
    x1, x2 = np.meshgrid(*[np.linspace(*source.extent, 120)] * 2)
    points = np.column_stack([x1.ravel(), x2.ravel()])
    truth, learned = source.posterior(points), model.predict_proba(points)[:, 1]
    return x1, x2, truth.reshape(x1.shape), learned.reshape(x1.shape)


def surfaces(source: LabelledMixture, model: GBPNClassifier) -> Figure:
    """The true and the learned probability from above, and two maps of the error."""
    fig, axes = figure(1, 4, size=(10, 3.5), sharey=True)
    x1, x2, truth, learned = _plane(source, model)
    panels: dict[str, tuple[Array, dict[str, Any]]] = {
        "true, Q": (truth, {"vmin": 0, "vmax": 1}),
        "learned, P": (learned, {"vmin": 0, "vmax": 1}),
        "P − Q": (learned - truth, {"cmap": "RdBu_r", "norm": CenteredNorm()}),
        "ln P − ln Q": (np.log(learned / truth), {"cmap": "RdBu_r", "norm": CenteredNorm()}),
    }
    for ax, (title, (height, colours)) in zip(axes, panels.items(), strict=True):
        image = ax.imshow(height, origin="lower", extent=2 * source.extent, **colours)
        fig.colorbar(image, location="bottom", shrink=0.85)
        ax.set(title=title, xlabel="first input")
    for ax in axes[2:]:
        ax.contour(x1, x2, truth, [LOW_GROUND], colors=TRUTH, linewidths=1, linestyles="--")
    axes[0].set_ylabel("second input")
    return fig


def boundaries(cases: Mapping[str, tuple[LabelledMixture, GBPNClassifier]]) -> Figure:
    """Where the true and the learned probability are one half, over a few samples."""
    fig, axes = figure(1, len(cases), size=(9, 3.8))
    for ax, (title, (source, model)) in zip(axes, cases.items(), strict=True):
        X, y = source.sample(400, 0)
        for label, marker in enumerate("x."):
            colour = CLASS_STYLES[label]["color"]
            ax.plot(*X[y == label].T, marker, color=colour, ms=4, label=f"class {label}")
        x1, x2, truth, learned = _plane(source, model)
        lines = {"true": (truth, TRUTH, "-"), "learned": (learned, ACCENT, "--")}
        for name, (height, colour, dash) in lines.items():
            ax.contour(x1, x2, height, [0.5], colors=colour, linestyles=dash, linewidths=2)
            ax.plot([], [], dash, color=colour, label=f"{name} boundary")
        ax.set(title=title, xlabel="first input", ylabel="second input", aspect="equal")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside right upper")
    return fig


def paths_beside_ode(ode: Array, paths: Mapping[float, Array]) -> Figure:
    fig, axes = figure(1, len(paths), sharex=True, sharey=True)
    for ax, (step, path) in zip(axes, paths.items(), strict=True):
        ax.plot(*path.T, color=ESTIMATE, linewidth=1, label="one run")
        ax.plot(*ode.T, "--", color=TRUTH, label="differential equation")
        ax.plot(theory.TRUE_SLOPE, 0, "*", color=ACCENT, markersize=10, label="true weights")
        ax.set(title=f"η = {step:g}", xlabel="slope v")
    axes[0].set_ylabel("bias c")
    axes[-1].legend(loc="lower left")
    return fig


def slopes_beside_density(visits: Mapping[tuple[float, float], Array]) -> Figure:
    """For each (step, sigma), the slopes visited and two predictions of their density."""
    fig, axes = figure(1, len(visits), size=(9.5, 3.6))
    for ax, ((step, sigma), slopes) in zip(axes, visits.items(), strict=True):
        ax.hist(slopes, 40, density=True, color=ESTIMATE, alpha=0.5, label="visited")
        ax.plot(*theory.invariant_slope_density(sigma), color=TRUTH, label="Theorem 2")
        warmer = np.sqrt(sigma**2 + step * theory.slope_gradient_variance())
        label = "with the samples' own noise added"
        ax.plot(*theory.invariant_slope_density(warmer), "--", color=ACCENT, label=label)
        ax.set(title=f"η = {step:g}, σ = {sigma:g}", xlabel="slope v", ylabel="density")
        ax.set_xlim(slopes.min(), slopes.max())
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return fig


def escapes(stops: Indices, curves: Mapping[str, Any], minima: Mapping[str, float]) -> Figure:
    """A panel for each setting, with G along all of its runs."""
    fig, axes = figure(1, len(curves), size=(10, 3.6), sharey=True)
    for ax, (setting, runs) in zip(axes, curves.items(), strict=True):
        ax.plot(stops, np.transpose(runs), color=MUTED, linewidth=0.7, alpha=0.6)
        for (name, level), colour in zip(minima.items(), [ACCENT, ESTIMATE], strict=True):
            ax.axhline(level, color=colour, linestyle="--", linewidth=1.2, label=name)
        ax.set(title=setting, xlabel=SEEN, yscale="log", xticks=[0, stops[-1] / 2, stops[-1]])
        ax.xaxis.set_major_formatter("{x:,.0f}")
        plain_ticks(ax)
    axes[0].set_ylabel(MEASURE)
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig
