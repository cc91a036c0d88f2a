"""From class labels to the code vectors that the GBPN learns from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from neuraldensity.numerics.arrays import Array
from neuraldensity.papers.boltzmann import ANY_CODES, BITS, UNIT_CODES, Indices


def classes_of(labels: np.ndarray) -> np.ndarray:
    if labels.dtype.kind in "fO":
        missing = [label is None or str(label) in ("nan", "<NA>") for label in set(labels.tolist())]
        if any(missing):
            raise ValueError("y has missing (NaN) labels. Drop those rows.")
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError(
            f"There is only one class, {classes}. For partial_fit, list them all as `classes`."
        )
    return classes


def class_codes(
    classes: np.ndarray, given: Any, output: str, standardize: bool
) -> tuple[int, Array]:
    """The kind of output, and a code for each class."""
    count = len(classes)
    if given is None and output == "softmax":
        return UNIT_CODES, np.empty((count, 0))  # never written out: there may be thousands
    if given is None:
        return BITS, np.array([[0.0], [1.0]]) if count == 2 else np.eye(count)
    if isinstance(given, Mapping):
        given = [given[label] for label in classes.tolist() if label in given]
    codes = np.array(given, dtype=np.float64, order="C")
    if codes.ndim != 2 or not len(codes) == len(np.unique(codes, axis=0)) == count:
        raise ValueError(f"codes needs a different vector for each class of {classes}.")
    if output == "bits":
        if not np.isin(codes, (0, 1)).all():
            raise ValueError('With output="bits", codes must be zeros and ones.')
        return BITS, codes
    if not np.isfinite(codes).all():
        raise ValueError("codes has missing or infinite values.")
    spread = np.sqrt(codes.var(axis=0, ddof=1).sum())  # one for unit vectors
    return ANY_CODES, codes / spread if standardize else codes


def encode(y: Any, n_rows: int, classes: np.ndarray, codes: Array | None) -> tuple[Indices, Array]:
    """For each sample, the number of its row in a table of codes; and that table."""
    y = np.asarray(y)
    if y.shape[:1] != (n_rows,):
        raise ValueError(f"X has {n_rows} rows, but y has the inconsistent shape {y.shape}.")
    if codes is None:
        if y.shape[1:] != classes.shape or not np.isin(y, (0, 1)).all():
            raise ValueError(f"A 2-D y must hold rows of {len(classes)} zeros and ones.")
        return np.arange(n_rows), np.array(y, dtype=np.float64, order="C")
    y = y if y.ndim == 1 else column_or_1d(y, warn=True)
    try:
        labels = classes.searchsorted(y)
    except TypeError:  # a label that cannot be ordered among the classes, such as None
        labels = (y[:, None].astype(str) == classes.astype(str)).argmax(axis=1)
    unknown = classes.take(labels, mode="clip") != y
    if np.count_nonzero(unknown):
        raise ValueError(
            f"y has the label {y[unknown].tolist()[0]!r}, which is not among the classes "
            f"{classes}. List them all as `classes` in the first call to partial_fit."
        )
    return labels, codes
