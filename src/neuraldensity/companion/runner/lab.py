"""JupyterLab, set up for reading these notebooks."""

from pathlib import Path, PurePosixPath
from typing import Any

import nbformat
from jupytext import AsyncTextFileContentsManager

from neuraldensity.companion.runner.pairs import NAME_PATTERN, PAIRING, cleaned, find_pairs

SETTINGS = Path(__file__).with_name("lab_settings")
HIDDEN = (f"{NAME_PATTERN}.py", "verdicts", "__pycache__", "*.egg-info")


class Contents(AsyncTextFileContentsManager):
    """Saves a notebook as the runner does.

    So an untouched notebook keeps its bytes, a saved explorer opens as its picture, and the
    runner knows that the two files were in step.
    """

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        if model["type"] == "notebook" and PurePosixPath(path).match(f"{NAME_PATTERN}.ipynb"):
            notebook = nbformat.from_dict(model["content"])
            if notebook.metadata.get("jupytext", {}).get("formats") == PAIRING["formats"]:
                model = model | {"content": cleaned(notebook)}
        return await super().save(model, path)


def lab_options(root: Path) -> list[str]:
    first = [f"--LabApp.default_url=/lab/tree/notebooks/{p.ipynb.name}" for p in find_pairs(root)]
    return [
        *first[:1],
        f"--ServerApp.contents_manager_class={__name__}.{Contents.__name__}",
        *(f"--ContentsManager.hide_globs={pattern}" for pattern in HIDDEN),
        f"--LabApp.app_settings_dir={SETTINGS}",
        f"--ServerApp.tornado_settings=static_custom_path={SETTINGS}",
        "--custom-css",
    ]
