"""What a cell of text can be: no value, a number in some dress, or a word.

The patterns are in the syntax of RE2, which Arrow runs over a whole column at once.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool]
Rows = NDArray[np.intp]

EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!")
NO_VALUE = ("", "na", "n/a", "nan", "-nan", "null", "none", "<na>", *EXCEL_ERRORS)
UNSTORED = "(a formula with no stored value)"

SIGN = r"[-+−]?"
EXPONENT = r"(?:[eE][-+]?\d+)?"
SPACE = "[ \u00a0\u202f\u2009]"
DIGITS = rf"(?:\d|[.,]\d)(?:[\d.,'’]|{SPACE}\d{{3}})*{EXPONENT}"
CURRENCY = r"[A-Z]{0,2}\p{Sc}"
UNIT = r"(?:[A-Za-z%$]|[^[:ascii:]])[^\d\s]*[23]?"
BARE_NUMBER = SIGN + DIGITS
DRESSED_NUMBER = (
    rf"(?P<sign>{SIGN})(?P<before>(?:{CURRENCY})?){SPACE}?"
    rf"(?P<digits>{BARE_NUMBER}){SPACE}?(?P<after>(?:{UNIT})?)"
)
DOTTED_CODE = r"\d+\.\d{1,2}\.[\d.]+"  # a date or a version


def as_mask(flags: pa.Array) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def contains(cells: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(cells, pattern))


def is_one_of(cells: pa.Array, words: Sequence[str]) -> Mask:
    """Case is ignored."""
    wanted = pa.array([word.strip().lower() for word in words], cells.type)
    return as_mask(pc.is_in(pc.utf8_lower(cells), wanted))


def is_number(cells: pa.Array) -> Mask:
    return matches(cells, DRESSED_NUMBER) & ~matches(cells, DOTTED_CODE)


def texts(cells: Sequence[str]) -> pa.Array:
    return pa.array(cells, pa.large_string())
