"""A column's cells as numbers, or the reason why they cannot be read without guessing."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neuraldensity.numerics.arrays import Array
from neuraldensity.report.options import Options, listed, quoted
from neuraldensity.report.reader import cells as cell
from neuraldensity.report.reader.cells import Mask, Rows

OTHER_MARK = {".": ",", ",": "."}
MARK_NAMES = {".": "point", ",": "comma"}
EITHER_WAY = rf"{cell.SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}"  # 1.309 is 1309, or a little over one
SHORT_WHOLE_NUMBER = rf"{cell.SIGN}[1-9]\d{{0,2}}"
MOST_MARKS = 10  # more different words than this are not marks for a missing value
REWRITE = "Write such cells as plain numbers, such as -12.5, or leave them empty."
LOWEST_HEADER = 12  # a word that occurs only above this row may be a name


@dataclass
class Reading:
    """`values` has NaN for each cell that is missing or unread."""

    values: Array
    holds_numbers: bool = True
    has_codes: bool = False  # cells such as C536 or <0.5, which no option would turn into numbers
    is_zero_padded: bool = False
    decimal: str = ""  # the decimal mark, if the column's own cells prove it
    is_ambiguous: bool = False
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marks_found: set[str] = field(default_factory=set)  # those of `Options.missing`


def read_column(cells: pa.Array, rows: Rows, options: Options, usual_decimal: str = "") -> Reading:
    """`usual_decimal` is the mark of the file's other columns."""
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        reading = Reading(np.array(cells.to_numpy(zero_copy_only=False), float))
        unread = np.isinf(reading.values)
    elif pa.types.is_large_string(cells.type):
        reading, unread = _read_text(cells, options, usual_decimal)
    else:
        problem = f"it holds values of the type {cells.type}, not numbers."
        return Reading(np.full(len(cells), np.nan), holds_numbers=False, problems=[problem])

    for mark in options.missing:
        if (is_marked := _equals(reading.values, mark, reading.decimal)).any():
            reading.marks_found.add(mark)
            reading.values[is_marked], unread[is_marked] = np.nan, False
    if unread.any():
        reading.values[unread] = np.nan
        _explain(reading, cells.filter(unread).cast(pa.large_string()), rows[unread], options)
    elif np.isnan(reading.values).all():
        reading.holds_numbers, reading.problems = False, ["it has no values."]
    return reading


def _equals(values: Array, mark: str, decimal: str) -> Mask:
    try:
        number = float(mark.replace(",", "." if decimal == "," else ""))
    except ValueError:
        return np.zeros(len(values), bool)
    if number.is_integer() and abs(number) < 2**53:
        return values == number
    with np.errstate(over="ignore"):  # -999.9 that was once a float32 is -999.900024
        return (values == number) | np.isclose(values, float(np.float32(number)), 1e-7, 0)


def _read_text(cells: pa.Array, options: Options, usual_decimal: str) -> tuple[Reading, Mask]:
    reading = Reading(np.full(len(cells), np.nan))
    reading.marks_found = {mark for mark in options.missing if cell.is_one_of(cells, [mark]).any()}
    is_filled = ~cell.is_one_of(cells, [*cell.NO_VALUE, *options.missing])
    digits = _undress(cells.filter(is_filled), options, reading)

    fits = {mark: cell.matches(digits, _number_pattern(mark)) for mark in OTHER_MARK}
    decimal = _decimal_mark(reading, digits, fits, options, usual_decimal)
    plain = digits.filter(fits[decimal])
    if cell.contains(plain, r"[^-+\d.eE]").any() or decimal == ",":
        plain = pc.replace_substring(plain, "−", "-")
        plain = pc.replace_substring_regex(plain, rf"[^-+\deE{decimal}]", "")
        plain = pc.replace_substring(plain, ",", ".")
    reading.values[np.flatnonzero(is_filled)[fits[decimal]]] = plain.cast(pa.float64()).to_numpy()
    reading.is_zero_padded = bool(cell.matches(plain, r"0\d+").any())
    return reading, is_filled & ~np.isfinite(reading.values)


def _number_pattern(decimal: str) -> str:
    group = f"(?:[{OTHER_MARK[decimal]}'’]|{cell.SPACE})"
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    if decimal == ".":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # lakhs and crores
    plain = rf"(?:\d+[{decimal}]?\d*|[{decimal}]\d+){cell.EXPONENT}"
    return rf"{cell.SIGN}(?:{plain}|(?:{grouped})(?:[{decimal}]\d*)?)"


def _undress(cells: pa.Array, options: Options, reading: Reading) -> pa.Array:
    """Take off the units that were given, and one that the column's numbers share."""
    for unit in map(re.escape, sorted(options.unit, key=len, reverse=True)):
        pattern = rf"^({cell.SIGN}){unit}{cell.SPACE}*|{cell.SPACE}*{unit}$"
        cells = pc.replace_substring_regex(cells, pattern, r"\1")
    is_bare = cell.matches(cells, cell.BARE_NUMBER)
    dressed = cells.filter(~is_bare)
    dressed = dressed.filter(cell.is_number(dressed))
    units = _units(dressed)
    if not units:
        return cells
    if len(units) > 1:
        reading.problems.append(f"it mixes {listed(units)}. Write it in one unit.")
    elif is_bare.any():
        reading.problems.append(
            f"only some cells have a unit, as {quoted(dressed[0].as_py())} does. Give "
            f"{options.spell('unit', units[0])} if every value is in that unit."
        )
    reading.has_codes = len(units) > 1 or len(dressed) < is_bare.sum()
    reading.notes.append(f"is in units of {quoted(units[0])}")
    return pc.replace_substring_regex(cells, f"^{cell.DRESSED_NUMBER}$", r"\1\3")


def _units(cells: pa.Array) -> list[str]:
    parts = pc.extract_regex(cells, f"^{cell.DRESSED_NUMBER}$").drop_null()
    found = [
        *parts.field("before").unique().to_pylist(),
        *parts.field("after").unique().to_pylist(),
    ]
    return [unit for unit in dict.fromkeys(found) if unit]


def _decimal_mark(
    reading: Reading, digits: pa.Array, fits: dict[str, Mask], options: Options, usual: str
) -> str:
    """The column's own cells decide, unless some read either way. Then an option comes first."""
    proofs = {mark: np.count_nonzero(fits[mark] & ~fits[OTHER_MARK[mark]]) for mark in fits}
    if any(proofs.values()):
        reading.decimal = max(proofs, key=lambda mark: proofs[mark])
    doubtful = digits.filter(cell.matches(digits, EITHER_WAY))
    given = options.decimal or OTHER_MARK.get(options.thousands, "")
    decimal = (len(doubtful) and given) or reading.decimal or usual
    if decimal == "," and not given and (len(doubtful) or proofs[","]):
        reading.notes.append("has a decimal comma")
    if decimal or not len(doubtful):
        return decimal or "."

    example = doubtful[0].as_py()
    mark = example[-4]
    reading.is_ambiguous = True
    if mark == "," or cell.matches(digits, SHORT_WHOLE_NUMBER).any():
        reading.problems.append(
            f"{example!r} can be read in two ways. Give {options.spell('thousands', mark)} if the "
            f"{MARK_NAMES[mark]} groups thousands, or {options.spell('decimal', mark)} if it is "
            "the decimal mark."
        )
    else:
        advice = f"give {options.spell('thousands', '.')} if it groups thousands"
        reading.notes.append(f"has a decimal point in {example} ({advice})")
    return "."


def _explain(reading: Reading, unread: pa.Array, rows: Rows, options: Options) -> None:
    """Add a problem for each kind of cell that is no number, with all the options that it needs."""
    numbers = reading.values[~np.isnan(reading.values)]
    is_formula = cell.is_one_of(unread, [cell.UNSTORED])
    is_code = cell.contains(unread, r"\p{Nd}")
    is_word = ~(is_formula | is_code)
    is_lettered = is_word & cell.contains(unread, r"\pL")
    reading.holds_numbers = len(numbers) >= len(unread)
    reading.has_codes |= bool(is_code.any() or is_lettered.any() and np.all(numbers % 1 == 0))

    def add(is_kind: Mask, advice: str) -> None:
        if is_kind.any():
            first, others = is_kind.argmax(), is_kind.sum() - 1
            more = f", nor are {others:,} more like it" if others else ""
            cause = f"{quoted(unread[first].as_py())} in row {rows[first]} is not a number{more}."
            reading.problems.append(f"{cause} {advice}")

    words = unread.filter(is_word).unique()
    has_many_words = len(words) > MOST_MARKS
    if is_formula.any():
        reading.problems.append(
            f"{is_formula.sum():,} of its cells, from row {rows[is_formula][0]} on, are formulas "
            "with no stored value. Open the workbook in a spreadsheet and save it again."
        )
    elif not len(numbers) or not reading.holds_numbers and (is_code.any() or has_many_words):
        reading.problems = [f"it holds text, codes or dates, such as {quoted(unread[0].as_py())}."]
        return
    marks = " ".join(options.spell("missing", word) for word in words[:MOST_MARKS].to_pylist())
    advice = REWRITE if has_many_words else f"Give {marks} if that means no value."
    if is_lettered.any() and (last := rows[is_lettered][-1]) <= LOWEST_HEADER < len(numbers):
        advice += f" Give {options.spell('header', last)} if that row holds the names."
    add(is_word, advice)
    add(is_code, REWRITE)
