"""The cell of links that ends every notebook."""

import nbformat
from nbformat import NotebookNode

from neuraldensity.companion.runner.pairs import Pair, find_pairs

TAG = "navigation"


def is_navigation(cell: NotebookNode) -> bool:
    return TAG in cell.metadata.get("tags", [])


def with_navigation(pair: Pair, notebook: NotebookNode) -> NotebookNode:
    """A copy that ends in fresh links. They show file names, which outlast edits to titles."""
    names = [other.name for other in find_pairs(pair.folder.parent)]
    position = names.index(pair.name)
    before, after = names[:position][-1:], names[position + 1 :][:1]
    links = [
        *(f"[← Previous: {name.replace('_', ' ')}]({name}.ipynb)" for name in before),
        "[Verdicts](../docs/replication.md)",
        "[Manual](../README.md#The-manual)",
        *(f"[Next: {name.replace('_', ' ')} →]({name}.ipynb)" for name in after),
    ]
    footer = nbformat.v4.new_markdown_cell("---\n" + " ·\n".join(links), metadata={"tags": [TAG]})
    linked = nbformat.from_dict(notebook)
    linked.cells = [*(cell for cell in linked.cells if not is_navigation(cell)), footer]
    return linked
