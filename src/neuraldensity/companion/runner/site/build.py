"""Every page, in the frame that they share."""

import re
import shutil
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from neuraldensity.companion.runner import verdicts
from neuraldensity.companion.runner.execution import Skipped
from neuraldensity.companion.runner.pairs import Pair, RunError, find_pairs, title, write_if_changed
from neuraldensity.companion.runner.site import overviews
from neuraldensity.companion.runner.site.frames import add_frames
from neuraldensity.companion.runner.site.markup import heading, markdown
from neuraldensity.companion.runner.site.notebook import NotebookPage

ASSETS = Path(__file__).with_name("assets")
MENU = {
    "Notebooks": "index.html#notebooks",
    "Verdicts": "replication.html",
    "Gallery": "gallery.html",
    "Manual": "manual.html",
}
FRONT_TITLE = "Learning probability distributions with a multilayer perceptron"
LONG_PAGE = 4  # headings, from which a page gets a table of contents


def _with_contents(body: str) -> str:
    """The body with a table of contents below its title."""
    headings = re.findall(r'<h([23]) id="([^"]+)">(.*?)</h\1>', body)
    if len(headings) < LONG_PAGE:
        return body
    links = "".join(
        f'<a class="level-{level}" href="#{anchor}">{re.sub(r"</?a( .*?)?>", "", words)}</a>'
        for level, anchor, words in headings
    )
    contents = f'<details class="contents"><summary>Contents</summary><nav>{links}</nav></details>'
    return body.replace("</h1>", f"</h1>\n{contents}", 1)


def _page(title: str, body: str) -> bytes:
    menu = "".join(f'<a href="{address}">{name}</a>' for name, address in MENU.items())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · neuraldensity</title>
<link rel="stylesheet" href="assets/code.css">
<link rel="stylesheet" href="assets/site.css">
<script defer src="assets/site.js"></script>
</head>
<body>
<header><nav><a class="home" href="index.html">neuraldensity</a>{menu}</nav></header>
<main>
{body}
</main>
</body>
</html>
""".encode()


def _executed(pair: Pair) -> NotebookNode:
    saved = pair.saved()
    code = [c for c in saved.cells if c.cell_type == "code" and c.source.strip()] if saved else []
    if not saved or not all(cell.execution_count for cell in code):
        raise RunError(f"{pair.name} lacks outputs. Run ./reproduce.sh {pair.name[:2]}.")
    return saved


def build_site(root: Path, folder: Path, with_sliders: list[Pair]) -> None:
    """The notebooks in `with_sliders` are run to draw frames. The others keep still pictures."""
    notebooks = {pair.name: _executed(pair) for pair in find_pairs(root)}
    for pair in with_sliders:
        try:
            add_frames(pair, notebooks[pair.name])
        except Skipped as skip:
            print(skip)

    sources = [*sorted(root.glob("docs/*.md")), root / "README.md", *root.glob("CHANGELOG.md")]
    texts = {path.relative_to(root): path.read_text("utf-8") for path in sources}
    readme = texts[Path("README.md")]
    titles = {path.as_posix(): heading(text) for path, text in texts.items()}
    titles["README.md"] = "Installing and running"

    front = overviews.front_page(readme, notebooks, verdicts.recorded(root))
    files = {
        "index.html": _page(FRONT_TITLE, front),
        "gallery.html": _page("Gallery", _with_contents(overviews.gallery(notebooks))),
        "manual.html": _page("The manual", overviews.manual(readme, titles)),
        "assets/code.css": HtmlFormatter().get_style_defs(".highlight").encode(),
        **{f"assets/{path.name}": path.read_bytes() for path in ASSETS.iterdir()},
    }
    for path, text in texts.items():
        body = _with_contents(markdown(text, path.parent.name))
        files[f"{path.stem}.html"] = _page(titles[path.as_posix()], body)
    for name, notebook in notebooks.items():
        page = NotebookPage(name, notebook)
        files |= page.files | {f"{name}.html": _page(title(notebook), _with_contents(page.body))}

    for pictures in ("figures", "frames"):  # some may be left from an earlier build
        shutil.rmtree(folder / pictures, ignore_errors=True)
    for name, content in files.items():
        write_if_changed(folder / name, content)
