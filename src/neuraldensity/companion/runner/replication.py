"""docs/replication.md, made from the verdicts that the last runs recorded."""

from collections import Counter
from pathlib import Path
from typing import Any

from neuraldensity.companion.runner.pairs import write_if_changed
from neuraldensity.companion.runner.verdicts import recorded

RULE = (
    "A claim **holds** if three quarters of the seeds meet its threshold, **does not hold** if "
    "three quarters miss it, and is **inconclusive** otherwise. It **holds with a stated change** "
    "if the method had to depart from the paper's. Digits after ≈ can differ between processors."
)


def _row(claim: dict[str, Any]) -> str:
    cells = [
        f"{claim['statement']} ({claim['source']})",
        f"**{claim['verdict']}**" + (f": {claim['change']}" if claim["change"] else ""),
        f"{claim['statistic']}, {claim['threshold']}",
        claim["measured"],
    ]
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def replication_page(root: Path) -> str:
    sections, tally = [], Counter[str]()
    for record in recorded(root):
        if found := record.claims:
            tally.update(claim["verdict"] for claim in found)
            heading = f"## [{record.title}](../notebooks/{record.name}.ipynb)"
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
