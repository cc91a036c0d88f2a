"""Declare what each parameter of an estimator may be, and check them all in one call."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Allowed:
    """A kind of value. `a | b` allows either kind."""

    description: str  # completes "<parameter> must be ..."
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(
            f"{self.description} or {other.description}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.description}, not {value!r}.")


def _is_number(value: Any, kind: Any = Real) -> bool:
    is_of_kind = isinstance(value, kind) and not isinstance(value, bool)
    return is_of_kind and bool(-math.inf < value < math.inf)


def one_of(*options: str) -> Allowed:
    return Allowed(
        f"one of {', '.join(map(repr, options))}",
        lambda value: isinstance(value, str) and value in options,
    )


def each(allowed: Allowed) -> Allowed:
    """A flat list, tuple or array of such values, which may be empty."""

    def accepts(values: Any) -> bool:
        is_flat = isinstance(values, list | tuple) or np.ndim(values) == 1
        return is_flat and all(map(allowed.accepts, values))

    return Allowed(f"a sequence in which each is {allowed.description}", accepts)


NONE = Allowed("None", lambda value: value is None)
BOOLEAN = Allowed("True or False", lambda value: isinstance(value, bool | np.bool))
POSITIVE = Allowed("a positive number", lambda value: _is_number(value) and value > 0)
NOT_NEGATIVE = Allowed("a non-negative number", lambda value: _is_number(value) and value >= 0)
COUNT = Allowed("a positive whole number", lambda value: _is_number(value, Integral) and value > 0)
WHOLE = Allowed(
    "a non-negative whole number", lambda value: _is_number(value, Integral) and value >= 0
)
LEVEL = Allowed(
    "a number strictly between 0 and 1", lambda value: _is_number(value) and 0 < value < 1
)


def check_parameters(estimator: Any, allowed: Mapping[str, Allowed]) -> None:
    """Raise a `ValueError` that names the first parameter whose value is not allowed.

    >>> from types import SimpleNamespace
    >>> check_parameters(SimpleNamespace(k=0), {"k": POSITIVE | NONE})
    Traceback (most recent call last):
    ValueError: k must be a positive number or None, not 0.
    """
    for name, kind in allowed.items():
        kind.check(name, getattr(estimator, name))
