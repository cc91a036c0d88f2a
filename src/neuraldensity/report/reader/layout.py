"""Where the table lies among a file's rows.

The table is the longest run of rows that share a shape: numbers in the same columns. The fullest
row just above it holds the names. Every other row is listed, and never read as data.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from neuraldensity.report.options import DataError, Options, quoted
from neuraldensity.report.reader import cells as cell
from neuraldensity.report.reader.cells import Mask, Rows

SAMPLED_ROWS, SAMPLED_COLUMNS = 500, 100  # these tell the shape
LABEL_COLUMNS = 2  # the first ones, in which a summary may be labelled
MOST_LISTED_ROWS = 40
MOST_LABELLED_ROWS = 10  # if more rows mix words with their numbers, that is the table's shape
WORD_OR_RULE = r"\pL|[-=]{4}|^:?---"
SUMMARY = r"(?i)((grand |sub-? ?)?totals?|sum|mean|average|avg|median)( ?\(.*\))?[.:]?"
FURTHER_SUMMARY = r"(?i)(min|max|count|n|sd|st\.?d\.? ?(dev)?)[.:]?"  # alone, Max may be a name


@dataclass(frozen=True)
class Table:
    """Named columns whose cells are still as written, with each row's number in the file."""

    columns: dict[str, pa.Array]
    rows: Rows
    notes: list[str]


class Grid:
    """A file's rows, counted from zero. Short ones are padded with empty cells."""

    def __init__(self, lists: pa.Array, delimiter: str, notes: list[str]) -> None:
        self.delimiter, self.notes = delimiter, notes
        self._starts = lists.offsets.to_numpy()[:-1]
        self._cells = pc.utf8_trim_whitespace(lists.flatten())
        self.lengths = np.diff(lists.offsets.to_numpy())

        places = np.flatnonzero(cell.as_mask(pc.not_equal(self._cells, "")))
        owners = np.repeat(np.arange(len(lists)), self.lengths)[places]
        self.filled = np.bincount(owners, minlength=len(lists))
        self.reach = np.zeros(len(lists), int)  # the number of cells up to the last filled one
        np.maximum.at(self.reach, owners, places - self._starts[owners] + 1)

    def column(self, place: int, rows: Rows) -> pa.Array:
        indices = pa.array(self._starts[rows] + place, mask=self.lengths[rows] <= place)
        return self._cells.take(indices).fill_null("")

    def row(self, row: int) -> list[str]:
        return self._cells.slice(self._starts[row], self.reach[row]).to_pylist()


def find_table(grid: Grid, options: Options) -> Table:
    filled = np.flatnonzero(grid.filled)
    is_comment = _is_comment(grid, filled)
    rows, comments = filled[~is_comment], filled[is_comment]
    if options.header:
        if options.header - 1 not in filled:
            raise DataError(f"{options.spell('header', options.header)} names a blank row.")
        rows = rows[rows >= options.header]
    if not len(rows):
        raise DataError("The file has no rows of data.")

    numeric = _numeric_places(grid, rows, options)
    body = _longest_run(grid, rows, numeric, options) if numeric else rows[not options.header :]
    if not len(body):
        raise DataError("The file has no rows of data.")
    header = options.header - 1 if options.header else None
    if options.header is None:
        above, remarks = (some[some < body[0]][-SAMPLED_ROWS:] for some in (rows, comments))
        header = _find_header(grid, above, remarks, body, options)
    notes = list(grid.notes)
    if header is None:
        if options.header is None:
            _refuse_numbered_names(grid, body, numeric, options)
        notes.append(f"There is no header. If a row holds names, give {options.spell('header')}.")
    columns = _named_columns(grid, header, body, options)
    is_unread = grid.filled > 0
    is_unread[body if header is None else np.append(body, header)] = False
    notes += _unread_notes(grid, np.flatnonzero(is_unread))
    if blanks := np.count_nonzero(grid.filled[body[0] : body[-1]] == 0):
        notes.append(f"Blank rows passed over: {blanks:,}.")
    return Table(columns, body + 1, notes)


def _is_comment(grid: Grid, rows: Rows) -> Mask:
    first = grid.column(0, rows)
    is_hashed = cell.as_mask(pc.starts_with(first, "#"))
    if not is_hashed.any():
        return is_hashed
    is_code = cell.matches(first, r"#[\w-]+") & (grid.filled[rows] > 1)
    if is_code.mean() > 0.5 and grid.delimiter != " ":  # a column of codes, such as #10001
        is_hashed &= ~is_code
    return is_hashed & ~cell.is_one_of(first, cell.EXCEL_ERRORS)


def _spread(rows: Rows) -> Rows:
    return rows[:: 1 + len(rows) // SAMPLED_ROWS]


def _commonest(values: NDArray) -> int:
    """The greatest, if several are equally common."""
    counts = np.bincount(values)
    return int(np.flatnonzero(counts == counts.max())[-1])


def _numeric_places(grid: Grid, rows: Rows, options: Options) -> dict[int, str]:
    """The columns that hold numbers, each with the pattern of its numbers."""
    some = _spread(rows)
    some = some[len(some) // 2 :]  # titles may outnumber the rows of a small table
    places = {}
    for place in range(min(grid.reach[some].max(), SAMPLED_COLUMNS)):
        cells = grid.column(place, some)
        has_text = cell.contains(cells, r"[\pL\d]") & ~_has_no_value(cells, options)
        if 2 * cell.is_number(cells).sum() >= max(has_text.sum(), 1):
            is_bare = 2 * cell.matches(cells, cell.BARE_NUMBER).sum() > has_text.sum()
            places[place] = (
                cell.BARE_NUMBER if is_bare and not options.unit else cell.DRESSED_NUMBER
            )
    return places


def _has_no_value(cells: pa.Array, options: Options) -> Mask:
    return cell.is_one_of(cells, [*cell.NO_VALUE, cell.UNSTORED, *options.missing])


def _shapes(grid: Grid, rows: Rows, numeric: dict[int, str], options: Options) -> tuple[Mask, Mask]:
    """For each row and each column of numbers: whether the cell is a number, and whether a word."""
    is_number, is_word = np.zeros((2, len(numeric), len(rows)), bool)
    for numbers, words, (place, pattern) in zip(is_number, is_word, numeric.items()):
        cells = grid.column(place, rows)
        numbers[:] = cell.matches(cells, pattern)
        rest = cells.filter(~numbers)
        words[~numbers] = cell.contains(rest, WORD_OR_RULE) & ~_has_no_value(rest, options)
    return is_number, is_word


def _longest_run(grid: Grid, rows: Rows, numeric: dict[int, str], options: Options) -> Rows:
    is_number, is_word = _shapes(grid, rows, numeric, options)
    numbers, words = is_number.sum(axis=0), is_word.sum(axis=0)
    words_are_data = np.count_nonzero(numbers * words) > MOST_LABELLED_ROWS
    is_labelled = is_word[0] & (0 in numeric)
    is_caption = (grid.filled[rows] == 1) & (numbers == 0) & (_commonest(grid.reach[rows]) > 1)
    is_caption[is_caption] = ~_has_no_value(grid.column(0, rows[is_caption]), options)
    fits = ((numbers >= words) & ~is_labelled | (numbers > 0) & words_are_data) & ~is_caption
    if not fits.any():
        return rows[fits]

    # A row of words is a heading, unless it can be data whose values are all 'unknown'.
    is_heading = (words > 0) & (numbers == 0) & (grid.filled[rows] > 1)
    starts_a_table, last_heading = np.zeros(len(rows), bool), None
    for index in np.flatnonzero(is_heading):
        row, cells = rows[index], grid.row(rows[index])
        is_set_off = row == 0 or not grid.filled[row - 1] or grid.lengths[row - 1] < len(cells)
        has_names = words[index] > 1 and len(set(cells)) == len(cells) and not words_are_data
        is_heading[index] = is_set_off or has_names or cells == last_heading
        if is_heading[index] and cells != last_heading:
            starts_a_table[index], last_heading = True, cells

    tables = starts_a_table.cumsum()
    chosen = tables[fits][0] if options.header else _commonest(tables[fits])
    first, last = np.flatnonzero(fits & (tables == chosen))[[0, -1]]
    is_data = ~(is_heading | is_caption & is_labelled)
    return _without_footer(grid, rows[first : last + 1][is_data[first : last + 1]])


def _without_footer(grid: Grid, body: Rows) -> Rows:
    """Subtotals, and last rows that are short or labelled as summaries, fit only by chance."""
    is_short = grid.lengths[body] < _commonest(grid.lengths[body])
    is_subtotal, is_summary, is_further = np.zeros((3, len(body)), bool)
    for place in range(min(LABEL_COLUMNS, grid.reach[body].max())):
        labels = grid.column(place, body)
        is_subtotal |= cell.contains(labels, r"(?i)^sub-? ?total")
        is_summary |= cell.matches(labels, SUMMARY)
        is_further |= cell.matches(labels, FURTHER_SUMMARY)
    kinds = [is_short, is_summary, is_further & is_summary.any()]
    ordinary = np.flatnonzero(~np.any(kinds, axis=0))
    if not len(ordinary):
        return body
    end = ordinary[-1] + 1
    for kind in kinds:  # what also occurs within the table, such as a grade 'average', is data
        if (kind & ~is_subtotal)[: ordinary[-1]].any():
            end = max(end, np.flatnonzero(kind)[-1] + 1)
    return body[:end][~is_subtotal[:end]]


def _names(grid: Grid, row: int) -> list[str]:
    """A row's cells, without the # that `np.savetxt` puts before a header."""
    first, *rest = grid.row(row)
    if grid.delimiter == " " and (not first.strip("#") or first.endswith(":")):
        return rest
    return [first.lstrip("# ") or first, *rest]


def _has_row_names(grid: Grid, body: Rows) -> bool:
    """R writes a first column of distinct labels, with no name above it."""
    labels = grid.column(0, body)
    is_distinct = len(labels.unique()) == len(labels) and not cell.contains(labels, r"\d\.\d").any()
    return grid.delimiter in (" ", "\t") and is_distinct


def _find_header(
    grid: Grid, above: Rows, comments: Rows, body: Rows, options: Options
) -> int | None:
    width = _commonest(grid.reach[body])

    def has_a_name_each(row: int) -> bool:
        names = _names(grid, row)
        widest = width if grid.delimiter == " " else _commonest(grid.lengths[body])
        return width <= len(names) <= widest and not cell.is_number(cell.texts(names)).all()

    candidates = [row for row in above if grid.reach[row] >= min(width, 2)]
    if grid.delimiter == " ":  # every line of prose has cells, so their count must fit
        has_row_names = _has_row_names(grid, body)
        candidates = [
            row
            for row in above
            if has_a_name_each(row) or (has_row_names and grid.reach[row] == width - 1)
        ]
    candidates = candidates or list(filter(has_a_name_each, comments))
    if not candidates:
        return None
    blanks_above = np.cumsum(grid.filled[: body[0]] == 0)

    def merit(row: int) -> tuple[int, ...]:
        names = [name for name in _names(grid, row)[:width] if name and not name.endswith(":")]
        is_aside = all(name[0] in "([<>0123456789" for name in names)  # units, or a damaged value
        is_wanted = cell.is_one_of(cell.texts(names), options.columns).any()
        # A lone name follows its title. A row of names comes before its row of units.
        order = row if width == 1 else -row
        return int(is_wanted), blanks_above[row], len(set(names)), not is_aside, order

    return int(max(candidates, key=merit))


def _refuse_numbered_names(
    grid: Grid, body: Rows, numeric: Iterable[int], options: Options
) -> None:
    """A first row such as 2019, 2020, 2021 has the table's shape, but may well be its header."""

    def counts_up(row: int) -> bool:
        cells = [text for place, text in enumerate(grid.row(row)) if place in numeric and text]
        if len(cells) < 2 or not all(map(str.isdecimal, cells)):
            return False
        return set(np.diff(list(map(float, cells)))) in ({1}, {5}, {10})

    if counts_up(body[0]) and not any(map(counts_up, body[1:SAMPLED_ROWS])):
        raise DataError(
            f"Row {body[0] + 1} may be names or data: {_shown(grid, body[0])}. Give "
            f"{options.spell('header', body[0] + 1)} if it is names, or "
            f"{options.spell('header', 0)} if it is data."
        )


def _named_columns(grid: Grid, header: int | None, body: Rows, options: Options) -> dict:
    reach = grid.reach[body]
    names = [""] * _commonest(reach) if header is None else _names(grid, header)
    if header is None and grid.delimiter != " " or not grid.delimiter:
        names += [""] * (reach.max() - len(names))
    if (reach == len(names) + 1).all() and _has_row_names(grid, body):
        names.insert(0, "")
    # An unquoted delimiter pushes cells to the right. Between spaces, a gap pulls them left.
    is_shifted = reach != len(names) if grid.delimiter == " " else reach > len(names)
    if is_shifted.any():
        row = body[is_shifted][0]
        raise DataError(
            f"Row {row + 1} has {'more' if grid.reach[row] > len(names) else 'fewer'} cells than "
            f"{'the others' if header is None else f'the header in row {header + 1}'}: "
            f"{_shown(grid, row)}. Give each row one cell for each column, and put quotes around "
            f"a cell that holds the delimiter. Or correct {options.spell('delimiter')} or "
            f"{options.spell('header')}."
        )
    columns = {}
    for place, name in enumerate(unique_names(names)):
        cells = grid.column(place, body)
        if names[place] or cell.as_mask(pc.not_equal(cells, "")).any():
            columns[name] = cells
    return columns


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank and repeated names get their column's number."""
    counts = Counter(names)
    unique = [
        name if name and counts[name] == 1 else f"{name} column {number}".strip()
        for number, name in enumerate(names, 1)
    ]
    return unique if len(set(unique)) == len(unique) else unique_names(unique)


def _shown(grid: Grid, row: int) -> str:
    return quoted(f"{grid.delimiter.strip() or ' '}".join(grid.row(row)))


def _unread_notes(grid: Grid, rows: Rows) -> list[str]:
    half = MOST_LISTED_ROWS // 2
    shown = rows if len(rows) <= MOST_LISTED_ROWS else np.r_[rows[:half], rows[-half:]]
    notes = [f"Row {row + 1} was not read as data: {_shown(grid, row)}." for row in shown]
    if len(shown) < len(rows):
        between = f"from row {rows[half] + 1} to row {rows[-half - 1] + 1}"
        notes.insert(half, f"Nor were {len(rows) - len(shown):,} more rows, {between}.")
    return notes
