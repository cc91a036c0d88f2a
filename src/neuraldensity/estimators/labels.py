"""From class labels to the code vectors that the GBPN learns from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.papers.gbpn import ANY_CODES, BITS, UNIT_CODES, Samples
from neuraldensity.storage.archive import Stored

# Every sample touches every class's weights, and more classes come with more rows, so the time of
# a fit grows with their square.
MAX_CLASSES = 5000
STORED_OUTPUTS = {"bits": BITS, "unit codes": UNIT_CODES, "any codes": ANY_CODES}


class Coding(NamedTuple):
    """How `y` becomes output strings."""

    classes: np.ndarray  # for binary strings, the numbers of the bits
    codes: Array | None  # a row for each class, or None if `y` holds binary strings itself
    generating_function: int

    @classmethod
    def choose(cls, y: Any, classes: Any, codes: Any, output: str, standardize: bool) -> "Coding":
        """From the first `y`, and the classifier's parameters."""
        if y is None:
            raise ValueError("GBPNClassifier requires y to be passed, but the target y is None.")
        y = np.asarray(y)
        if y.ndim == 2 and y.shape[1] > 1:
            if codes is not None:
                raise ValueError("codes stand for class labels, but a 2-D y is binary strings.")
            _check_count(y.shape[1], "columns")
            return cls(np.arange(y.shape[1]), None, BITS)
        # Each given class is listed twice, lest scikit-learn take them for a regression target.
        labels = column_or_1d(y) if classes is None else np.repeat(np.asarray(classes), 2)
        classes = classes_of(labels)
        _check_count(len(classes), "classes")
        if codes is not None:
            codes = _checked_codes(codes, classes, output)
            if output == "bits":
                return cls(classes, codes, BITS)
            spread = np.sqrt(codes.var(axis=0, ddof=1).sum())  # one for unit vectors
            return cls(classes, codes / spread if standardize else codes, ANY_CODES)
        if output == "softmax":  # unit vectors are never written out: there may be thousands
            return cls(classes, np.empty((len(classes), 0)), UNIT_CODES)
        one_bit = np.array([[0.0], [1.0]])
        return cls(classes, one_bit if len(classes) == 2 else np.eye(len(classes)), BITS)

    @property
    def n_outputs(self) -> int:
        if self.codes is None or self.generating_function == UNIT_CODES:
            return len(self.classes)
        return self.codes.shape[1]

    def samples(self, points: Array, y: Any) -> Samples:
        y = np.asarray(y)
        if y.shape[:1] != (len(points),):
            raise ValueError(
                f"X has {len(points)} rows, but y has the inconsistent shape {y.shape}."
            )
        if self.codes is not None:
            return Samples(points, self._numbers(y), self.codes, self.generating_function)
        if y.shape[1:] != self.classes.shape or not np.isin(y, (0, 1)).all():
            raise ValueError(f"A 2-D y must hold rows of {len(self.classes)} zeros and ones.")
        return Samples(points, np.arange(len(y)), np.array(y, dtype=np.float64, order="C"), BITS)

    def check_same(self, classes: Any) -> None:
        if self.codes is not None and set(np.ravel(classes).tolist()) != set(self.classes.tolist()):
            raise ValueError(f"classes={classes!r} differs from the first call's {self.classes}.")

    def stored(self) -> Stored:
        names = {function: name for name, function in STORED_OUTPUTS.items()}
        output = names[self.generating_function]
        return {"classes": self.classes, "codes": self.codes, "output": output}

    @classmethod
    def from_stored(cls, stored: Stored) -> "Coding":
        return cls(stored["classes"], stored["codes"], STORED_OUTPUTS[stored["output"]])

    def _numbers(self, y: np.ndarray) -> Indices:
        """Each label's place among the classes."""
        y = y if y.ndim == 1 else column_or_1d(y, warn=True)
        try:
            numbers = self.classes.searchsorted(y)
        except TypeError:  # a label that cannot be ordered among the classes, such as None
            numbers = (y[:, None].astype(str) == self.classes.astype(str)).argmax(axis=1)
        unknown = self.classes.take(numbers, mode="clip") != y
        if np.count_nonzero(unknown):
            raise ValueError(
                f"y has the label {y[unknown].tolist()[0]!r}, which is not among the classes "
                f"{self.classes}. List them all as `classes` in the first call to partial_fit."
            )
        return numbers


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


def _check_count(count: int, of_what: str) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"y has {count:,} {of_what}, and GBPNClassifier takes at most {MAX_CLASSES:,}. "
            "Merge the rare ones, or check that y is not an identifier or a measurement."
        )


def _checked_codes(given: Any, classes: np.ndarray, output: str) -> Array:
    if isinstance(given, Mapping):
        given = [given[label] for label in classes.tolist() if label in given]
    codes = np.array(given, dtype=np.float64, order="C")
    if codes.ndim != 2 or not len(codes) == len(np.unique(codes, axis=0)) == len(classes):
        raise ValueError(f"codes needs a different vector for each class of {classes}.")
    if output == "bits" and not np.isin(codes, (0, 1)).all():
        raise ValueError('With output="bits", codes must be zeros and ones.')
    if not np.isfinite(codes).all():
        raise ValueError("codes has missing or infinite values.")
    return codes
