"""The parts of a notebook: its lesson, its exercises with their solutions, and its audit."""

import re
from itertools import takewhile
from typing import NamedTuple

from nbformat import NotebookNode

EXERCISES_HEADING = "## Exercises"
AUDIT_HEADING = "## The audit"

# Markdown inside <details> is rendered only after a blank line.
EXERCISE = re.compile(
    r"^(?P<question>\*\*Exercise \d.*?)\n\n"
    r"<details><summary>Solution</summary>\n\n(?P<solution>.*?)\n\n</details>",
    re.DOTALL | re.MULTILINE,
)
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


class Exercise(NamedTuple):
    question: str
    solution: str

    @property
    def on_paper(self) -> bool:
        return "(on paper)" in self.question

    @property
    def code(self) -> str:
        return "\n".join(PYTHON_BLOCK.findall(self.solution))


def has_heading(cell: NotebookNode, heading: str) -> bool:
    return cell.cell_type == "markdown" and heading in cell.source.splitlines()


def lesson_code(notebook: NotebookNode) -> list[str]:
    """The code cells that come before the exercises, and that their solutions may rely on."""
    lesson = takewhile(lambda cell: not has_heading(cell, EXERCISES_HEADING), notebook.cells)
    return [cell.source for cell in lesson if cell.cell_type == "code"]


def exercises(notebook: NotebookNode) -> list[Exercise]:
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return [Exercise(*found) for text in prose for found in EXERCISE.findall(text)]
