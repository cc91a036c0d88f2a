"""Which columns of numbers are not measurements."""

import re

import numpy as np
import pandas as pd

from neuraldensity.numerics.arrays import Array

MOST_CATEGORIES = 12
SMALL_COUNT = 20  # nineteen values in twenty are at most this
FEWEST_NUMBERED_ROWS = 5
EXPECTED_TIES = 10  # chance gives none of so many in one column of 20,000
LABEL_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|code|zip|zipcode|postcode|fips|phone|key|sku)\.?$|^id[\W_]|#$"
    r"|^(row ?(names?)?|index|unnamed: 0)$)|[a-z](ID|Id|No|Code)$"
)
# These also name measurements, such as a number of deaths, and so count only for a fixed width.
SERIAL_NAME = re.compile(r"(?i)number$|(^|[\W_])(num|order|invoice|serial|ticket|account)$")
SERIAL_DIGITS = 6
SAMPLED_DATES = 200


def is_whole(values: Array) -> bool:
    return bool(np.all(values == np.rint(values)))


def is_counted(values: Array) -> bool:
    """Whether a few values keep recurring, as those of a category or a small count do."""
    distinct = len(pd.unique(values))
    if 2 * distinct > len(values):
        return False
    is_count = is_whole(values) and values.min() >= 0 and np.quantile(values, 0.95) <= SMALL_COUNT
    return bool(distinct <= MOST_CATEGORIES or is_count)


def _are_dates(values: Array) -> bool:
    written = [f"{value:.0f}" for value in values]
    return bool(pd.to_datetime(written, format="%Y%m%d", errors="coerce").notna().all())


def why_an_identifier(name: str, values: Array, is_zero_padded: bool) -> str:
    """The reason to take whole numbers for labels, or nothing."""
    if not is_whole(values) or len(values) < FEWEST_NUMBERED_ROWS:
        return ""
    distinct, repeats = np.unique(values, return_counts=True)
    if len(distinct) <= MOST_CATEGORIES and is_counted(values):
        return ""
    span, is_unique = distinct[-1] - distinct[0] + 1, len(distinct) == len(values)
    digits = {len(f"{end:.0f}") for end in distinct[[0, -1]]}
    is_rising = bool(np.all(np.diff(values) > 0))
    if span == len(distinct) and np.ptp(repeats) == 0:
        if is_unique and (is_rising or span > MOST_CATEGORIES):
            return "it numbers the rows."
        if not is_unique:
            return "it numbers groups of equally many rows."
    if digits == {8} and _are_dates(distinct[:: 1 + len(distinct) // SAMPLED_DATES]):
        return f"it holds dates, such as {values[0]:.0f}."
    is_long = len(digits) == 1 and min(digits) >= SERIAL_DIGITS
    has_fixed_width = is_long or (is_unique and len(digits) == 1)
    if LABEL_NAME.search(name) or (has_fixed_width and SERIAL_NAME.search(name)):
        return "it holds whole numbers, and is named like an identifier."
    if is_zero_padded:
        return "it holds codes with leading zeros."
    is_crowded = len(values) ** 2 / (2 * span) > EXPECTED_TIES
    if is_unique and (is_crowded or (is_rising and is_long)):
        return "it holds whole numbers that never repeat, as an identifier does."
    return ""
