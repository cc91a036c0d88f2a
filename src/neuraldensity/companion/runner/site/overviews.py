"""The front page, the gallery and the manual's index. Their words come from the README, the
notebooks and the verdicts, so that each is written once."""

import re
from collections import Counter
from html import escape

from nbformat import NotebookNode

from neuraldensity.companion.runner.pairs import RunError, outputs, title
from neuraldensity.companion.runner.site.markup import image, markdown
from neuraldensity.companion.runner.verdicts import Record
from neuraldensity.companion.verdicts import OUTCOMES, tally

Notebooks = dict[str, NotebookNode]


def _section(readme: str, heading: str) -> str:
    found = re.search(rf"(?ms)^## {heading}\n(.*?)(?=^## |\Z)", readme)
    if not found:
        raise RunError(f"The site needs a section '## {heading}' in README.md.")
    return found[1]


def _rows(text: str) -> list[list[str]]:
    """The cells of a Markdown table, below its header and rule."""
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


def _thumbnail(figure: NotebookNode) -> str:
    return image(f"figures/{figure.metadata.figure}.png", figure.data["text/plain"], loading="lazy")


def _cover(notebook: NotebookNode) -> str:
    """The figure of the cell tagged "cover", or else the first."""
    tagged = [cell for cell in notebook.cells if "cover" in cell.metadata.get("tags", [])]
    figures = [*outputs(NotebookNode(cells=tagged), "figure"), *outputs(notebook, "figure")]
    return _thumbnail(figures[0]) if figures else ""


def _badges(counts: Counter[str]) -> str:
    badges = (
        f'<span class="verdict {outcome.replace(" ", "-")}">{outcome}: {counts[outcome]}</span>'
        for outcome in OUTCOMES
        if counts[outcome]
    )
    link = f'<a class="verdicts" href="replication.html">{" ".join(badges)}</a>'
    return f"<p>{link}</p>" if counts else ""


def _finding(row: list[str], notebooks: Notebooks, records: list[Record]) -> str:
    """A row of the README's table, beside the cover of the notebook that tests its paper most."""
    paper, links, finding = row
    counts = {name: Counter[str]() for name in notebooks}
    for record in records:
        for source, outcomes in tally(record.claims).items():
            if paper.startswith(source):
                counts[record.name] += outcomes
    name = max((name for name in notebooks if name in links), key=lambda n: counts[n].total())
    badges = _badges(sum(counts.values(), Counter()))
    words = markdown(f"### {paper[0].upper()}{paper[1:]}\n{finding}\n\nNotebooks {links}", "")
    picture = f'<a href="{name}.html">{_cover(notebooks[name])}</a>'
    return f'<section class="finding"><div>{words}{badges}</div>{picture}</section>'


def front_page(readme: str, notebooks: Notebooks, records: list[Record]) -> str:
    name, introduction, *_ = readme.split("\n\n")
    start = f'<p><a class="start" href="{next(iter(notebooks))}.html">Start reading</a></p>'
    cards = (
        f'<a href="{name}.html">{_cover(notebook)}{int(name[:2])}. {escape(title(notebook))}</a>'
        for name, notebook in notebooks.items()
    )
    return "\n".join(
        [
            markdown(f"{name}\n\n{introduction}", ""),
            start,
            markdown("## What we found", ""),
            *(_finding(row, notebooks, records) for row in _rows(_section(readme, "The papers"))),
            markdown("## Notebooks", ""),
            f'<div class="gallery titles">{"".join(cards)}</div>',
        ]
    )


def gallery(notebooks: Notebooks) -> str:
    parts = [markdown("# Gallery\n\nEach figure leads to its place in its notebook.", "")]
    for name, notebook in notebooks.items():
        cards = [
            f'<a href="{name}.html#{figure.metadata.figure}">{_thumbnail(figure)}'
            f'<span aria-hidden="true">{escape(figure.data["text/plain"])}</span></a>'
            for figure in outputs(notebook, "figure")
        ]
        if cards:
            parts.append(markdown(f"## {int(name[:2])}. {title(notebook)}", ""))
            parts.append(f'<div class="gallery">{"".join(cards)}</div>')
    return "\n".join(parts)


def manual(readme: str, titles: dict[str, str]) -> str:
    """The README's table of the manual, and then any page that it leaves out."""
    table = _section(readme, "The manual")
    others = [f"- [{words}]({path})" for path, words in titles.items() if f"({path})" not in table]
    return markdown("\n".join(["# The manual", table, "See also:", *others]), "")
