"""The rows of a text file or a workbook, and the columns of a Parquet file."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from clevercsv import Detector

from neuraldensity.report.options import DataError, Options, listed, quoted
from neuraldensity.report.reader.cells import BARE_NUMBER, UNSTORED, is_number, matches, texts
from neuraldensity.report.reader.layout import Grid, Table, find_table, unique_names

NOT_READ = (".xls", ".ods", ".gz", ".zip", ".json")
DELIMITERS = [",", ";", "\t", "|", " "]
DELIMITER_NAMES = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
NO_DELIMITER = "\x1f"  # splits nothing, so that each line is one cell
BATCH = 2000  # rows held as Python strings at once
HEAD_LINES = 300
SNIFFED_LINES, SNIFFED_LETTERS = (5, 40), 20_000


class StrayQuote(Exception):
    """A quotation mark has swallowed the rows below it. The argument is its line."""


def read_table(name: str, content: bytes, options: Options) -> Table:
    """The table in `content`. The ending of `name` tells the kind of file."""
    suffix = PurePath(name).suffix.lower()
    if suffix in NOT_READ:
        raise DataError(f"{suffix} files are not read: save {name!r} as .csv, .xlsx or .parquet.")
    try:
        if suffix in (".parquet", ".pq"):
            return _parquet(content)
        grid = (_workbook if suffix in (".xlsx", ".xlsm") else _text)(content, options)
    except DataError:
        raise
    except (ValueError, KeyError, OSError, BadZipFile, ParseError, csv.Error) as error:
        raise DataError(f"{name!r} cannot be read: {str(error).strip()}") from error
    return find_table(grid, options)


def _parquet(content: bytes) -> Table:
    from pyarrow.parquet import ParquetFile  # slow to import, like openpyxl below

    stored = ParquetFile(pa.BufferReader(content)).read()
    columns = {}
    for name, chunks in zip(unique_names(stored.column_names), stored.columns):
        column = chunks.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_float32(column.type) or pa.types.is_decimal(column.type):
            column = column.cast(pa.large_string()).cast(pa.float64())  # 19.7, not 19.700000763
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = column.cast(pa.large_string()).fill_null("")
        if not name.startswith("__index_level_"):
            columns[name] = column
    return Table(columns, np.arange(1, stored.num_rows + 1), [])


def _workbook(content: bytes, options: Options) -> Grid:
    from openpyxl import load_workbook

    def book(data_only: bool) -> Any:
        return load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)

    def cells_of(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # some programs record a wrong size
        return sheet.iter_rows()

    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        values = book(data_only=True)
        sheets = sorted(values.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        names = [sheet.title for sheet in sheets]
        name = options.sheet or names[0]
        if name not in names:
            choices = f"Give {options.spell('sheet')} from: {listed(names)}."
            raise DataError(f"There is no sheet {name!r}. {choices}")
        rows = [[_cell_text(cell, options) for cell in row] for row in cells_of(values[name])]
        if any(UNSTORED in row for row in rows):
            for row, written in zip(rows, cells_of(book(data_only=False)[name])):
                for place, cell in enumerate(written):
                    if row[place] == UNSTORED and cell.data_type != "f":
                        row[place] = ""
    note = f"Sheet {name!r} was read, of {listed(names)}. {options.spell('sheet')} chooses another."
    notes = [note] if len(names) > 1 else []
    width = max(map(len, rows), default=0)
    return Grid(_as_lists(row + [""] * (width - len(row)) for row in rows), "", notes)


def _cell_text(cell: Any, options: Options) -> str:
    if cell.value is None:  # a styled blank looks like an unstored formula until the second pass
        return UNSTORED if cell.data_type == "n" and hasattr(cell, "row") else ""
    if isinstance(cell.value, float):  # a fourth decimal, so that 1.309 is not taken for 1309
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell.value)).replace(
            ".", options.decimal or "."
        )
    return str(cell.value)


def _text(content: bytes, options: Options) -> Grid:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), options.encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        others = [name for name in ("utf-8", "cp1252", "utf-16") if name != options.encoding]
        raise DataError(
            f"The file cannot be read as {options.encoding} ({error}). Give "
            f"{' or '.join(options.spell('encoding', name) for name in others)} or whichever "
            "encoding it was saved in."
        ) from error
    delimiter = DELIMITER_NAMES.get(options.delimiter.lower(), options.delimiter)
    delimiter = delimiter or _find_delimiter(text, options)
    if len(delimiter) != 1:
        raise DataError(f"{options.spell('delimiter')} takes one character, 'tab' or 'space'.")
    if delimiter == " ":
        text = text.replace("\t", " ")
    notes: list[str] = []
    if "# " in text:
        text = _without_trailing_comments(text, delimiter, notes)
    if '"' in text:
        try:
            return Grid(_as_lists(_quoted_rows(text, delimiter)), delimiter, notes)
        except StrayQuote as stray:
            notes.append(f'The quote (") in line {stray} is not closed, so quotes are plain text.')
    lines = pc.split_pattern(texts([text]), "\n").flatten()
    if delimiter == " ":
        return Grid(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), delimiter, notes)
    return Grid(pc.split_pattern(lines, delimiter), delimiter, notes)


def _as_lists(rows: Iterable[list[str]]) -> pa.Array:
    remaining, kind = iter(rows), pa.list_(pa.large_string())
    batches = iter(lambda: list(islice(remaining, BATCH)), [])
    return pa.chunked_array([pa.array(batch, kind) for batch in batches], kind).combine_chunks()


def _head(text: str) -> list[str]:
    """The first lines that are no comments, with a plain word for each quoted cell."""
    filled = (line[0].strip(" ") for line in re.finditer(r"(?m)^.*\S.*$", text))
    head = "\n".join(islice((line for line in filled if not re.match("#[# ]", line)), HEAD_LINES))
    head = re.sub(r'(?<![^,;|\s])"[^"]*(""[^"]*)*"(?![^,;|\s])', "text", head)
    return re.sub(" +", " ", head.replace("\0", "")).split("\n")


def _find_delimiter(text: str, options: Options) -> str:
    lines = _head(text)
    count = int(np.clip(SNIFFED_LETTERS // (1 + max(map(len, lines))), *SNIFFED_LINES))
    sample = lines[max(0, len(lines) - count) * 3 // 4 :][:count]  # below any title
    dialect = Detector().detect("\n".join(sample), delimiters=DELIMITERS, method="consistency")
    delimiter = dialect.delimiter if dialect else ""
    if not delimiter or 2 * sum(delimiter in line for line in sample) <= len(sample):
        return NO_DELIMITER

    # Lines such as 1,5 or 12 kg are one column, unless another line has a name for each part.
    split = [line for line in lines if delimiter in line]
    one_number = is_number(texts(split)) & matches(texts(split), r"[^,]*(,\d{3})*(,\d+)?[^,]*")
    widths = {line.count(delimiter) for line, is_one in zip(split, one_number) if is_one}
    others = [line for line, is_one in zip(split, one_number) if not is_one]
    is_named = any(line.count(delimiter) in widths for line in others)
    if is_named or len(others) >= one_number.sum() or re.match(rf"# *[^\s,]+{delimiter}", text):
        return delimiter
    is_settled = delimiter in (options.decimal, options.thousands)
    if matches(texts(lines), BARE_NUMBER).all() and not is_settled:
        marks = ["decimal", "thousands"] if delimiter == "," else ["thousands"]
        raise DataError(
            f"{quoted(split[0])} may be one number or several. Give "
            f"{' or '.join(options.spell(mark, delimiter) for mark in marks)} if it is one, or "
            f"{options.spell('delimiter', delimiter)} if it is several."
        )
    return NO_DELIMITER


def _without_trailing_comments(text: str, delimiter: str, notes: list[str]) -> str:
    """Cut off what follows a number and a #, and note it."""
    comment = re.compile(rf"(?!#)((?:.*?{re.escape(delimiter)})?? *[-+]?\d[\d.,eE+-]*)\s+(# .*)")
    lines, cut = text.split("\n"), []
    for index, line in enumerate(lines):
        if "# " in line and (found := comment.fullmatch(line)) and found[1].count('"') % 2 == 0:
            lines[index] = found[1]
            cut.append(found[2])
    if cut:
        notes.append(f"Comments at the ends of lines were not read: {listed(cut)}.")
    return "\n".join(lines)


def _quoted_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = text.split("\n")
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    start = 0
    for row in reader:
        if reader.line_num > start + 1 and _are_two_rows(lines[start : start + 2], delimiter):
            raise StrayQuote(start + 1)
        start = reader.line_num
        yield row


def _are_two_rows(lines: list[str], delimiter: str) -> bool:
    """Whether two lines that a quote has joined have a shape in common."""
    above, below = (line.split(delimiter) for line in lines)
    return len(above) == len(below) and bool(any(is_number(texts(above)) & is_number(texts(below))))
