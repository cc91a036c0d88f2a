"""The rules that every notebook follows, read from its script. See docs/extending.md."""

import ast
import re
from pathlib import Path

import pytest

from neuraldensity.companion import style
from neuraldensity.companion.exercises import (
    AUDIT_HEADING,
    EXERCISES_HEADING,
    exercises,
    has_heading,
    lesson_code,
)
from neuraldensity.companion.lessons.cysteines.dataset import DataUnavailable
from neuraldensity.companion.runner.pairs import find_pairs

ROOT = Path(__file__).parents[1]
LONGEST_CELL = 25
SHORTEST_CAPTION = 12  # words: fewer can name a figure, but not say what to see in it
GREEK = re.compile(
    r"(?i)\\((?:var)?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho"
    r"|sigma|tau|phi|chi|psi|omega))(?![a-z])"
)

pytestmark = pytest.mark.parametrize("pair", find_pairs(ROOT), ids=lambda pair: pair.name)


def code_of(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


def calls(cells, name):
    found = (node for node in ast.walk(ast.parse(code_of(cells))) if isinstance(node, ast.Call))
    return [call for call in found if ast.unparse(call.func).split(".")[-1] == name]


def position(cells, heading):
    places = [place for place, cell in enumerate(cells) if has_heading(cell, heading)]
    assert len(places) == 1, f"expected one {heading!r}"
    return places[0]


def test_the_lessons_cells_are_short(pair):
    for code in lesson_code(pair.edited()):
        assert len(code.strip().splitlines()) <= LONGEST_CELL, code


def test_there_are_three_exercises_and_one_is_on_paper(pair):
    found = exercises(pair.edited())
    assert len(found) == 3
    assert sum(exercise.on_paper for exercise in found) == 1
    for exercise in found:
        assert exercise.on_paper or "assert" in exercise.code, exercise.question


def test_the_audit_follows_the_exercises_and_ends_in_one_table(pair):
    cells = pair.edited().cells
    if not calls(cells, "Claim"):
        assert not any(has_heading(cell, AUDIT_HEADING) for cell in cells)
        return
    start = position(cells, AUDIT_HEADING)
    assert position(cells, EXERCISES_HEADING) < start
    assert re.search(r"takes\s[^.]*\s(second|minute)", cells[start].source), "say how long it takes"
    assert not calls(cells[:start], "Claim")
    assert calls(cells[start:], "audit_seeds")
    assert len(calls(cells, "closing_table")) == 1


def test_every_caption_says_something(pair):
    for call in calls(pair.edited().cells, "show"):
        assert len(ast.unparse(call.args[2]).split()) >= SHORTEST_CAPTION, ast.unparse(call)


def test_every_greek_letter_is_in_the_notation(pair):
    page = (ROOT / "docs" / "notation.md").read_text("utf-8")
    first_column = "".join(re.findall(r"(?m)^\| (.*?) \|", page))
    prose = "".join(cell.source for cell in pair.edited().cells if cell.cell_type == "markdown")
    assert set(GREEK.findall(prose)) <= set(GREEK.findall(first_column))


@pytest.mark.kernel
def test_each_solution_runs_after_the_lesson(pair, monkeypatch):
    notebook = pair.edited()
    position(notebook.cells, EXERCISES_HEADING)
    monkeypatch.chdir(pair.folder)
    monkeypatch.setattr(style, "show", lambda *_: None)
    names = {"display": lambda *_: None}
    try:
        for code in lesson_code(notebook):
            exec(code, names)
    except DataUnavailable as reason:
        pytest.skip(str(reason))
    after_the_lesson = dict(names)
    for exercise in exercises(notebook):
        exec(compile(exercise.code, exercise.question[:14], "exec"), names)
        names.clear()
        names.update(after_the_lesson)
