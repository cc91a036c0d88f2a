"""The columns and rows that a report is about, with an account of all the others."""

import unicodedata

import numpy as np
import pandas as pd

from neuraldensity.report.options import DataError, Options, listed, quoted
from neuraldensity.report.reader import cells as cell
from neuraldensity.report.reader.dataset import Dataset, make_dataset
from neuraldensity.report.reader.layout import Table
from neuraldensity.report.reader.notation import Reading, read_column
from neuraldensity.report.reader.roles import why_an_identifier

ROWS_BEFORE_A_BARE_TOTAL = 10  # among fewer, a sum can be chance
SUM_TOLERANCE = 1e-6
MOST_COLUMNS = 500  # that are examined


def select(name: str, table: Table, options: Options) -> Dataset:
    """The columns that `options` names; by default, all that hold measurements or counts."""
    asked = list(dict.fromkeys(find_column(table, wanted, options) for wanted in options.columns))
    weighing = [find_column(table, options.weights, options)] if options.weights else []
    candidates = asked or [column for column in table.columns if column not in weighing]
    if len(candidates) > MOST_COLUMNS:
        choices = f"Give {options.spell('columns')} from: {listed(candidates)}."
        raise DataError(f"The table has {len(candidates):,} columns, which is too many. {choices}")
    readings = _read_columns(table, candidates + weighing, options)
    numeric = [column for column in candidates if readings[column].holds_numbers]
    values = pd.DataFrame({column: readings[column].values for column in readings}, table.rows)

    row_notes = list(table.notes)
    if _ends_in_a_total(values[numeric], table):
        row_notes.append(f"Row {table.rows[-1]} was left out: it is the sum of the rows above.")
        values = values.iloc[:-1]
    set_aside = {
        column: f"Column {quoted(column)} is set aside: {reason}"
        for column in candidates
        if (reason := _why_set_aside(column, values[column], readings[column], options))
    }
    used = [column for column in candidates if column not in set_aside]
    _refuse_problems(readings, set_aside)
    if not used:
        nothing = "No column of measurements was found."
        raise DataError("\n".join([nothing, *set_aside.values(), *row_notes]))

    notes = [*set_aside.values(), *_reading_notes(readings, used, options)]
    if others := [column for column in table.columns if column not in readings]:
        notes.append(f"Columns not chosen: {listed(others)}.")
    weights = values[weighing[0]] if weighing else None
    return make_dataset(name, values[used], weights, numeric, options, notes + row_notes)


def _refuse_problems(readings: dict[str, Reading], set_aside: dict[str, str]) -> None:
    """One message has them all, and also tells how to bring back a column that is set aside."""
    problems, advice = [], []
    for name, reading in readings.items():
        if name not in set_aside:
            problems += [f"Column {quoted(name)}: {problem}" for problem in reading.problems]
        elif reading.holds_numbers and reading.problems:
            advice.append(set_aside[name])
    if problems:
        raise DataError("\n".join(problems + advice))


def _reading_notes(readings: dict[str, Reading], used: list[str], options: Options) -> list[str]:
    notes = [f"Column {quoted(name)} {note}." for name in used for note in readings[name].notes]
    found = set().union(*(reading.marks_found for reading in readings.values()))
    unmatched = [mark for mark in options.missing if mark not in found]
    return notes + [f"{options.spell('missing', mark)} matched nothing." for mark in unmatched]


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


def _why_set_aside(name: str, column: pd.Series, reading: Reading, options: Options) -> str:
    """A column that was asked for stays, unless it is constant. Its problems then stop the run."""
    values, is_asked = column.dropna().to_numpy(), bool(options.columns)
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
