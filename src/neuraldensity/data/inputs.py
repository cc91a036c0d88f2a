"""Check what users pass, once for every estimator, with errors that name the cause."""

import sys
import warnings
from collections.abc import Sequence
from itertools import takewhile
from numbers import Real
from traceback import walk_stack
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from neuraldensity.numerics.arrays import Array

Bounds = Sequence[float | None]
Support = Bounds | Sequence[Bounds | None] | None
RandomState = int | np.random.Generator | np.random.RandomState | None

TRANSPOSED = "Rows are samples and columns are variables: transpose a (d, n) array."


class DataWarning(UserWarning):
    """The data has no proper density somewhere, so the estimate there is a convention."""


def warn(message: str) -> None:
    """Warn at the line of the user's code that called into this package."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    ours = takewhile(lambda name: name.partition(".")[0] == "neuraldensity", modules)
    warnings.warn(message, DataWarning, stacklevel=len(list(ours)) + 1)


def generator(random_state: RandomState) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    return np.random.default_rng(random_state)


def child_generators(rng: np.random.Generator, count: int) -> list[np.random.Generator]:
    """Independent generators that follow from the state of `rng`, which moves on.

    `Generator.spawn` ignores the state, and needs a seed sequence that not every generator has.
    """
    return [np.random.default_rng(seed) for seed in rng.integers(2**63, size=(count, 2))]


def _missing_as_nan(data: Any) -> Any:
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(np.float64), np.nan)
    if not hasattr(data, "ndim"):
        data = np.asarray(data)
    dtypes = data.dtypes if hasattr(data, "columns") else [getattr(data, "dtype", None)]
    kinds = {getattr(dtype, "kind", None) for dtype in dtypes}
    if kinds & {"M", "m"}:
        raise ValueError("Dates and durations have no unit: convert them to numbers, such as days.")
    if "O" in kinds and (pandas := sys.modules.get("pandas")):
        missing = pandas.isna(data)
        return data.mask(missing) if hasattr(data, "mask") else np.where(missing, np.nan, data)
    return data


def as_numbers(data: Any) -> Array:
    """Any container as floats of the same shape, with NaN for whatever is missing."""
    return np.asarray(_missing_as_nan(data), dtype=np.float64)


def as_points(estimator: BaseEstimator, X: Any, *, reset: bool, flat_ok: bool = True) -> Array:
    """`X` as an (n, d) array with NaN for missing values, not copied if it is one already.

    Records the columns on the estimator if `reset`, and otherwise compares them with the record.
    """
    X = _missing_as_nan(X)
    if reset and flat_ok and hasattr(X, "to_frame") and X.ndim == 1 and isinstance(X.name, str):
        X = X.to_frame()  # a named Series
    flat = flat_ok and X.ndim < 2
    if flat:
        one_point = not reset and estimator.n_features_in_ > 1
        X = as_numbers(X).reshape((1, -1) if one_point else (-1, 1))
    points: Array = check_array(
        X, dtype=np.float64, order="C", ensure_all_finite=False, ensure_min_samples=int(reset)
    )
    if reset or hasattr(X, "columns") and hasattr(estimator, "feature_names_in_"):
        validate_data(estimator, _with_text_names(X), reset=reset, skip_check_array=True)
    elif points.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"X has {points.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input. {TRANSPOSED}"
        )
    return points


def _with_text_names(X: Any) -> Any:
    """scikit-learn ignores column names that are not text, and so would not notice their order."""
    if not hasattr(X, "set_axis") or X.ndim < 2 or all(type(name) is str for name in X.columns):
        return X
    return X.head(1).set_axis([str(name) for name in X.columns], axis=1)


def column_names(estimator: BaseEstimator) -> list[str]:
    """How messages speak of each column."""
    names = getattr(estimator, "feature_names_in_", range(estimator.n_features_in_))
    return [f"column {name!r}" for name in names]


def finite_range(points: Array, names: Sequence[str]) -> tuple[Array, Array]:
    """Each column's least and greatest value; an error if any value is missing or infinite."""
    low, high = points.min(axis=0), points.max(axis=0)
    faults = [
        f"{np.count_nonzero(~np.isfinite(points[:, j]))} in {names[j]}"
        for j in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high))).tolist()
    ]
    if faults:
        raise ValueError(
            f"X has missing (NaN) or infinite values: {', '.join(faults[:10])}. "
            "Drop or fill those rows."
        )
    return low, high


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    """One finite, non-negative weight for each row, not all zero."""
    weights = as_numbers(sample_weight)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has the wrong length: its shape is {weights.shape} for {n_rows} rows."
        )
    if count := np.count_nonzero(~np.isfinite(weights)):
        raise ValueError(f"sample_weight has {count} missing (NaN) or infinite values.")
    if count := np.count_nonzero(weights < 0):
        raise ValueError(f"sample_weight has {count} negative values.")
    if not weights.any():
        raise ValueError("sample_weight is all zero: at least one weight must be positive.")
    return weights


def check_support(support: Support, n_columns: int) -> Array:
    """`support` as one (low, high) row for each column, with infinities for open sides."""

    def is_pair(item: Any) -> bool:
        sized = hasattr(item, "__len__") and len(item) == 2
        return sized and all(end is None or isinstance(end, Real) for end in item)

    pairs: Any = [support] * n_columns if support is None or is_pair(support) else support
    if not (
        hasattr(pairs, "__len__")
        and len(pairs) == n_columns
        and all(pair is None or is_pair(pair) for pair in pairs)
    ):
        raise ValueError(
            f"support must be (low, high), or one such pair for each of the {n_columns} columns, "
            f"not {support!r}."
        )
    bounds = np.tile([-np.inf, np.inf], (n_columns, 1))
    for row, pair in zip(bounds, pairs, strict=True):
        if pair is not None:
            row[:] = [open_ if end is None else end for open_, end in zip(row, pair, strict=True)]
    if not np.all(bounds[:, 0] < bounds[:, 1]):
        raise ValueError(f"support needs each low end below its high end, not {support!r}.")
    return bounds
