"""The numbers that a report is about: their weights, their bounds, and which form the model."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuraldensity.report.options import Bounds, DataError, Options, join_names, listed, quoted
from neuraldensity.report.reader.roles import is_counted

FEWEST_ROWS = 2


@dataclass(frozen=True)
class Dataset:
    """`values` is indexed by the file's row numbers, and has NaN where a value is missing."""

    name: str
    values: pd.DataFrame
    weights: pd.Series | None
    counted: list[str]  # the categories and small counts
    modelled: list[str]  # the columns of the joint model
    support: dict[str, Bounds]
    notes: list[str]

    def rows(self, names: Iterable[str]) -> tuple[pd.DataFrame, np.ndarray | None]:
        """The rows that have a value in each of these columns, and their weights."""
        values = self.values[list(names)]
        is_complete = values.notna().all(axis=1).to_numpy()
        weights = None if self.weights is None else self.weights.to_numpy()[is_complete]
        return values[is_complete], weights


def make_dataset(
    name: str,
    values: pd.DataFrame,
    weights: pd.Series | None,
    numeric: list[str],
    options: Options,
    later_notes: list[str],
) -> Dataset:
    """`numeric` has the columns of `values`, and those of numbers that were set aside."""
    notes: list[str] = []
    if weights is not None:
        weights = _weights(weights, notes)
        values = values.loc[weights.index]
        if flat := [column for column in values if values[column].nunique() < FEWEST_ROWS]:
            raise DataError(f"{listed(flat)} does not vary among the rows that have a weight.")
    counted = [column for column in values if is_counted(values[column].dropna().to_numpy())]
    notes += _uses(values, counted)
    modelled = _modelled(values, counted, options, notes)
    fitted = [column for column in values if column in modelled or column not in counted]
    support = _support(values[fitted], [list(values), numeric, fitted], options, notes)
    return Dataset(name, values, weights, counted, modelled, support, notes + later_notes)


def _weights(column: pd.Series, notes: list[str]) -> pd.Series:
    name = quoted(str(column.name))
    if (column < 0).any():
        raise DataError(f"Column {name}: the weight in row {(column < 0).idxmax()} is negative.")
    weights = column[column > 0]
    if len(weights) < FEWEST_ROWS:
        raise DataError(f"Column {name}: fewer than {FEWEST_ROWS} rows have a positive weight.")
    notes.append(f"Each row is weighted by {name}.")
    if dropped := len(column) - len(weights):
        notes.append(f"Rows left out for a zero or missing weight: {dropped:,}.")
    return weights


def _uses(values: pd.DataFrame, counted: list[str]) -> list[str]:
    groups = defaultdict(list)
    for name, count in values.count().items():
        use = "The shares of a count or category" if name in counted else "A density"
        blanks = f" ({len(values) - count:,} missing)" if count < len(values) else ""
        groups[f"{use}, from {count:,} of {len(values):,} rows{blanks}"].append(name)
    return [f"{use}: {listed(names)}." for use, names in groups.items()]


def _modelled(
    values: pd.DataFrame, counted: list[str], options: Options, notes: list[str]
) -> list[str]:
    """All the columns that were asked for. By default, the measurements that keep most rows."""
    has_value = values.notna()

    def complete_rows(names: list[str]) -> int:
        return int(has_value[names].all(axis=1).sum())

    measured = [name for name in values if options.columns or name not in counted] or list(values)
    fuller = sorted(measured, key=lambda name: -has_value[name].sum())
    kept = fuller[:1]
    for name in fuller[1:]:
        if 2 * complete_rows([*kept, name]) >= complete_rows(fuller[:1]):
            kept.append(name)
    kept = [name for name in measured if name in kept]
    modelled = measured if options.columns else kept
    rows = complete_rows(modelled)
    without = options.spell("columns", join_names(kept))
    if rows < FEWEST_ROWS:
        raise DataError(
            f"Too few rows have a value in each of {listed(modelled)}. Give {without} instead."
        )

    notes.append(f"The model is of {listed(modelled)}: {rows:,} of {len(values):,} rows are used.")
    if rows < len(values):
        notes.append(f"Rows left out for missing values: {len(values) - rows:,}.")
    sparse = [name for name in measured if name not in kept]
    if sparse and options.columns:
        gain = f"{without} would use {complete_rows(kept):,}"
        notes.append(f"The blanks in {listed(sparse)} cost the model most of its rows: {gain}.")
    elif sparse:
        notes.append(
            f"The model leaves out {listed(sparse)}, whose blanks would cut it to "
            f"{complete_rows(measured):,} rows. {options.spell('columns')} chooses otherwise."
        )
    return modelled


def _support(
    values: pd.DataFrame, listings: list[list[str]], options: Options, notes: list[str]
) -> dict[str, Bounds]:
    """Bounds that are given once for each column may follow any one of `listings`."""
    fitted = list(values)
    if not options.support:
        positive = [name for name in fitted if values[name].min() >= 0]
        if positive:
            notes.append(
                f"No value is negative in {listed(positive)}, so the density is zero below 0. "
                f"{options.spell('support', '-inf,inf')} lifts that."
            )
        return {name: (0 if name in positive else -math.inf, math.inf) for name in fitted}
    if len(options.support) == 1:
        return dict.fromkeys(fitted, options.support[0])
    for names in listings:
        if len(names) == len(options.support):
            return {name: pair for name, pair in zip(names, options.support) if name in fitted}
    raise DataError(
        f"Give {options.spell('support')} once for all columns, or once for each of "
        f"{listed(listings[0])}."
    )
