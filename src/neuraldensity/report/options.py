"""What a user can ask for, and how a message asks for more."""

import csv
import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Bounds = tuple[float, float]

MOST_LISTED = 30
LONGEST_QUOTE = 120


class DataError(ValueError):
    """The file cannot be used without guessing. The message says what settles it."""


@dataclass(frozen=True)
class Options:
    """Each field is an option of the command. An empty one is worked out from the file."""

    columns: Sequence[str] = ()
    weights: str = ""
    support: Sequence[Bounds] = ()
    seed: int = 0
    decimal: str = ""
    thousands: str = ""
    unit: Sequence[str] = ()
    missing: Sequence[str] = ()
    delimiter: str = ""
    encoding: str = "utf-8"
    header: int | None = None
    sheet: str = ""

    def __post_init__(self) -> None:
        if self.decimal and self.decimal == self.thousands:
            raise DataError(f"{self.spell('decimal')} and {self.spell('thousands')} must differ.")
        for name in ("header", "seed"):
            if (getattr(self, name) or 0) < 0:
                raise DataError(f"{self.spell(name)} cannot be negative.")

    def spell(self, option: str, value: object = None) -> str:
        """An option as its user would give it. Notebook 10 names its controls instead."""
        if value is None:
            return f"--{option}"
        joint = "=" if str(value).startswith("-") else " "
        return f"--{option}{joint}{shlex.quote(str(value))}"


def parse_bounds(text: str) -> Bounds:
    """LOW,HIGH, where a side that is empty, `none` or `inf` is open."""
    try:
        low, high = (
            open_side if end.strip().lower() in ("", "none") else float(end)
            for end, open_side in zip(text.split(","), (-math.inf, math.inf), strict=True)
        )
    except ValueError:
        low = high = math.nan
    if not low < high:
        raise DataError(f"{text!r} is not LOW,HIGH with LOW below HIGH. Try 0,1 or 0,inf.")
    return low, high


def split_names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def join_names(names: Iterable[str]) -> str:
    """The inverse of `split_names`."""
    doubled = (name.replace('"', '""') for name in names)
    return ",".join(f'"{name}"' if {",", '"'} & set(name) else name for name in doubled)


def quoted(text: str) -> str:
    """A user's text in a message: short, and with no control character for a terminal to obey."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def listed(names: Iterable[str]) -> str:
    names = list(names)
    rest = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(quoted, names[:MOST_LISTED])) + rest
