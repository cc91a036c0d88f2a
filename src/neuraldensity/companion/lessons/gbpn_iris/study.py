"""The GBPN and its rivals on held-out Iris flowers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neuraldensity import mlp
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.papers import gbpn

IRIS = load_iris()
N_FOLDS = 5
N_HIDDEN = 8
N_UPDATES = 100_000
GROUP_EDGES = (0.8, 0.98)  # of the stated probability: doubtful, likely and sure
INTERVAL_LEVEL = 0.9


def package_weights(start: Sequence[Array], X: Array, y: Indices, eta: float) -> list[Array]:
    """Where the local rule of `papers.gbpn` takes the lesson's weights u, b, v and c."""
    u, b, v, c = start
    network = mlp.Network.random([len(u), len(b), len(c)], np.random.default_rng(0))
    hidden, output = network.layers()
    hidden[:], output[:] = np.vstack([u, b]), np.vstack([v, c])
    rule = gbpn.Rule(eta, 0.0, 0.0, 1.0, np.inf, 1.0, 2)
    samples = gbpn.Samples(X.copy(), y.copy(), np.eye(len(c)), gbpn.UNIT_CODES)
    gbpn.learn(network, rule, samples, np.arange(len(X)), 0, 0)
    return [hidden[:-1], hidden[-1], output[:-1], output[-1]]


def as_printed(output: str, seed: int) -> GBPNClassifier:
    return GBPNClassifier.from_paper(
        hidden_layer_sizes=N_HIDDEN, output=output, n_updates=N_UPDATES, random_state=seed
    )


def _folds(seed: int) -> StratifiedKFold:
    return StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed)


def held_out(model: Any, seed: int) -> Array:
    """The probabilities for every flower, from the fold that held that flower out."""
    return cross_val_predict(model, IRIS.data, IRIS.target, cv=_folds(seed), method="predict_proba")


def losses_by_pass(output: str, passes: Indices, seed: int) -> Array:
    """After each number of passes, Eq. 10's training and held-out log-loss: means over folds."""
    X, y, rng = IRIS.data, IRIS.target, np.random.default_rng(seed)
    losses = np.zeros((len(passes), 2))
    for train, test in _folds(seed).split(X, y):
        model = as_printed(output, seed)
        for row, n_passes in zip(losses, np.diff(passes, prepend=0), strict=True):
            order = rng.permuted(np.tile(train, (n_passes, 1)), axis=1).ravel()
            p = model.partial_fit(X[order], y[order]).predict_proba(X)
            row += log_loss(p[train], y[train]), log_loss(p[test], y[test])
    return losses / N_FOLDS


def models(seed: int) -> dict[str, Any]:
    """Three GBPNs and four rivals. Whatever is tuned is tuned inside the training folds."""

    def minus_log_loss(model: Any, X: Array, y: Indices) -> float:
        return -log_loss(model.predict_proba(X), y)

    def tuned(model: Any, **grid: Sequence[float]) -> GridSearchCV:
        return GridSearchCV(model, grid, scoring=minus_log_loss, cv=N_FOLDS)

    def scaled(model: Any) -> Any:
        return make_pipeline(StandardScaler(), model)

    network = MLPClassifier(
        (16,), "tanh", solver="lbfgs", max_iter=2000, tol=1e-3, random_state=seed
    )
    logistic, quadratic = LogisticRegression(max_iter=1000), QuadraticDiscriminantAnalysis()
    steps = [0.001, 0.002, 0.004]  # for a fixed number of updates, this also sets how far it goes
    return {
        "Eq. 10, bits": tuned(as_printed("bits", seed), step_size=steps),
        "Eq. 10, softmax": tuned(as_printed("softmax", seed), step_size=steps),
        "GBPN, defaults": GBPNClassifier(random_state=seed),
        "logistic regression": scaled(tuned(logistic, C=[3, 10, 30, 100])),
        "scikit-learn's MLP": scaled(tuned(network, alpha=[0.1, 0.3, 1])),
        "quadratic discriminant": scaled(tuned(quadratic, reg_param=[0, 0.01, 0.1])),
        "linear discriminant": LinearDiscriminantAnalysis(),
    }


def all_held_out(seed: int) -> dict[str, Array]:
    return {name: held_out(model, seed) for name, model in models(seed).items()}


def log_loss(probabilities: Array, y: Indices) -> float:
    return float(-np.log(probabilities[np.arange(len(y)), y]).mean())


def scores(probabilities: Array, y: Indices) -> dict[str, float]:
    return {
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == y)),
        "confidence": float(probabilities.max(axis=1).mean()),
        "log-loss": log_loss(probabilities, y),
    }


def declining(probabilities: Array, y: Indices, threshold: float) -> tuple[float, float]:
    """The share of cases declined, and the error rate on the others."""
    decided = probabilities.max(axis=-1) >= threshold
    wrong = probabilities.argmax(axis=-1) != y
    return float(1 - decided.mean()), float((wrong & decided).sum() / max(decided.sum(), 1))


class Group(NamedTuple):
    """Answers of similar confidence, with an exact interval for the share that is right."""

    stated: float
    n_right: int
    size: int
    low: float
    high: float


def reliability(probabilities: Array, y: Indices) -> list[Group]:
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
    numbers, groups = np.digitize(confidence, GROUP_EDGES), []
    for number in np.unique(numbers):
        members = numbers == number
        n_right, size = int(right[members].sum()), int(members.sum())
        interval = binomtest(n_right, size).proportion_ci(INTERVAL_LEVEL)
        groups.append(Group(confidence[members].mean(), n_right, size, *interval))
    return groups
