"""A static site made from the executed notebooks. Mathematics becomes MathML as it is built."""

import base64
import re
from html import escape
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from neuraldensity.companion.pages import page
from neuraldensity.companion.runner.pairs import (
    RunError,
    find_pairs,
    outputs,
    title,
    write_if_changed,
)
from neuraldensity.companion.verdicts import RULE

INTRODUCTION = """# neuraldensity

Can a multilayer perceptron learn a probability distribution? These notebooks rebuild three papers
that say it can: Trentin's Parzen neural network (2006) and soft-constrained MLP (2016), and
Thathachar and Arvind's global Boltzmann perceptron network (1999). They check the papers' claims
over many seeds, and end with an estimator for your own data.

[Notebooks](#notebooks) · [Verdicts](#verdicts) · [Gallery](#gallery)
"""


def _mathml(latex: str, options: dict[str, Any]) -> str:
    if options["display_mode"]:
        # latex2mathml knows the starred form only.
        block = convert(latex.replace("{aligned}", "{align*}"), display="block")
        return f'<div class="scrolls">{block}</div>'
    return convert(latex)


def _python(code: str, language: str = "python", _attributes: str = "") -> str:
    if language != "python":
        return ""
    coloured = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="highlight">{coloured}</pre>'


_MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": _python})
    .enable("table")
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
    .use(anchors_plugin, max_level=3)
)


def markdown(text: str) -> str:
    """HTML whose links to notebooks and to the manual lead to their pages on the site."""
    html = _MARKDOWN.render(text)
    html = re.sub(r'href="(?:\.\./notebooks/)?(\d\d_\w+)\.(?:ipynb|py)', r'href="\1.html', html)
    html = re.sub(r'href="(?:\.\./docs/)?([\w-]+)\.md', r'href="\1.html', html)
    html = html.replace('href="../README.md', 'href="index.html')
    html = html.replace('src="../notebooks/figures/', 'src="figures/')
    return re.sub(r"(?s)<table>.*?</table>", r'<div class="scrolls">\g<0></div>', html)


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    text = escape(output.get("text") or data.get("text/plain", ""))
    if name := output.get("metadata", {}).get("figure"):
        image = f'<img id="{name}" src="figures/{name}.png" alt="{text}">'
        return f'<a href="figures/{name}.png">{image}</a>'
    if "image/png" in data:
        image = f'<img src="data:image/png;base64,{data["image/png"]}" alt="{text}">'
        return f'{image}<p class="note">{text}</p>'
    if "text/html" in data:
        return f'<div class="scrolls">{data["text/html"]}</div>'
    return markdown(data["text/markdown"]) if "text/markdown" in data else f"<pre>{text}</pre>"


def _cell(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        return markdown(cell.source)
    return "\n".join([_python(cell.source), *map(_output, cell.get("outputs", []))])


def _navigation(names: list[str], position: int) -> str:
    def link(name: str, template: str) -> str:
        return f'<a href="{name}.html">{template.format(name.replace("_", " "))}</a>'

    before = link(names[position - 1], "← {}") if position else "<span></span>"
    after = link(names[position + 1], "{} →") if position + 1 < len(names) else "<span></span>"
    return f'<nav>{before}<a href="index.html">Contents</a>{after}</nav>'


def _claim(claim: NotebookNode) -> str:
    details = f"{claim.statistic}, {claim.threshold}. Measured: {claim.measured}."
    change = f" Change: {claim.change}" if claim.change else ""
    return f"""<div class="claim">
<span class="verdict {claim.verdict.replace(" ", "-")}">{claim.verdict}</span>
<div>{markdown(claim.statement)}
<details><summary>{escape(claim.source)}</summary>{markdown(details + change)}</details></div>
</div>"""


def _front_page(notebooks: dict[str, NotebookNode]) -> str:
    links = {name: f"[{title(notebook)}]({name}.html)" for name, notebook in notebooks.items()}
    contents = "\n".join(f"{int(name[:2])}. {link}" for name, link in links.items())
    parts = [markdown(f"{INTRODUCTION}\n## Notebooks\n\n{contents}\n\n## Verdicts\n\n{RULE}")]
    for name, notebook in notebooks.items():
        if found := [output.metadata.claim for output in outputs(notebook, "claim")]:
            parts += [markdown(f"### {links[name]}"), *map(_claim, found)]
    parts += [markdown("## Gallery"), '<div class="gallery">']
    for name, notebook in notebooks.items():
        for output in outputs(notebook, "figure"):
            figure, caption = output.metadata.figure, escape(output.data["text/plain"])
            image = f'<img src="figures/{figure}.png" alt="">'
            parts.append(f'<a href="{name}.html#{figure}">{image}{name[:2]}: {caption}</a>')
    return "\n".join([*parts, "</div>"])


def build_site(root: Path, folder: Path) -> None:
    notebooks = {}
    for pair in find_pairs(root):
        if (saved := pair.saved()) is None:
            raise RunError(f"{pair.name} has no outputs yet. Run ./reproduce.sh {pair.name[:2]}.")
        notebooks[pair.name] = saved

    pages = {"index": ("neuraldensity", _front_page(notebooks))}
    for position, (name, notebook) in enumerate(notebooks.items()):
        navigation = _navigation(list(notebooks), position)
        body = "\n".join([navigation, *map(_cell, notebook.cells), navigation])
        pages[name] = title(notebook), body
        for output in outputs(notebook, "figure"):
            png = base64.b64decode(output.data["image/png"])
            write_if_changed(folder / "figures" / f"{output.metadata.figure}.png", png)
    for path in (root / "docs").glob("*.md"):  # the notebooks link to the manual
        body = markdown(path.read_text(encoding="utf-8"))
        pages[path.stem] = path.stem, f'<nav><a href="index.html">Contents</a></nav>{body}'

    colours = HtmlFormatter().get_style_defs(".highlight")
    for name, (heading, body) in pages.items():
        write_if_changed(folder / f"{name}.html", page(heading, body, colours).encode())
