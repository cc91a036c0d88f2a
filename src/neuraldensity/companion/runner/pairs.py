"""A notebook's two files, read and written so that no edit to either is lost."""

import difflib
import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbformat import NotebookNode

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
PAIRING = {
    "formats": "ipynb,py:percent",
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "tags,-all",
}
NAME_PATTERN = "[0-9][0-9]_*"
TIMINGS = ("execution", "papermill")  # keys of a cell's metadata


class RunError(Exception):
    """A failure whose message is all that the user needs."""


def write_if_changed(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that an interrupt leaves the old version or the new."""
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def title(notebook: NotebookNode) -> str:
    lines = (c.source.splitlines() for c in notebook.cells if c.cell_type == "markdown")
    return next((line[2:] for cell in lines for line in cell if line.startswith("# ")), "Untitled")


def outputs(notebook: NotebookNode | None, kind: str) -> Iterator[NotebookNode]:
    """The outputs whose metadata marks them as a "figure", a "claim" or an "explorer"."""
    for cell in notebook.cells if notebook else []:
        yield from (out for out in cell.get("outputs", []) if kind in out.get("metadata", {}))


def as_script(notebook: NotebookNode) -> str:
    bare = nbformat.v4.new_notebook(metadata={"jupytext": PAIRING, "kernelspec": KERNEL})
    bare.cells = notebook.cells
    return jupytext.writes(bare, fmt="py:percent")


def fingerprint(notebook: NotebookNode) -> str:
    """A digest of what a reader can edit. Both files of a pair in step have the same one."""
    cells = jupytext.reads(as_script(notebook), fmt="py:percent").cells
    inputs = [(c.cell_type, c.source.strip(), c.metadata.get("tags", [])) for c in cells]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def cleaned(notebook: NotebookNode) -> NotebookNode:
    """The notebook without what differs from run to run: times, random ids and live widgets."""
    clean = nbformat.from_dict(notebook)
    clean.nbformat_minor = 5
    clean.metadata = nbformat.from_dict(
        {
            "jupytext": PAIRING,
            "kernelspec": KERNEL,
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
            "neuraldensity": {"inputs": fingerprint(notebook)},
        }
    )
    for number, cell in enumerate(clean.cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata = {
            key: v for key, v in cell.metadata.items() if key not in TIMINGS and v != []
        }
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return clean


def as_json(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(cleaned(notebook)) + "\n").encode()


@dataclass(frozen=True)
class Pair:
    folder: Path
    name: str

    @property
    def script(self) -> Path:
        return self.folder / f"{self.name}.py"

    @property
    def ipynb(self) -> Path:
        return self.folder / f"{self.name}.ipynb"

    def saved(self) -> NotebookNode | None:
        """The .ipynb, with its outputs."""
        return _read(self.ipynb) if self.ipynb.exists() else None

    def edited(self) -> NotebookNode:
        """The cells of whichever file was edited since they were last in step, with the outputs.

        Contents decide and not times, which git and editors change freely.
        """
        saved = self.saved()
        if not self.script.exists():
            return _read(self.ipynb)
        script = _read(self.script)
        if saved is None:
            return script
        last_in_step = saved.metadata.get("neuraldensity", {}).get("inputs")
        if fingerprint(saved) in (last_in_step, fingerprint(script)):
            return _completed(script, saved)
        if fingerprint(script) == last_in_step:
            return saved
        in_script, in_ipynb = (as_script(each).splitlines(True) for each in (script, saved))
        changes = difflib.unified_diff(in_script, in_ipynb, self.script.name, self.ipynb.name, n=1)
        raise RunError(
            f"{''.join(changes)}\n{self.script.name} and {self.ipynb.name} were both edited, and "
            "differ as shown. Bring the edits into the .ipynb, and delete the .py."
        )

    def write(self, notebook: NotebookNode) -> None:
        write_if_changed(self.script, as_script(cleaned(notebook)).encode())
        write_if_changed(self.ipynb, as_json(notebook))


def _completed(script: NotebookNode, saved: NotebookNode) -> NotebookNode:
    """The script's cells with what only an .ipynb holds: outputs, metadata and pasted pictures."""
    notebook = combine_inputs_with_outputs(script, saved)
    pasted = {name: file for c in saved.cells for name, file in c.get("attachments", {}).items()}
    for cell in notebook.cells:
        # jupytext pairs edited cells by their order, so a picture may sit on the wrong one.
        known = pasted | cell.pop("attachments", {})
        shown = {name: file for name, file in known.items() if f"attachment:{name}" in cell.source}
        if shown and cell.cell_type == "markdown":
            cell.attachments = shown
    return notebook


def _read(path: Path) -> NotebookNode:
    try:
        return jupytext.read(path, fmt="py:percent" if path.suffix == ".py" else "ipynb")
    except ValueError as error:
        raise RunError(f"{path.name} cannot be read: {error}") from error


def find_pairs(root: Path, wanted: list[str] | None = None) -> list[Pair]:
    """Every notebook, or those named by number (`4`, `04`), by name or by file."""
    folder = root / "notebooks"
    files = [path for path in folder.glob(NAME_PATTERN) if path.suffix in (".py", ".ipynb")]
    names = sorted({path.stem for path in files})
    chosen = []
    for word in wanted or names:
        matches = [name for name in names if Path(word).stem.zfill(2) in (name, name[:2])]
        if not matches:
            raise RunError(f"There is no notebook {word!r}. Choose from: {', '.join(names)}.")
        chosen += matches
    return [Pair(folder, name) for name in chosen]
