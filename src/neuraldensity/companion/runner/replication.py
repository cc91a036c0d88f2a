"""docs/replication.md, made from the verdicts saved in the notebooks."""

from collections import Counter
from pathlib import Path

from nbformat import NotebookNode

from neuraldensity.companion.runner.execution import outputs
from neuraldensity.companion.runner.pairs import find_pairs, write_if_changed

RULE = (
    "A claim **holds** if three quarters of the seeds meet its threshold, **does not hold** if "
    "three quarters miss it, and is **inconclusive** otherwise. It **holds with a stated change** "
    "if the method had to depart from the paper's. Digits after ≈ can differ between processors."
)


def title(notebook: NotebookNode) -> str:
    lines = (c.source.splitlines() for c in notebook.cells if c.cell_type == "markdown")
    return next((line[2:] for cell in lines for line in cell if line.startswith("# ")), "Untitled")


def claims(notebook: NotebookNode | None) -> list[NotebookNode]:
    return [output.metadata.claim for output in outputs(notebook, "claim")]


def _row(claim: NotebookNode) -> str:
    cells = [
        f"{claim.statement} ({claim.source})",
        f"**{claim.verdict}**" + (f": {claim.change}" if claim.change else ""),
        f"{claim.statistic}, {claim.threshold}",
        claim.measured,
    ]
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def replication_page(root: Path) -> str:
    sections, tally = [], Counter[str]()
    for pair in find_pairs(root):
        notebook = pair.saved()
        if notebook and (found := claims(notebook)):
            tally.update(claim.verdict for claim in found)
            heading = f"## [{title(notebook)}](../notebooks/{pair.ipynb.name})"
            header = "| claim | verdict | test | measured |\n| --- | --- | --- | --- |"
            sections += [heading, "\n".join([header, *map(_row, found)])]
    counts = [f"| {verdict} | {count} |" for verdict, count in tally.most_common()]
    opening = [
        "# Replication verdicts",
        "`./reproduce.sh` writes this page from the notebooks' outputs.",
        RULE,
        "\n".join(["| verdict | claims |\n| --- | --- |", *counts]),
    ]
    return "\n\n".join(opening + sections) + "\n"


def write_replication_page(root: Path) -> None:
    write_if_changed(root / "docs" / "replication.md", replication_page(root).encode())
