"""The command's options as controls on a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets

from neuraldensity.report.options import DataError, Options, join_names, parse_bounds, split_names

LABELS = {
    "columns": "Columns",
    "weights": "Weights",
    "support": "Bounds",
    "decimal": "Decimal mark",
    "thousands": "Thousands mark",
    "missing": "Missing marks",
    "unit": "Units",
    "delimiter": "Delimiter",
    "encoding": "Encoding",
    "header": "Header row",
    "sheet": "Sheet",
    "out": "Folder",
    "seed": "seed",
}
EXAMPLES = {
    "support": "0,inf or 0,1; 0,inf",
    "decimal": ". or ,",
    "thousands": ", or . or a space",
    "missing": "?, -999",
    "unit": "kg",
    "delimiter": "; or tab or space",
    "encoding": "cp1252",
    "header": "1, or 0 for none",
    "sheet": "Sheet2",
}
LOOK = {"style": {"description_width": "16ch"}, "layout": {"width": "46ch"}}


@dataclass(frozen=True)
class PageOptions(Options):
    def spell(self, option: str, value: object = None) -> str:
        label = f"“{LABELS[option]}”"
        return label if value is None else f"{str(value)!r} under {label}"


def text_box(option: str) -> widgets.Text:
    example = f"such as {EXAMPLES[option]}" if option in EXAMPLES else ""
    return widgets.Text(
        description=LABELS[option], placeholder=example, continuous_update=False, **LOOK
    )


def as_typed(option: str, value: Any) -> str:
    """What a reader would type for one of the notebook's parameters."""
    if value is None:
        return ""
    if option == "support":
        is_one_pair = not any(isinstance(end, tuple | list) for end in value)
        pairs = [value] if is_one_pair else [pair or (None, None) for pair in value]
        return "; ".join(f"{low},{high}" for low, high in pairs)
    return join_names(map(str, value)) if isinstance(value, tuple | list) else str(value)


def parse_typed(typed: Mapping[str, str]) -> dict[str, Any]:
    """Fields of `Options`, from the boxes that are filled in."""
    readers = {
        "support": lambda text: [parse_bounds(pair) for pair in text.split(";")],
        "decimal": lambda text: {".": ".", ",": ","}[text.strip()],
        "missing": split_names,
        "unit": split_names,
        "header": int,
    }
    fields = {}
    for option, text in typed.items():
        try:
            if text:
                fields[option] = readers.get(option, str)(text)  # type: ignore[operator]
        except (ValueError, KeyError):
            expected = f"a value such as {EXAMPLES[option]}"
            raise DataError(f"“{LABELS[option]}” takes {expected} and not {text!r}.") from None
    return fields
