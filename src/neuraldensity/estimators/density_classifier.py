"""Bayes' rule over one density estimate for each class."""

from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from neuraldensity.data import inputs
from neuraldensity.estimators.parzen import ParzenWindow
from neuraldensity.estimators.refitting import all_or_nothing
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.models import Saveable


def log_posteriors(log_densities: Array, priors: Array) -> Array:
    """Bayes' rule, in logarithms. Where every density is zero, the priors are all that is known."""
    with np.errstate(divide="ignore"):
        log_priors = np.log(priors)
    joint = log_densities + log_priors
    joint[np.isneginf(joint).all(axis=1)] = log_priors
    return log_softmax(joint, axis=1)


def _exact_values(points: Array, which: Indices) -> Array:
    """A row (column, value, width) for each value that some class has throughout a column."""
    found = set()
    for label in range(which.max() + 1):
        rows = points[which == label]
        found |= {(j, rows[0, j]) for j in np.flatnonzero(np.ptp(rows, axis=0) == 0)}
    exact = []
    for j, value in sorted(found):
        distances = np.abs(points[:, j] - value)
        exact.append((j, value, np.median(distances[distances > 0])))
    return np.reshape(exact, (-1, 3))


def _opened(points: Array, exact: Array, rng: np.random.Generator | None = None) -> Array:
    """Open each exact value into a gap of twice its width, by moving larger values up.

    Rows at the value go to the middle of the gap, or with `rng` are spread over its middle half.
    So they get a density, and stay apart from all other values. No class gains, as all are moved.
    """
    opened = points.copy()
    for column, value, width in exact:
        j = int(column)
        opened[:, j] += width * (1 + np.sign(points[:, j] - value))
        if rng is not None:
            opened[:, j] += width * (points[:, j] == value) * rng.uniform(-0.5, 0.5, len(points))
    return opened


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "score_samples"):
        raise ValueError(f"estimator must be an object with score_samples, not {estimator!r}.")
    for part in [estimator, *clone(estimator).get_params().values()]:
        for name, step in part.steps[:-1] if isinstance(part, Pipeline) else []:
            if step not in (None, "passthrough") and get_tags(step).requires_fit:
                raise ValueError(
                    f"The step {name!r} would be fitted to each class alone, which gives densities "
                    "in different units. Put it outside the classifier, as in "
                    "make_pipeline(StandardScaler(), DensityClassifier(estimator))."
                )


class DensityClassifier(ClassifierMixin, Saveable):
    """Fit a copy of a density estimator to each class, and choose the most probable class.

    A constant column has no density. One that is constant in all the data is ignored (`columns_`
    lists the others). Where one is constant within a class, that value is opened into a short
    stretch of its own, in every class, and larger values move up to make room.

    Parameters
    ----------
    estimator : any estimator whose `score_samples` is a log-density
        By default a cross-validated `ParzenWindow`. The fitted copies are `estimators_`.
    priors : one relative probability for each class, in the order of `classes_`
        By default each class's share of the rows, or of their weight. The result is `priors_`.

    Examples
    --------
    >>> X, y = [[0.1], [0.5], [1.2], [4.0], [4.7], [5.1]], list("aaabbb")
    >>> DensityClassifier().fit(X, y).predict([[1.0], [4.5]]).tolist()
    ['a', 'b']
    """

    stored_as = "density classifier"

    def __init__(self, estimator: Any = None, priors: Any = None) -> None:
        self.estimator = estimator
        self.priors = priors

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Weights are relative; zero drops a row. A failed fit leaves the model as it was."""
        with all_or_nothing(self):
            self._fit(X, y, sample_weight)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        template = ParzenWindow() if self.estimator is None else self.estimator
        _check_estimator(template)
        points = inputs.as_points(self, X, reset=True, flat_ok=False)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(y) != len(points):
            raise ValueError(f"X has {len(points)} rows, but y has {len(y)} labels.")
        weights = np.ones(len(y))
        if sample_weight is not None:
            weights = inputs.check_weights(sample_weight, len(y))
            points, y, weights = (each[weights > 0] for each in (points, y, weights))
        low, high = inputs.finite_range(points, inputs.column_names(self))
        self.classes_, which, counts = np.unique(y, return_inverse=True, return_counts=True)
        if lonely := self.classes_[counts == 1].tolist():
            raise ValueError(f"Class {lonely[0]!r} has 1 sample, which has no density.")
        self.columns_ = np.flatnonzero(low < high)
        if not len(self.columns_):
            raise ValueError("Every column of X is constant: it has no density.")
        points = points[:, self.columns_]
        self.exact_values_ = _exact_values(points, which)
        points = _opened(points, self.exact_values_, np.random.default_rng(0))
        template = clone(template).set_params(**self._column_settings(template))
        self.priors_ = self._checked_priors(np.bincount(which, weights / weights.max()))
        self.estimators_ = []
        for i, label in enumerate(self.classes_.tolist()):
            options = {} if sample_weight is None else {"sample_weight": weights[which == i]}
            try:
                self.estimators_.append(clone(template).fit(points[which == i], **options))
            except ValueError as error:
                raise ValueError(f"In class {label!r}: {error}") from error

    def _column_settings(self, template: Any) -> dict[str, Any]:
        """The estimator's supports and bandwidths, for the columns as it will see them."""
        if len(self.columns_) == self.n_features_in_ and not len(self.exact_values_):
            return {}
        settings: dict[str, Any] = {}
        for path, value in template.get_params().items():
            name = path.split("__")[-1]
            if name == "support" and value is not None:
                ends = inputs.check_support(value, self.n_features_in_)[self.columns_].T
                opened = _opened(ends, self.exact_values_)
                for column, exact, width in self.exact_values_:  # a bound there goes around the gap
                    j = int(column)
                    opened[:, j] += (ends[:, j] == exact) * [-width, width]
                settings[path] = opened.T.tolist()
            elif name == "bandwidth" and np.shape(value) == (self.n_features_in_,):
                settings[path] = np.asarray(value)[self.columns_]
        return settings

    def _checked_priors(self, shares: np.ndarray) -> Array:
        priors = shares if self.priors is None else inputs.as_numbers(self.priors)
        if not (priors.shape == shares.shape and priors.min() >= 0 and 0 < priors.sum() < np.inf):
            raise ValueError(
                f"priors must be {len(shares)} non-negative numbers, one for each class and not "
                f"all zero, not {self.priors!r}."
            )
        return priors / priors.sum()

    def predict_log_proba(self, X: Any) -> Array:
        """The log-probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        points = inputs.as_points(self, X, reset=False, flat_ok=False)
        if len(points):
            inputs.finite_range(points, inputs.column_names(self))
        points = _opened(points[:, self.columns_], self.exact_values_)
        logs = np.column_stack([each.score_samples(points) for each in self.estimators_])
        return log_posteriors(logs, self.priors_)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Any:
        """The most probable class."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _store(self) -> Stored:
        return {
            "classes": self.classes_,
            "columns": self.columns_,
            "exact_values": self.exact_values_,
            "priors": self.priors_,
            "densities": self.estimators_,
        }

    def _restore(self, stored: Stored) -> None:
        self.classes_, self.columns_ = stored["classes"], stored["columns"]
        self.priors_, self.estimators_ = stored["priors"], stored["densities"]
        self.exact_values_ = stored["exact_values"]
