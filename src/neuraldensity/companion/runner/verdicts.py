"""The record of each notebook's claims, which only a full run of that notebook writes.

The outputs in the .ipynb cannot serve: a reader may clear them, or save a run at small sizes.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from neuraldensity.companion.runner.pairs import Pair, find_pairs, outputs, title, write_if_changed


@dataclass(frozen=True)
class Record:
    name: str
    title: str
    claims: list[dict[str, Any]]


def _path(pair: Pair) -> Path:
    return pair.folder / "verdicts" / f"{pair.name}.json"


def record(pair: Pair, executed: NotebookNode) -> None:
    claims = [claim for output in outputs(executed, "claims") for claim in output.metadata.claims]
    content = {"title": title(executed), "claims": claims}
    text = json.dumps(content, indent=1, ensure_ascii=False, sort_keys=True)
    write_if_changed(_path(pair), f"{text}\n".encode())


def recorded(root: Path) -> list[Record]:
    """The records of the notebooks that have been run, in their order."""
    pairs = [pair for pair in find_pairs(root) if _path(pair).exists()]
    return [Record(pair.name, **json.loads(_path(pair).read_bytes())) for pair in pairs]
