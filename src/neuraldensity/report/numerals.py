"""Numbers as people write them."""

import math
from collections.abc import Iterable

import numpy as np

SIGNIFICANT = 4
LONGEST_WHOLE, CUT_SHORT = 13, 6  # digits
PLAIN_RANGE = (1e-6, 1e15)  # beyond it, a power of ten is easier to read
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def written(value: float, digits: int = 15) -> str:
    """To so many significant digits, with nothing for a missing value.

    >>> written(48531.7, 4), written(0.00012345, 2), written(2026.0), written(-3.2e-9)
    ('48,530', '0.00012', '2026', '-3.2×10⁻⁹')
    """
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value).replace("inf", "∞")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if value and not PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1]:
        return f"{float(mantissa):.15g}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"
    rounded, decimals = float(f"{mantissa}e{exponent}") + 0.0, max(0, digits - 1 - int(exponent))
    text = f"{rounded:{',' * (abs(rounded) >= 10_000)}.{decimals}f}"  # a year has no comma
    return text.rstrip("0").rstrip(".") if decimals else text


def recognisable(value: float) -> str:
    """A user's own number: as it was written if that is short, and else cut short.

    >>> recognisable(1234567.89), recognisable(1 / 3)
    ('1,234,567.89', '0.333333')
    """
    is_short = float(f"{value:.{LONGEST_WHOLE - 1}e}") == value
    return written(value, LONGEST_WHOLE if is_short else CUT_SHORT)


def digits_for(values: Iterable[float]) -> int:
    """Enough to tell apart numbers that are far from zero, such as a day's timestamps."""
    finite = [value for value in values if math.isfinite(value)]
    spread = np.ptp(finite) if finite else 0
    offset = max(1, np.abs(finite).max() / spread) if spread else 1
    return min(15, SIGNIFICANT + int(np.log10(offset)))
