"""Nested cross-validation on the cysteine data: no test fold has a say in any setting."""

import warnings
from collections.abc import Mapping
from itertools import combinations, product
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from neuraldensity.companion.claims import over_seeds
from neuraldensity.companion.lessons.cysteines.dataset import Cysteines
from neuraldensity.data.inputs import DataWarning

GROUPS = 4  # of folds. A test fold's settings come from cross-validating the other three groups.


class Sphere(TransformerMixin, BaseEstimator):
    """Take square roots, even out the variance across directions, and scale to length one."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.mean_ = np.sqrt(X).mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(np.sqrt(X), rowvar=False))
        self.whitener_ = directions / np.sqrt(variances + variances.mean())
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return normalize((np.sqrt(X) - self.mean_) @ self.whitener_)


class Scores(NamedTuple):
    """Log-odds of a bond, each from a model that never saw the cysteine's chain."""

    test: np.ndarray  # from a model trained on all the other folds
    inner: np.ndarray  # (GROUPS, n): row g never touches group g, and is NaN there
    chosen: list[Any]  # the setting for each group


def subset(data: Cysteines, n_chains: int, n_folds: int) -> Cysteines:
    """The first chains, with the folds merged into `n_folds`, for a quick trial."""
    keep = np.isin(data.chain, np.unique(data.chain)[:n_chains])
    return Cysteines(*(each[keep] for each in data._replace(fold=data.fold % n_folds)))


def fit(model: Any, patterns: np.ndarray, bonded: np.ndarray | None = None) -> Any:
    """A fitted copy of the model, without two warnings that are expected on this data."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # most frequencies in a profile are zero
        warnings.simplefilter("ignore", ConvergenceWarning)  # the MLP is stopped early on purpose
        return clone(model).fit(patterns, bonded)


def nested_scores(candidates: Mapping[Any, Any], data: Cysteines, by_rank: bool = False) -> Scores:
    """Score every fold with the candidate that does best inside its training folds.

    Best is by accuracy, or `by_rank` (the area under the ROC curve) if a threshold is fitted later.
    """
    names, group = list(candidates), data.fold % GROUPS
    # A model that leaves out groups g and h scores h for g's choice, and g for h's.
    trials = list(product(range(len(names)), combinations(range(GROUPS), 2)))
    jobs = [(candidates[names[i]], np.isin(group, pair)) for i, pair in trials]
    inner = np.full((len(names), GROUPS, len(group)), np.nan)
    for (i, (g, h)), scores in zip(trials, _run(jobs, data)):
        inner[i, g, group == h], inner[i, h, group == g] = scores[group == h], scores[group == g]

    def merit(scores: np.ndarray) -> float:
        bonded, scores = data.bonded[~np.isnan(scores)], scores[~np.isnan(scores)]
        return roc_auc_score(bonded, scores) if by_rank else np.mean((scores > 0) == bonded)

    best = np.apply_along_axis(merit, 2, inner).argmax(axis=0)
    jobs = [(candidates[names[best[k % GROUPS]]], data.fold == k) for k in np.unique(data.fold)]
    test = np.nansum(_run(jobs, data), axis=0)
    return Scores(test, inner[best, range(GROUPS)], [names[i] for i in best])


def _run(jobs: list[tuple[Any, np.ndarray]], data: Cysteines) -> list[np.ndarray]:
    return over_seeds(_held_out_scores, range(len(jobs)), jobs=jobs, data=data)


def _held_out_scores(job: int, jobs: list[tuple[Any, np.ndarray]], data: Cysteines) -> np.ndarray:
    model, held_out = jobs[job]
    model = fit(model, data.patterns[~held_out], data.bonded[~held_out])
    scores = np.full(len(held_out), np.nan)
    with np.errstate(divide="ignore"):
        free, bonded = model.predict_log_proba(data.patterns[held_out]).T
    scores[held_out] = np.clip(bonded - free, -700, 700)
    return scores


def score_alone(scores: np.ndarray, data: Cysteines) -> np.ndarray:
    """The one feature that makes `second_stage` fit a threshold."""
    return scores[:, None]


def with_chain_mean(scores: np.ndarray, data: Cysteines) -> np.ndarray:
    """A cysteine's score, and the mean score of all the cysteines in its chain."""
    return np.column_stack([scores, pd.Series(scores).groupby(data.chain).transform("mean")])


def with_pairing(scores: np.ndarray, data: Cysteines) -> np.ndarray:
    """The same, and whether the chain has one cysteine or an odd number: bonds join pairs."""
    count = pd.Series(scores).groupby(data.chain).transform("size")
    return np.column_stack([with_chain_mean(scores, data), count == 1, count % 2])


def second_stage(scores: Scores, data: Cysteines, features: Any = score_alone) -> np.ndarray:
    """New log-odds, from a logistic regression on `features` of the training folds' scores."""
    group, odds = data.fold % GROUPS, np.empty(len(data.fold))
    for g in range(GROUPS):
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(features(scores.inner[g], data)[group != g], data.bonded[group != g])
        odds[group == g] = model.decision_function(features(scores.test, data)[group == g])
    return odds


def correct(odds: np.ndarray, data: Cysteines) -> np.ndarray:
    """100 for each cysteine that is classified correctly, and 0 for the others."""
    return 100.0 * ((odds > 0) == data.bonded)


def mean_and_error(values: np.ndarray, data: Cysteines) -> tuple[float, float]:
    """The mean and its standard error. A chain's cysteines err together, so count chains."""
    totals = pd.Series(values - values.mean()).groupby(data.chain).sum()
    return values.mean(), totals.std() * np.sqrt(len(totals)) / len(values)


def accuracies(results: Mapping[str, np.ndarray], data: Cysteines) -> pd.DataFrame:
    rows = {name: mean_and_error(correct(odds, data), data) for name, odds in results.items()}
    return pd.DataFrame(rows, index=["accuracy, %", "standard error"]).T.rename_axis("method")


def errors_above(slide: float, odds: np.ndarray, data: Cysteines) -> float:
    """How many standard errors the accuracy lies above a slide's figure."""
    accuracy, error = mean_and_error(correct(odds, data), data)
    return (accuracy - slide) / error


def lead(odds: np.ndarray, other: np.ndarray, data: Cysteines) -> tuple[float, float]:
    """The paired difference in accuracy, in points, and its standard error."""
    return mean_and_error(correct(odds, data) - correct(other, data), data)


def differences(
    pairs: list[tuple[str, str]], results: Mapping[str, np.ndarray], data: Cysteines
) -> pd.DataFrame:
    rows = [(a, b, *lead(results[a], results[b], data)) for a, b in pairs]
    return pd.DataFrame(rows, columns=["method", "against", "lead, points", "standard error"])
