"""Running a notebook through papermill."""

import ast
import base64
import re
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode

from neuraldensity.companion.runner import verdicts
from neuraldensity.companion.runner.navigation import with_navigation
from neuraldensity.companion.runner.pairs import (
    KERNEL,
    Pair,
    RunError,
    as_json,
    fingerprint,
    outputs,
    write_if_changed,
)

PARAMETER_LINE = re.compile(r"^(\w+)\s*[:=].*?(?:#\s*small:\s*(.+))?$", re.MULTILINE)


class Skipped(RunError):
    """The notebook's data is not on this machine."""


class CellFailed(RunError):
    def __init__(self, place: str, error: papermill.PapermillExecutionError) -> None:
        traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
        super().__init__(f"{traceback}\n\n{place} failed: {error.ename}: {error.evalue}")
        self.kind, self.reason = error.ename, error.evalue


def _parameter_lines(notebook: NotebookNode) -> list[tuple[str, str]]:
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    return [line for cell in cells for line in PARAMETER_LINE.findall(cell.source)]


def parameter_names(notebook: NotebookNode) -> list[str]:
    return [name for name, _ in _parameter_lines(notebook)]


def small_parameters(notebook: NotebookNode) -> dict[str, Any]:
    """The values in the `# small: VALUE` comments of the parameters cell."""
    return {name: ast.literal_eval(small) for name, small in _parameter_lines(notebook) if small}


def with_parameters(notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """A copy with the values in a new cell. repr keeps any text as text, where papermill's own
    translation reads braces as templates."""
    notebook = nbformat.from_dict(notebook)
    notebook.metadata.kernelspec = KERNEL
    if parameters:
        tags = [cell.metadata.get("tags", []) for cell in notebook.cells]
        position = 1 + max(i for i, cell_tags in enumerate(tags) if "parameters" in cell_tags)
        source = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
        cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["injected-parameters"]})
        notebook.cells.insert(position, cell)
    return notebook


def execute(pair: Pair, notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """The executed notebook. Nothing is written."""
    place = pair.name

    def note_place(cell: NotebookNode, cell_index: int) -> None:
        nonlocal place
        first_line = cell.source.strip().partition("\n")[0]
        place = f"{pair.name}, cell {cell_index + 1} (`{first_line}`)"

    try:
        return papermill.execute_notebook(
            with_parameters(notebook, parameters),
            None,
            cwd=pair.folder,
            progress_bar={"desc": pair.name, "unit": "cell"},
            request_save_on_cell_execute=False,
            on_cell_start=note_place,
            coalesce_streams=True,
            store_widget_state=False,
            extra_arguments=["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "DataUnavailable":
            raise Skipped(f"Skipped {pair.name} and kept its outputs. {error.evalue}") from error
        raise CellFailed(place, error) from error
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"Interrupted in {place}. Its files are unchanged.") from None
    except RuntimeError as error:  # the kernel died or never started
        raise RunError(f"{place} failed: {error}") from error


def write_figures(notebook: NotebookNode, folder: Path, previous: NotebookNode | None) -> None:
    figures = {out.metadata.figure: out.data["image/png"] for out in outputs(notebook, "figure")}
    for name, encoded in figures.items():
        write_if_changed(folder / f"{name}.png", base64.b64decode(encoded))
    for output in outputs(previous, "figure"):
        if output.metadata.figure not in figures:
            (folder / f"{output.metadata.figure}.png").unlink(missing_ok=True)


def run_in_place(pair: Pair) -> None:
    """The full run, which replaces the pair's outputs, figures and verdicts."""
    notebook = pair.edited()
    executed = execute(pair, notebook, {})
    if fingerprint(pair.edited()) != fingerprint(notebook):
        raise RunError(f"{pair.name} was edited while it ran, so it is left as is. Run it again.")
    write_figures(executed, pair.folder / "figures", previous=pair.saved())
    pair.write(with_navigation(pair, executed))
    verdicts.record(pair, executed)


def run_trial(pair: Pair, parameters: dict[str, Any], small: bool, folder: Path) -> None:
    """A run with other parameters, kept apart from the published outputs."""
    notebook = pair.edited()
    given = {name: parameters[name] for name in parameter_names(notebook) if name in parameters}
    executed = execute(pair, notebook, (small_parameters(notebook) if small else {}) | given)
    trial = Pair(folder, pair.name)
    write_figures(executed, folder / "figures", previous=trial.saved())
    write_if_changed(trial.ipynb, as_json(executed))
