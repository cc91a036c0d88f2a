"""Columns of numbers from a CSV, TSV, Excel or Parquet file, and what was left out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from zipfile import BadZipFile

import numpy as np
import pandas as pd

HEAD = 300  # rows that decide the layout
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
PLAIN_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# A number in any dress: signs, brackets, separators, a currency before it or a unit after it.
DRESSED_NUMBER = re.compile(
    r"(?:[^\w\s]{0,3}|[A-Z]{3} )\s?\d(?:[\d.,'’]|\s\d{3})*(?:[eE][-+]?\d+)?"
    r"\s?(?:[^\d\s]{1,8}[23]?)?"
)
DAMAGED_NUMBER = re.compile(r"(?i)(?<![\w.])\d|^#|^[-+]?inf(inity)?$|^\W+$")
NUMBER_WITH_COMMAS = re.compile(r"[-+]?(?:\d+(?:\.\d{3})*,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)")


class DataError(ValueError):
    """The file cannot be read without guessing. The message says what settles it."""


@dataclass(frozen=True)
class Format:
    """How a file is written. Each field is an option of `./reproduce.sh data`."""

    decimal: str = "."
    thousands: str = ""
    unit: Sequence[str] = ()
    missing: Sequence[str] = ()
    delimiter: str = ""
    encoding: str = "utf-8"
    header: int | None = None
    sheet: str = ""

    def __post_init__(self) -> None:
        if self.decimal == self.thousands:
            raise DataError("--decimal and --thousands must differ: give both.")

    @property
    def missing_marks(self) -> list[str]:
        return [*MISSING, *(mark.strip().lower() for mark in self.missing)]


@dataclass(frozen=True)
class Dataset:
    """Complete rows of numbers, indexed by their row in the file."""

    name: str
    values: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True)
class DataFile:
    """A table whose cells are still as written, indexed by their row in the file."""

    name: str
    cells: pd.DataFrame
    notes: Sequence[str] = ()
    format: Format = Format()

    def numeric_columns(self) -> list[str]:
        return [name for name, cells in self.cells.items() if _is_numeric(cells, self.format)]

    def select(self, columns: Sequence[str] = ()) -> Dataset:
        """The named columns as numbers; by default, every column that holds numbers."""
        names = list(dict.fromkeys(map(self._find, columns))) or self.numeric_columns()
        if not names:
            problem = f"No column of numbers was found among {_listed(self.cells.columns)}."
            raise DataError(" ".join([problem, *self.notes]))
        values = pd.DataFrame({name: _numbers(self.cells[name], self.format) for name in names})
        layout = list(self.notes)
        if len(values) and _ends_in_totals(values, self.cells.iloc[-1]):
            layout.append(f"Row {values.index[-1]} was left out: it is the sum of the rows above.")
            values = values.iloc[:-1]
        complete = values.dropna()
        if complete.empty:
            raise DataError(f"No row has a value in each of {_listed(names)}.")
        notes = [f"{len(complete):,} of {len(values):,} rows are used, in {_listed(names)}."]
        if len(complete) < len(values):
            counts = [f"{n:,} in {name!r}" for name, n in values.isna().sum().items() if n]
            left_out = len(values) - len(complete)
            notes.append(f"Rows left out for missing values: {left_out:,} ({', '.join(counts)}).")
        if unused := [name for name in self.cells if name not in names]:
            reason = "not chosen" if columns else "that do not hold numbers"
            notes.append(f"Columns {reason}: {_listed(unused)}.")
        return Dataset(self.name, complete, notes + layout)

    def _find(self, wanted: str) -> str:
        if wanted in self.cells:
            return wanted
        matches = [name for name in self.cells if _key(name) == _key(wanted)]
        if len(matches) != 1:
            problem = "Several columns match" if matches else "There is no column"
            choices = _listed(matches or self.cells.columns)
            raise DataError(f"{problem} {wanted!r}. Give --columns from: {choices}.")
        return matches[0]


def _ends_in_totals(values: pd.DataFrame, last_cells: pd.Series) -> bool:
    """Among few rows a sum can be chance, so there the row must also say what it is."""
    last, sums = values.iloc[-1], values.iloc[:-1].sum()
    labelled = last_cells.astype(str).str.contains(r"(?i)total|sum").any()
    matches = np.isclose(last, sums, rtol=1e-6, atol=0) & (sums != 0)
    return bool(matches.all() and (labelled or (values != 0).sum().min() > 10))


def read_file(name: str, content: bytes, format: Format | None = None) -> DataFile:
    """The table in `content`. The ending of `name` tells the kind of file."""
    format, suffix = format or Format(), PurePath(name).suffix.lower()
    if suffix in (".xls", ".ods", ".gz", ".zip"):
        raise DataError(f"{suffix} files are not read: save {name!r} as .csv, .xlsx or .parquet.")
    try:
        if suffix in (".parquet", ".pq"):
            return DataFile(name, _parquet(content), format=format)
        grid, notes = (_excel if suffix in (".xlsx", ".xlsm") else _text)(content, format)
    except DataError:
        raise
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{name!r} cannot be read as {format.encoding} ({error}). If it is text, name its "
            "encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except (ValueError, OSError, BadZipFile, csv.Error) as error:
        raise DataError(f"{name!r} cannot be read: {str(error).strip()}") from error
    cells, layout_notes = _below_header(grid, format)
    return DataFile(name, cells, notes + layout_notes, format)


def _parquet(content: bytes) -> pd.DataFrame:
    frame = pd.read_parquet(io.BytesIO(content))
    frame = frame.reset_index(drop=not any(frame.index.names))
    frame.index, frame.columns = frame.index + 1, _unique([str(name) for name in frame.columns])
    return frame.apply(lambda c: c if c.dtype.kind in "iuf" else c.astype("string").fillna(""))


def _excel(content: bytes, format: Format) -> tuple[pd.DataFrame, list[str]]:
    with pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book:
        sheets = book.sheet_names
        sheet = format.sheet or sheets[0]
        if sheet not in sheets:
            raise DataError(f"There is no sheet {sheet!r}. Give --sheet from: {_listed(sheets)}.")
        grid = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    grid = grid.map(lambda c: str(c).replace(".", format.decimal) if type(c) is float else str(c))
    note = f"Sheet {sheet!r} was read, of {_listed(sheets)}. --sheet chooses another."
    return grid, [note] if len(sheets) > 1 else []


def _text(content: bytes, format: Format) -> tuple[pd.DataFrame, list[str]]:
    text = io.TextIOWrapper(io.BytesIO(content), format.encoding).read().removeprefix("\ufeff")
    lines = [line for line in text.split("\n", HEAD)[:HEAD] if line.strip()]
    if not lines:
        raise DataError("The file has no rows.")
    delimiter = format.delimiter.replace(r"\t", "\t") or _delimiter(lines)
    width = max(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    grid = pd.read_csv(
        io.StringIO(text),
        sep=delimiter,
        names=range(width),
        dtype="string",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return grid, []


def _delimiter(lines: list[str]) -> str:
    """The mark that splits the most lines into the same number of cells, if it splits most."""

    def agreement(mark: str) -> float:
        widths = Counter(map(len, csv.reader(lines, delimiter=mark, skipinitialspace=True)))
        split = widths.total() - widths.pop(1, 0)
        return max(widths.values()) if 2 * split > len(lines) else 0

    # Lines such as 1,5 under no header of two names may be one column. Reading them so is safe,
    # because a comma in a number is refused unless an option explains it.
    with_commas = [line.strip() for line in lines if "," in line]
    one_column = all(map(NUMBER_WITH_COMMAS.fullmatch, with_commas))
    tab_or_semicolon = max("\t;|", key=agreement)
    if one_column or agreement(tab_or_semicolon) >= 0.8 * agreement(","):
        return tab_or_semicolon
    return ","


def _is_numeric(cells: pd.Series, format: Format) -> bool:
    if cells.dtype.kind in "iuf":
        return bool(cells.notna().any())
    filled = cells[~cells.str.lower().isin(format.missing_marks)]
    spread = filled.iloc[:: 1 + len(filled) // HEAD]
    return len(spread) > 0 and spread.map(_looks_like_number).mean() >= 0.5


def _looks_like_number(cell: str) -> bool:
    is_date = re.fullmatch(r"\d{1,2}\.\d{1,2}\.\d{2,4}", cell)
    return bool(DRESSED_NUMBER.fullmatch(cell)) and not is_date


def _header_row(grid: pd.DataFrame, format: Format) -> tuple[int, int]:
    """The header's row, or 0 for none; and the first row that is no title or header."""
    head = grid.head(HEAD)
    numeric = [column for column in head if _is_numeric(head[column].iloc[1:], format)]
    filled = (head != "").sum(axis=1)
    is_number = head[numeric].map(_looks_like_number)
    is_missing = head[numeric].map(lambda cell: cell.lower() in format.missing_marks)
    is_data = (is_number | is_missing).all(axis=1) & is_number.any(axis=1)
    all_words = ~(is_number | is_missing).any(axis=1) & (filled == head.shape[1])
    if all_words.any():  # a shorter row above a full row of words is a title, numbers or not
        is_data &= (head.index > all_words.idxmax()) | (filled == head.shape[1])
    first_data = is_data.idxmax() if is_data.any() else head.index[-1] + 1
    above = filled[filled.index < first_data]
    if head.shape[1] == 1 and numeric:
        # The last line of words, unless it follows another and may be a damaged first value.
        words = above.index[~is_missing.loc[above.index].all(axis=1)]
        damaged = [r for r in words if r - 1 in words and DAMAGED_NUMBER.search(head.loc[r].item())]
        candidates = above[words.difference(damaged)].iloc[-1:]
    else:  # a lone cell at the left is a title
        candidates = above[(above >= min(2, head.shape[1])) | (head.iloc[:, 0] == "")]
    if candidates.empty:
        return 0, first_data if head.shape[1] > 1 else head.index[0]
    return candidates.idxmax(), candidates.idxmax() + 1


def _below_header(grid: pd.DataFrame, format: Format) -> tuple[pd.DataFrame, list[str]]:
    grid = grid.astype("string").fillna("").apply(lambda column: column.str.strip())
    grid.index = grid.index + 1
    filled = grid != ""
    blank = ~filled.any(axis=1)
    if blank.all():
        raise DataError("The file has no rows.")
    grid = grid.loc[~blank, filled.any()]
    if format.header is None:
        header, start = _header_row(grid, format)
    elif format.header and format.header not in grid.index:
        raise DataError(f"--header {format.header} names a row that is blank or absent.")
    else:
        header, start = format.header, format.header + 1

    notes = [] if header else ["There is no header. If a row holds names, give --header ROW."]
    for row, title in grid.loc[: (header or start) - 1].iterrows():
        notes.append(f"Row {row} was read as a title: {' '.join(title).strip()!r}.")
    if count := blank.loc[start:].sum():
        notes.append(f"Blank rows passed over: {count:,}.")
    cells = grid.loc[start:]
    if header:
        # An unquoted comma in a cell pushes the rest of its row past the header's end.
        beyond = filled.loc[start:, grid.columns[grid.loc[header] != ""][-1] + 1 :].any(axis=1)
        if beyond.any():
            raise DataError(
                f"Row {beyond.idxmax()} has more cells than the header in row {header}. Quote any "
                "cell that holds the delimiter, or give --delimiter or --header."
            )
    cells.columns = _unique(list(grid.loc[header]) if header else [""] * grid.shape[1])
    return cells, notes


def _unique(names: list[str]) -> list[str]:
    """Blank and repeated names get their column's number."""
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} column {number}".strip()
        for number, name in enumerate(names, 1)
    ]


def _numbers(cells: pd.Series, format: Format) -> pd.Series:
    if cells.dtype.kind in "iuf":
        marks = pd.to_numeric(pd.Series(list(format.missing)), errors="coerce")
        numbers = cells.astype(float).mask(cells.isin(marks))
        wrong = np.isinf(numbers)
    else:
        missing = cells.str.lower().isin(format.missing_marks)
        text = cells.str.replace("\N{MINUS SIGN}", "-")
        for unit in format.unit:
            text = text.str.removeprefix(unit).str.removesuffix(unit).str.strip()
        if format.thousands:
            mark = "[ \u00a0\u202f]" if format.thousands.isspace() else re.escape(format.thousands)
            tail = f"(?:{re.escape(format.decimal)}[0-9]*)?"
            grouped = text.str.fullmatch(f"[-+]?[0-9]{{1,3}}(?:{mark}[0-9]{{3}})+{tail}")
            text = text.mask(grouped, text.str.replace(mark, "", regex=True))
        if format.decimal != ".":
            text = text.str.replace(".", "?").str.replace(format.decimal, ".")
        plain = text.str.fullmatch(PLAIN_NUMBER) & ~missing
        numbers = text.where(plain).astype("float64[pyarrow]").astype(float)
        wrong = ~missing & ~np.isfinite(numbers)
    if wrong.any():
        row = wrong.idxmax()
        cell = str(cells[row])
        raise DataError(
            f"Column {cells.name!r}, row {row}: {cell!r} is not a plain number "
            f"({wrong.sum():,} such in the column). {_advice(cell)}"
            + (f" If it is a name, give --header {row}." if row == cells.index[0] else "")
        )
    return numbers


def _advice(cell: str) -> str:
    parts = re.fullmatch(r"(\D*?)\s*[-+]?(\d(?:[\d.,'’\s]*\d)?)\s*(\D*[23]?)", cell)
    if not parts or not _looks_like_number(cell) or (parts[1] and parts[3]):
        return f"If it marks a missing value, give --missing={cell!r}; or choose other --columns."
    if parts[3] == "-":
        return "If it is negative, put the minus sign first."
    if unit := parts[1] or parts[3]:
        return f"If {unit!r} is the column's unit, give --unit={unit!r}."
    marks = [" " if mark.isspace() else mark for mark in re.findall(r"\D", parts[2])]
    if marks == [","]:
        return (
            "Give --decimal , if the comma is a decimal mark, --thousands , if it groups "
            "thousands, or --delimiter , if it separates columns."
        )
    if not marks:
        return "Write it in ASCII digits, and below 1e308."
    decimal = "." if marks[0] != "." and marks[-1] != "," or set(marks) == {","} else ","
    return f"If it groups thousands, give --thousands {marks[0]!r} --decimal {decimal!r}."


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))
