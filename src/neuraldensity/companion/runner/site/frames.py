"""A picture for each stop of each explorer's main slider, drawn by running its notebook."""

import nbformat
from nbformat import NotebookNode

from neuraldensity.companion.runner.execution import execute
from neuraldensity.companion.runner.pairs import Pair

# Run first, so that each explorer shows its frames in place of its controls.
SHOW_FRAMES = """
from neuraldensity.companion.explorer import Explorer as _Explorer

def _show_frames(explorer):
    display({"text/plain": "frames"}, metadata={"frames": explorer.frames()}, raw=True)

get_ipython().display_formatter.ipython_display_formatter.for_type(_Explorer, _show_frames)
"""


def _stills(cell: NotebookNode) -> list[NotebookNode]:
    shown = cell.get("outputs", [])
    return [output for output in shown if output.get("metadata", {}).get("explorer") == "still"]


def up_to_last_explorer(notebook: NotebookNode) -> NotebookNode:
    """A copy without the cells that follow, such as the audit. With no explorer it is empty."""
    ends = [number for number, cell in enumerate(notebook.cells, 1) if _stills(cell)]
    lesson = nbformat.from_dict(notebook)
    lesson.cells = lesson.cells[: max(ends, default=0)]
    return lesson


def add_frames(pair: Pair, notebook: NotebookNode) -> None:
    """Put `Explorer.frames()` in the metadata of each still picture of `notebook`."""
    lesson = up_to_last_explorer(notebook)
    if not lesson.cells:
        return
    lesson.cells[0:0] = [nbformat.v4.new_code_cell(SHOW_FRAMES)]
    for cell, run in zip(notebook.cells, execute(pair, lesson, {}).cells[1:]):
        drawn = [out for out in run.get("outputs", []) if "frames" in out.get("metadata", {})]
        for still, output in zip(_stills(cell), drawn):
            still.metadata.frames = output.metadata.frames
