"""docs/replication.md, made from the verdicts that the last runs recorded."""

from pathlib import Path

from neuraldensity.companion.runner.pairs import write_if_changed
from neuraldensity.companion.runner.verdicts import recorded
from neuraldensity.companion.verdicts import page


def replication_page(root: Path) -> str:
    link = "[{0.title}](../notebooks/{0.name}.ipynb)".format
    return page({link(record): record.claims for record in recorded(root)})


def write_replication_page(root: Path) -> None:
    write_if_changed(root / "docs" / "replication.md", replication_page(root).encode())
