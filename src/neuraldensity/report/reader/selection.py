"""The columns and rows that a report is about, with an account of all the others."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuraldensity.report.options import Bounds, DataError, Options, join_names, listed, quoted
from neuraldensity.report.reader import cells as cell
from neuraldensity.report.reader.layout import Table
from neuraldensity.report.reader.notation import Reading, read_column
from neuraldensity.report.reader.roles import is_counted, why_an_identifier

ROWS_BEFORE_A_BARE_TOTAL = 10  # among fewer, a sum can be chance
SUM_TOLERANCE = 1e-6
FEWEST_ROWS = 2
MOST_COLUMNS = 500  # that are examined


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


def select(name: str, table: Table, options: Options) -> Dataset:
    """The columns that `options` names; by default, all that hold measurements or counts."""
    asked = list(dict.fromkeys(find_column(table, wanted, options) for wanted in options.columns))
    weighing = [find_column(table, options.weights, options)] if options.weights else []
    candidates = asked or [column for column in table.columns if column not in weighing]
    if len(candidates) > MOST_COLUMNS:
        choices = f"Give {options.spell('columns')} from: {listed(candidates)}."
        raise DataError(f"The table has {len(candidates):,} columns, which is too many. {choices}")
    readings = _read_columns(table, candidates + weighing, options)
    numeric = [column for column in readings if readings[column].holds_numbers]
    values = pd.DataFrame({column: readings[column].values for column in readings}, table.rows)

    row_notes = list(table.notes)
    if _ends_in_a_total(values[numeric], table):
        row_notes.append(f"Row {table.rows[-1]} was left out: it is the sum of the rows above.")
        values = values.iloc[:-1]
    reasons = {
        column: _why_set_aside(column, values[column], readings[column], bool(asked), options)
        for column in candidates
    }
    used = [column for column in candidates if not reasons[column]]
    set_aside = {c: f"Column {quoted(c)} is set aside: {why}" for c, why in reasons.items() if why}
    column_notes = list(set_aside.values())
    problems = [
        f"Column {quoted(column)}: {problem}"
        for column in dict.fromkeys(used + weighing)
        for problem in readings[column].problems
    ]
    if problems:
        unsettled = [set_aside[c] for c in numeric if c in set_aside and readings[c].problems]
        raise DataError("\n".join(problems + unsettled))
    if not used:
        raise DataError(
            "\n".join(["No column of measurements was found.", *column_notes, *row_notes])
        )

    column_notes += [f"Column {quoted(c)} {note}." for c in used for note in readings[c].notes]
    if asked and (others := [c for c in table.columns if c not in asked + weighing]):
        column_notes.append(f"Columns not chosen: {listed(others)}.")
    found = set().union(*(reading.marks_found for reading in readings.values()))
    for mark in [mark for mark in options.missing if mark not in found]:
        column_notes.append(f"{options.spell('missing', mark)} matched nothing.")

    weights = _weights(values[weighing[0]], row_notes) if weighing else None
    values = values[used] if weights is None else values.loc[weights.index, used]
    counted = [column for column in used if is_counted(values[column].dropna().to_numpy())]
    notes = _uses(values, counted)
    modelled = _modelled(values, counted, options, notes)
    listings = [used, candidates if asked else [c for c in candidates if c in numeric]]
    support = _support(values, listings, counted, modelled, options, notes)
    return Dataset(
        name, values, weights, counted, modelled, support, notes + column_notes + row_notes
    )


def find_column(table: Table, wanted: str, options: Options) -> str:
    def key(name: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", name).lstrip("# ").split()).casefold()

    if wanted in table.columns:
        return wanted
    matches = [name for name in table.columns if key(name) == key(wanted)]
    if len(matches) != 1:
        problem = "Several columns match" if matches else "There is no column"
        choices = f"Choose from: {listed(matches or table.columns)}."
        layout = [] if matches else table.notes
        raise DataError("\n".join([f"{problem} {quoted(wanted)}. {choices}", *layout]))
    return matches[0]


def _read_columns(table: Table, names: list[str], options: Options) -> dict[str, Reading]:
    """A column that reads in two ways follows the others, if they all agree."""

    def read(name: str, usual_decimal: str = "") -> Reading:
        return read_column(table.columns[name], table.rows, options, usual_decimal)

    readings = {name: read(name) for name in names}
    if ambiguous := [name for name in names if readings[name].is_ambiguous]:
        everything = (readings.get(name) or read(name) for name in [*table.columns][:MOST_COLUMNS])
        marks = {reading.decimal for reading in everything if not reading.problems} - {""}
        if len(marks) == 1:
            readings |= {name: read(name, *marks) for name in ambiguous}
    return readings


def _ends_in_a_total(values: pd.DataFrame, table: Table) -> bool:
    above, last = values.iloc[:-1], values.iloc[-1]
    last_cells = cell.texts([str(cells[-1]) for cells in table.columns.values()])
    is_labelled = cell.contains(last_cells, r"(?i)\b(totals?|sum)\b").any()
    with np.errstate(over="ignore", invalid="ignore"):
        is_sum = np.isclose(last, above.sum(), rtol=SUM_TOLERANCE, atol=0) & (last != 0)
    is_long = (above.abs() > 0).sum() >= ROWS_BEFORE_A_BARE_TOTAL
    # Terms of both signs can add up to an ordinary value, so there every column must be a sum.
    is_telling = (above.min() >= 0) | (is_sum.sum() == last.count() > 1) | (last > above.max())
    return bool((is_sum & (is_labelled | (is_long & is_telling))).any())


def _why_set_aside(
    name: str, column: pd.Series, reading: Reading, is_asked: bool, options: Options
) -> str:
    """A column that was asked for stays, unless it is constant. Its problems then stop the run."""
    values = column.dropna().to_numpy()
    if is_asked and reading.problems:
        return ""
    if not reading.holds_numbers or reading.has_codes:
        return " ".join(reading.problems)
    if len(values) == 0 or values.min() == values.max():
        constant = f"it is constant at {values[0]:.15g}." if len(values) else "it has no values."
        return " ".join([constant, *reading.problems])
    if not is_asked and (reason := why_an_identifier(name, values, reading.is_zero_padded)):
        return f"{reason} To use it, choose it with {options.spell('columns')}."
    return ""


def _weights(column: pd.Series, notes: list[str]) -> pd.Series:
    name = quoted(str(column.name))
    if (column < 0).any():
        raise DataError(f"Column {name}: the weight in row {(column < 0).idxmax()} is negative.")
    weights = column[column > 0]
    if len(weights) < FEWEST_ROWS:
        raise DataError(f"Column {name}: fewer than {FEWEST_ROWS} rows have a positive weight.")
    notes.insert(0, f"Each row is weighted by {name}.")
    if dropped := len(column) - len(weights):
        notes.insert(1, f"Rows left out for a zero or missing weight: {dropped:,}.")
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
    values: pd.DataFrame,
    listings: list[list[str]],
    counted: list[str],
    modelled: list[str],
    options: Options,
    notes: list[str],
) -> dict[str, Bounds]:
    """Bounds that are given once for each column may follow any one of `listings`."""
    fitted = [name for name in values if name in modelled or name not in counted]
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
    for names in [*listings, fitted]:
        if len(names) == len(options.support):
            return dict(zip(names, options.support))
    raise DataError(
        f"Give {options.spell('support')} once for all columns, or once for each of "
        f"{listed(values)}."
    )
