"""Read the arguments of `marginal` and `conditional`, with errors that name the cause."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from neuraldensity.data import inputs
from neuraldensity.numerics.arrays import Array, Indices


class Given(NamedTuple):
    columns: Indices  # rising
    values: Array  # a row for each case
    is_table: bool


def _position(model: Any, column: Any) -> int:
    """A name comes before a position, as in pandas."""
    names, count = list(getattr(model, "feature_names_in_", [])), model.n_features_in_
    if str(column) in names:
        return names.index(str(column))
    if isinstance(column, Integral) and not isinstance(column, bool) and -count <= column < count:
        return int(column) % count
    known = f"its columns are {names}" if names else "it was fitted without names"
    raise ValueError(
        f"The model has no column {column!r}: {known}, at the positions 0 to {count - 1}."
    )


def _refuse_repeats(model: Any, columns: list[int], complaint: str) -> None:
    if repeated := [column for column in columns if columns.count(column) > 1]:
        raise ValueError(f"The {inputs.column_names(model)[repeated[0]]} {complaint}.")


def read_columns(model: Any, columns: Any) -> Indices:
    """The positions of one column or of several, in the order given."""
    listed = list(columns) if np.iterable(columns) and not isinstance(columns, str) else [columns]
    if not listed:
        raise ValueError("Name at least one column.")
    positions = [_position(model, column) for column in listed]
    _refuse_repeats(model, positions, "is named twice")
    return np.array(positions)


def _by_position(model: Any, given: Any, wanted: Indices) -> list[tuple[int, Any]]:
    if hasattr(given, "items"):
        pairs = [(_position(model, column), values) for column, values in given.items()]
        if isinstance(given, Mapping):
            return pairs
        return [pair for pair in pairs if pair[0] not in wanted]  # a table may hold the answers
    others = np.delete(np.arange(model.n_features_in_), wanted).tolist()
    values = inputs.as_numbers(given)
    if len(others) == 1 and values.ndim < 2:
        return [(others[0], values)]
    if values.ndim not in (1, 2) or values.shape[-1] != len(others):
        raise ValueError(
            f"An array as given must hold all the {len(others)} other columns, in order, but its "
            f"shape is {values.shape}. To give only some, use a dict or a DataFrame."
        )
    return list(zip(others, values.T))


def _checked(values: Any, name: str, support: Array) -> Array:
    try:
        numbers = inputs.as_numbers(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The given {name} must hold numbers. {error}") from error
    if numbers.ndim > 1:
        raise ValueError(
            f"The given {name} must be one number or a flat list, not {numbers.shape}."
        )
    if count := np.count_nonzero(~np.isfinite(numbers)):
        raise ValueError(
            f"The given {name} has {count} missing (NaN) or infinite values. "
            "Leave a column out of given to integrate it out."
        )
    low, high = support
    if (outside := numbers[(numbers < low) | (numbers > high)]).size:
        raise ValueError(
            f"{outside.size} of the given values in {name} lie outside the support "
            f"({low:g}, {high:g}), for example {float(outside[0])!r}."
        )
    return numbers


def read_given(model: Any, given: Any, wanted: Indices) -> Given:
    """From a dict, a Series, a DataFrame, or an array of all the columns that are not `wanted`."""
    pairs = sorted(_by_position(model, given, wanted), key=lambda pair: pair[0])
    columns, names = [column for column, _ in pairs], inputs.column_names(model)
    _refuse_repeats(model, columns, "is given twice")
    _refuse_repeats(model, [*columns, *wanted.tolist()], "is both asked for and given")
    if not columns:
        raise ValueError("given holds no other column. With nothing given, use marginal.")
    values = [_checked(values, names[j], model.support_[j]) for j, values in pairs]
    lengths = sorted({len(each) for each in values if each.ndim})
    if len(lengths) > 1:
        raise ValueError(
            f"The given columns must be equally long, but their lengths are {lengths}."
        )
    if lengths == [0]:
        raise ValueError("given has no rows.")
    return Given(np.array(columns), np.column_stack(np.broadcast_arrays(*values)), bool(lengths))
