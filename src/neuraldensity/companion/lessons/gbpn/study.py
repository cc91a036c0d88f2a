"""The GBPN's experiments: learning curves, the two theorems, and Iris."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from scipy import integrate, special
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neuraldensity.companion.lessons.gbpn.examples import EXAMPLES, LabelledMixture
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

LOCAL: dict[str, Any] = {"noise": 0.0, "bound": None}
RULES: dict[str, dict[str, Any]] = {"global": {}, "local": LOCAL}
ONE_NODE: dict[str, Any] = {"hidden_layer_sizes": ()}


class Run(NamedTuple):
    """The final model, and the weights and the measure G at each checkpoint."""

    model: GBPNClassifier
    weights: Array
    measure: Array


def checkpoints(n: int, count: int = 50) -> np.ndarray:
    """Sample counts from 10 to `n`, evenly spaced on a logarithmic axis."""
    return np.unique(np.geomspace(10, n, count).round().astype(int))


def paper_network(example: int) -> dict[str, Any]:
    """A single node for Example 1, and four hidden units for the others."""
    return ONE_NODE if example == 1 else {}


def follow(
    model: GBPNClassifier, X: Array, y: np.ndarray, stops: Iterable[int], watch: Callable[..., Any]
) -> list[Any]:
    """Stream the data through `model`, and call `watch(model)` at each of the sample counts."""
    seen, notes = 0, []
    for stop in stops:
        notes.append(watch(model.partial_fit(X[seen:stop], y[seen:stop], classes=[0, 1])))
        seen = stop
    return notes


def run(seed: int, source: LabelledMixture, stops: np.ndarray, **settings: Any) -> Run:
    """One run of the paper's algorithm. A seed gives every setting the same samples and start."""
    model = GBPNClassifier.from_paper(random_state=seed, **settings)
    X, y = source.sample(stops[-1], [seed, 1])
    notes = follow(model, X, y, stops, lambda m: (m.network_.weights.copy(), source.measure(m)))
    return Run(model, *map(np.array, zip(*notes, strict=True)))


def averaged_measure(model: GBPNClassifier, source: LabelledMixture) -> float:
    """G for the running average of the model's weights."""
    return source.measure(copy(model).set_params(average=True))


def node_path(seed: int, source: LabelledMixture, stops: np.ndarray, **settings: Any) -> Array:
    """The slope and bias of a single node at each checkpoint."""
    model = GBPNClassifier.from_paper(random_state=seed, **ONE_NODE, **settings)
    X, y = source.sample(stops[-1], [seed, 1])
    return np.array(follow(model, X, y, stops, lambda m: m.network_.weights.copy()))


def after_a_swap(seed: int, source: LabelledMixture, stops: np.ndarray, **settings: Any) -> Array:
    """G at each checkpoint, then at each again after the classes change places."""
    before, swapped = run(seed, source, stops, **settings), source.swapped()
    after = follow(before.model, *swapped.sample(stops[-1], [seed, 2]), stops, swapped.measure)
    return np.concatenate([before.measure, after])


def ode_path(start: Iterable[float], times: Array) -> Array:
    """Eq. 6 for Example 1: dw/dt = -grad G, solved with no sampling at all."""
    source = EXAMPLES[1]
    inputs = np.column_stack([source.nodes, np.ones(len(source.nodes))])

    def downhill(_time: float, w: Array) -> Array:
        return (source.masses[:, 1] - source.masses.sum(1) * special.expit(inputs @ w)) @ inputs

    return integrate.solve_ivp(downhill, (0, times[-1]), list(start), t_eval=times, rtol=1e-8).y.T


def invariant_slope_density(noise: float) -> tuple[Array, Array]:
    """Example 1's slope under exp(-2 G / sigma^2), for a sigma too small to reach the bound."""
    source, offsets = EXAMPLES[1], np.linspace(-12 * noise, 12 * noise, 81)

    def measure(slope: float, bias: float) -> float:
        return source.kullback_leibler(special.log_expit((slope * source.nodes + bias) * [-1, 1]))

    heights = np.array([[measure(1 + u, bias) for bias in offsets[::2]] for u in offsets])
    density = np.exp(-2 * heights / noise**2).sum(axis=1)
    return 1 + offsets, density / np.trapezoid(density, offsets)


def distance_from_density(values: Array, grid: Array, density: Array) -> float:
    """Kolmogorov and Smirnov's distance: the largest gap between the distribution functions."""
    expected = integrate.cumulative_trapezoid(density, grid, initial=0)
    return float(abs(np.searchsorted(np.sort(values), grid) / len(values) - expected).max())


def low_region_error(model: GBPNClassifier, source: LabelledMixture) -> float:
    """The mean of |P - Q| where Q is under 0.1, over its mean elsewhere."""
    truth = source.posterior(source.nodes)
    gaps = abs(model.predict_proba(source.nodes)[:, 1] - truth)
    return float(gaps[truth < 0.1].mean() / gaps[truth >= 0.1].mean())


def iris_models(seed: int) -> dict[str, Any]:
    """Two GBPNs, and four rivals whose settings are chosen inside the training folds."""

    def tuned(model: Any, **grid: list[float]) -> Any:
        search = GridSearchCV(model, grid, scoring="neg_log_loss", cv=5)
        return make_pipeline(StandardScaler(), search)

    network = MLPClassifier(
        (16,), "tanh", solver="lbfgs", max_iter=2000, tol=1e-3, random_state=seed
    )
    quadratic = QuadraticDiscriminantAnalysis()
    bare = GBPNClassifier.from_paper(hidden_layer_sizes=(8,), n_updates=100_000, random_state=seed)
    return {
        "GBPN, defaults": GBPNClassifier(random_state=seed),
        "GBPN, bare rule": bare,
        "logistic regression, tuned": tuned(LogisticRegression(max_iter=1000), C=[3, 10, 30, 100]),
        "MLP, tuned": tuned(network, alpha=[0.1, 0.3, 1]),
        "quadratic discriminant, tuned": tuned(quadratic, reg_param=[0, 0.01, 0.1]),
        "linear discriminant": LinearDiscriminantAnalysis(),
    }


def iris_probabilities(seed: int) -> dict[str, Array]:
    """Each model's probabilities for every flower, from the fold that held that flower out."""
    X, y = load_iris(return_X_y=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    return {
        name: cross_val_predict(model, X, y, cv=folds, method="predict_proba")
        for name, model in iris_models(seed).items()
    }


def reliability(probabilities: Array, y: np.ndarray) -> tuple[Array, Array, Array]:
    """Stated probability, observed frequency and count, in the bins that are not empty."""
    happened = np.broadcast_to(np.eye(probabilities.shape[-1])[y], probabilities.shape).ravel()
    stated = probabilities.ravel()
    bins = np.digitize(stated, [0.02, 0.2, 0.5, 0.8, 0.98])
    counts = np.bincount(bins)
    used = counts > 0
    means = [np.bincount(bins, each)[used] / counts[used] for each in (stated, happened)]
    return means[0], means[1], counts[used].astype(float)


def scores(probabilities: Array, y: np.ndarray) -> dict[str, float]:
    """Accuracy, log-loss, and the mean gap between stated and observed frequencies."""
    stated, observed, counts = reliability(probabilities, y)
    return {
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == y)),
        "log-loss": float(-np.log(probabilities[np.arange(len(y)), y]).mean()),
        "calibration error": float(np.average(abs(stated - observed), weights=counts)),
    }


def declining(probabilities: Array, y: np.ndarray, threshold: float) -> tuple[float, float]:
    """The share of cases declined, and the error rate on the others."""
    decided = probabilities.max(axis=-1) >= threshold
    wrong = probabilities.argmax(axis=-1) != y
    return float(1 - decided.mean()), float((wrong & decided).sum() / max(decided.sum(), 1))
