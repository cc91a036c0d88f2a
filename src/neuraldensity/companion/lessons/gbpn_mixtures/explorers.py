"""Sliders for notebook 05."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from neuraldensity import mlp
from neuraldensity.companion.drawing import TRUTH_LINE
from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.gbpn_mixtures import study
from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES
from neuraldensity.companion.lessons.gbpn_mixtures.figures import (
    CLASS_1,
    MEASURE,
    RULE_STYLES,
    SEEN,
)
from neuraldensity.companion.style import MUTED, figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

STOPS = [factor * 10**power for power in range(1, 5) for factor in (1, 2, 3, 5, 7)] + [100_000]
USUAL_MEASURES = (1e-3, 1.0)  # the axis of G shows at least these, and grows to hold the curves


class History(NamedTuple):
    """At each of the STOPS: the learned curve, G, and the largest weight."""

    curves: list[Array]
    measures: Array
    largest: Array


def _diagonal(example: int) -> Array:
    low, high = np.clip(EXAMPLES[example].extent, -4, 4)
    return np.outer(np.linspace(low, high, 150), np.ones(EXAMPLES[example].variables))


def rules_explorer(seed: int = 0) -> Explorer:
    """The local and the global rule on the same samples, from the same start."""
    fig, (fit, curve) = figure(1, 2, size=(9, 3.6))
    (truth,) = fit.plot([], [], **TRUTH_LINE)
    fits = {rule: fit.plot([], [], label=rule, **style)[0] for rule, style in RULE_STYLES.items()}
    measures = {rule: curve.plot([], [], **style)[0] for rule, style in RULE_STYLES.items()}
    now = curve.axvline(STOPS[0], color=MUTED, linewidth=1)
    fit.set(ylim=(-0.02, 1.02), ylabel=CLASS_1, xlabel="x (Examples 3 and 4: along the diagonal)")
    curve.set(xscale="log", yscale="log", xlim=(8, 1.25 * STOPS[-1]), xlabel=SEEN, ylabel=MEASURE)
    curve.set_xticks([10, 1000, 100_000], ["10", "1,000", "100,000"])
    curve.yaxis.set_major_formatter("{x:g}")
    curve.minorticks_off()
    fig.legend(loc="outside lower center", ncols=3)
    data = {number: source.sample(STOPS[-1], [seed, 1]) for number, source in EXAMPLES.items()}

    @lru_cache(64)
    def history(example: int, step: float, noise: float, bound: float | None) -> History:
        model = GBPNClassifier.from_paper(
            step_size=step, noise=noise, bound=bound, random_state=seed
        ).set_params(**study.paper_network(example))
        run = study.record(model, EXAMPLES[example], *data[example], np.array(STOPS))
        networks = [model.network_._replace(weights=weights) for weights in run.weights]
        x = _diagonal(example)
        curves = [expit(mlp.predict(network, x)[:, 0]) for network in networks]
        return History(curves, run.measure, abs(run.weights).max(axis=1))

    def update(example: int, seen: int, step: float, noise: float, bound: float) -> None:
        x, stop = _diagonal(example), STOPS.index(seen)
        local = history(example, step, **study.LOCAL)
        bounded = history(example, step, noise=noise, bound=bound)
        truth.set_data(x[:, 0], EXAMPLES[example].posterior(x))
        for rule, run in {"global rule": bounded, "local rule": local}.items():
            fits[rule].set_data(x[:, 0], run.curves[stop])
            measures[rule].set_data(STOPS, run.measures)
        shown = np.concatenate([USUAL_MEASURES, local.measures, bounded.measures])
        curve.set_ylim(shown.min() / 1.5, shown.max() * 1.5)
        now.set_xdata([seen])
        fit.set(xlim=(x.min(), x.max()), title=f"after {seen:,} samples")
        curve.set_title(
            f"largest weight: local {local.largest[stop]:.1f}, global {bounded.largest[stop]:.1f}"
        )

    both, global_only = "Both rules", "Global rule only"
    examples = {f"Example {number}": number for number in EXAMPLES}
    return Explorer(
        fig,
        update,
        play="seen",
        example=choice("Example", examples, "Example 2", group=both),
        seen=slider("Samples seen", STOPS, 50_000, group=both),
        step=slider("Step size η", [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], 0.1, group=both),
        noise=slider("Noise σ", [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], 0.03, group=global_only),
        bound=slider("Bound", [1, 2, 3, 5, 10, 20], 10, group=global_only),
    )
