"""A notebook's page, and the pictures that it needs."""

import ast
import base64
import json
from html import escape

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from neuraldensity.companion.runner.navigation import is_navigation
from neuraldensity.companion.runner.site.markup import image, markdown, python

WIDE = 750  # pixels; on a phone a wider figure scrolls, since it would shrink past reading
PRESENTERS = ("show", "source", "Claim", "closing_table")
RUN_IT = '<a href="README.html">run the notebook</a>'
STILL_NOTE = f"A still picture of an explorer. For its controls, {RUN_IT}."


class NotebookPage:
    """`body` is the HTML, and `files` the pictures by their paths on the site."""

    def __init__(self, name: str, notebook: NotebookNode) -> None:
        self.name, self.explorers = name, 0
        self.files: dict[str, bytes] = {}
        self.body = "\n".join(map(self._cell, notebook.cells))

    def _cell(self, cell: NotebookNode) -> str:
        if cell.cell_type == "code":
            return "\n".join([_code(cell.source), *map(self._output, cell.outputs)])
        html = markdown(cell.source, "notebooks", cell.get("attachments"))
        return f'<nav class="onward">{html}</nav>' if is_navigation(cell) else html

    def _output(self, output: NotebookNode) -> str:
        data, metadata = output.get("data", {}), output.get("metadata", {})
        if "explorer" in metadata:
            return self._explorer(output) if metadata.explorer == "still" else ""
        if name := metadata.get("figure"):
            path = self._file(f"figures/{name}.png", data["image/png"])
            return f'<a class="scrolls" id="{name}" href="{path}">{_picture(path, output)}</a>'
        if "image/png" in data:
            return _picture(f"data:image/png;base64,{data['image/png']}", output)
        if "text/html" in data:
            return f'<div class="scrolls">{data["text/html"]}</div>'
        if "text/markdown" in data:
            html = markdown(data["text/markdown"], "notebooks")
            return f'<div class="caption">{html}</div>' if "caption" in metadata else html
        return f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"

    def _file(self, path: str, encoded: str) -> str:
        self.files[path] = base64.b64decode(encoded)
        return path

    def _explorer(self, output: NotebookNode) -> str:
        self.explorers += 1
        folder = f"frames/{self.name}_{self.explorers}"
        if frames := output.metadata.get("frames"):
            paths = [self._file(f"{folder}/{i}.png", png) for i, png in enumerate(frames.pictures)]
            controls, still = _controls(frames, paths), paths[frames.start]
        else:
            controls = f'<p class="note">{STILL_NOTE}</p>'
            still = self._file(f"{folder}/still.png", output.data["image/png"])
        picture = _picture(still, output, "The explorer's picture")
        return f'<div class="explorer">{controls}<div class="scrolls">{picture}</div></div>'


def _is_chore(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Name()):
            return True
        case ast.Expr(ast.Call(ast.Name(name))) | ast.Assign(value=ast.Call(ast.Name(name))):
            return name in PRESENTERS
    return False


def _code(source: str) -> str:
    """Folded if it only imports or presents, since its output then says the same."""
    statements = ast.parse(TransformerManager().transform_cell(source)).body
    if statements and all(map(_is_chore, statements)):
        return f'<details class="chore"><summary>Code</summary>{python(source)}</details>'
    return python(source) if source.strip() else ""


def _picture(source: str, output: NotebookNode, description: str = "") -> str:
    width = output.metadata.get("image/png", {}).get("width")
    wide = {"class": "wide", "style": f"--width: {width}px"} if (width or 0) > WIDE else {}
    return image(source, description or output.data.get("text/plain", ""), width=width, **wide)


def _controls(frames: NotebookNode, paths: list[str]) -> str:
    """Hidden until site.js has brought them to life."""
    stops = escape(json.dumps(list(zip(frames.readouts, paths))))
    held = "; ".join(f"{label} = {readout}" for label, readout in frames.held)
    others = f"""<details class="note"><summary>The other controls stay at their start</summary>
{escape(held)}. To move them, {RUN_IT}.</details>"""
    return f"""<div class="controls" data-stops="{stops}" hidden>
<label>{escape(frames.label)}
<input type="range" max="{len(paths) - 1}" value="{frames.start}" autocomplete="off"></label>
<output>{escape(frames.readouts[frames.start])}</output>
<button type="button">Play</button>
{others if held else ""}</div>
<noscript><p class="note">{STILL_NOTE}</p></noscript>"""
