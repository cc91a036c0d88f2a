"""A notebook's two files, read and written so that no edit to either is lost."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
PAIRING = {
    "formats": "ipynb,py:percent",
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "tags,-all",
}
# JupyterLab refuses a pair whose .ipynb is newer, unless even their blank lines agree.
KEPT = ("tags", "lines_to_next_cell")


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


def as_script(notebook: NotebookNode) -> str:
    bare = nbformat.v4.new_notebook(metadata={"jupytext": PAIRING, "kernelspec": KERNEL})
    bare.cells = notebook.cells
    return jupytext.writes(bare, fmt="py:percent")


def fingerprint(notebook: NotebookNode) -> str:
    """A digest of what a reader can edit. Both files of a pair in step have the same one."""
    cells = jupytext.reads(as_script(notebook), fmt="py:percent").cells
    inputs = [(c.cell_type, c.source.strip(), c.metadata.get("tags", [])) for c in cells]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def as_json(notebook: NotebookNode) -> bytes:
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
        cell.metadata = {key: v for key, v in cell.metadata.items() if key in KEPT and v != []}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return (nbformat.writes(clean) + "\n").encode()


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
        """The cells of whichever file was edited since the last run.

        Contents decide and not times, which git and editors change freely.
        """
        saved = self.saved()
        if not self.script.exists():
            return _read(self.ipynb)
        script = _read(self.script)
        if saved is None:
            return script
        last_run = saved.metadata.get("neuraldensity", {}).get("inputs")
        if fingerprint(saved) in (last_run, fingerprint(script)):
            return script
        if fingerprint(script) == last_run:
            return saved
        raise RunError(
            f"{self.script.name} and {self.ipynb.name} were both edited since the last run, and "
            f"differ. See how with `jupytext --diff {self.script} {self.ipynb}`, bring the edits "
            "into one file, and delete the other."
        )

    def write(self, notebook: NotebookNode) -> None:
        if not self.script.exists() or fingerprint(_read(self.script)) != fingerprint(notebook):
            write_if_changed(self.script, as_script(notebook).encode())
        write_if_changed(self.ipynb, as_json(notebook))


def _read(path: Path) -> NotebookNode:
    try:
        return jupytext.read(path, fmt="py:percent" if path.suffix == ".py" else "ipynb")
    except ValueError as error:
        raise RunError(f"{path.name} cannot be read: {error}") from error


def find_pairs(root: Path, wanted: list[str] | None = None) -> list[Pair]:
    """Every notebook, or those named by number (`4`, `04`), by name or by file."""
    folder = root / "notebooks"
    files = [path for path in folder.glob("[0-9][0-9]_*") if path.suffix in (".py", ".ipynb")]
    names = sorted({path.stem for path in files})
    chosen = []
    for word in wanted or names:
        matches = [name for name in names if Path(word).stem.zfill(2) in (name, name[:2])]
        if not matches:
            raise RunError(f"There is no notebook {word!r}. Choose from: {', '.join(names)}.")
        chosen += matches
    return [Pair(folder, name) for name in chosen]
