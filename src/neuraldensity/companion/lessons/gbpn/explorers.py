"""Sliders for the GBPN's two notebooks."""

from functools import lru_cache

import numpy as np
from matplotlib.ticker import NullLocator
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.gbpn.examples import EXAMPLES
from neuraldensity.companion.lessons.gbpn.figures import CLASS_1, IRIS, RULE_STYLES, Regions
from neuraldensity.companion.lessons.gbpn.study import LOCAL, declining, follow, paper_network
from neuraldensity.companion.style import MUTED, TRUTH, figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

STOPS = [factor * 10**power for power in range(1, 5) for factor in (1, 2, 3, 5, 7)] + [100_000]


def rules_explorer(seed: int = 0) -> Explorer:
    """The local and the global rule on the same samples, from the same start."""
    fig, (fit, curve) = figure(1, 2, size=(9, 3.3))
    (truth,) = fit.plot([], [], color=TRUTH, label="true")
    lines = {
        rule: (fit.plot([], [], label=f"{rule} rule", **style)[0], curve.plot([], [], **style)[0])
        for rule, style in RULE_STYLES.items()
    }
    now = curve.axvline(STOPS[0], color=MUTED, linewidth=1)
    fit.set(xlim=(-3, 4), ylim=(-0.02, 1.02), ylabel=CLASS_1)
    fit.set_xlabel("x (Examples 3 and 4: along the diagonal)")
    fit.legend(loc="upper left")
    curve.set(xscale="log", yscale="log", xlim=(10, 1e5), ylim=(1e-5, 10))
    curve.set(xlabel="samples seen", ylabel="Kullback-Leibler measure G")
    curve.set_xticks([10, 1000, 100_000], ["10", "1,000", "100,000"])
    curve.set_yticks([1e-4, 1e-2, 1], ["0.0001", "0.01", "1"])
    for axis in curve.xaxis, curve.yaxis:
        axis.set_minor_locator(NullLocator())
    data = {number: source.sample(STOPS[-1], [seed, 1]) for number, source in EXAMPLES.items()}
    diagonals = {}
    for number, source in EXAMPLES.items():
        low, high = np.clip(source.extent, -3, 4)
        diagonals[number] = np.outer(np.linspace(low, high, 150), np.ones(source.variables))

    @lru_cache(64)
    def history(example: int, step: float, noise: float, bound: float | None) -> list[Array]:
        def watch(model: GBPNClassifier) -> tuple[Array, float, float]:
            p = model.predict_proba(diagonals[example])[:, 1]
            return p, EXAMPLES[example].measure(model), abs(model.network_.weights).max()

        model = GBPNClassifier.from_paper(
            step_size=step, noise=noise, bound=bound, random_state=seed
        )
        notes = follow(model.set_params(**paper_network(example)), *data[example], STOPS, watch)
        return [np.array(each) for each in zip(*notes, strict=True)]

    def update(example: int, step: float, noise: float, bound: float, seen: int) -> None:
        x, stop, largest = diagonals[example], STOPS.index(seen), {}
        truth.set_data(x[:, 0], EXAMPLES[example].posterior(x))
        for rule, terms in ("global", {"noise": noise, "bound": bound}), ("local", LOCAL):
            fits, measures, sizes = history(example, step, **terms)
            lines[rule][0].set_data(x[:, 0], fits[stop])
            lines[rule][1].set_data(STOPS, measures)
            largest[rule] = sizes[stop]
        now.set_xdata([seen])
        fit.set_title(f"after {seen:,} samples")
        curve.set_title(
            f"largest weight: local {largest['local']:.1f}, "
            f"global {largest['global']:.1f} (bound {bound})"
        )

    return Explorer(
        fig,
        update,
        play="seen",
        example=choice(
            "Example", {f"Example {number}": number for number in EXAMPLES}, "Example 2"
        ),
        step=slider("Step size", [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], 0.1),
        noise=slider("Noise", [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], 0.03),
        bound=slider("Bound", [1, 2, 3, 5, 10, 20], 10),
        seen=slider("Samples seen", STOPS, 50_000),
    )


def iris_explorer(seed: int = 0) -> Explorer:
    """Decision regions for any two features, and what declining costs and gains."""
    fig, ax = figure(size=(7.5, 4))
    regions = Regions(ax, seed)
    fig.legend(loc="outside right upper")

    @lru_cache(16)
    def held_out(across: int, up: int) -> Array:
        model, X = GBPNClassifier(random_state=seed), IRIS.data[:, [across, up]]
        folds = StratifiedKFold(3, shuffle=True, random_state=seed)
        return cross_val_predict(model, X, IRIS.target, cv=folds, method="predict_proba")

    def update(across: int, up: int, threshold: float) -> None:
        regions.draw((across, up), threshold)
        declined, errors = declining(held_out(across, up), IRIS.target, threshold)
        ax.set_title(
            f"held out, at {threshold:g}: {declined:.0%} declined, {errors:.1%} errors in the rest"
        )

    features = {name.removesuffix(" (cm)"): k for k, name in enumerate(IRIS.feature_names)}
    return Explorer(
        fig,
        update,
        across=choice("Across", features, "petal length"),
        up=choice("Up", features, "sepal width"),
        threshold=slider("Decline below", [0.33, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99], 0.8),
    )
