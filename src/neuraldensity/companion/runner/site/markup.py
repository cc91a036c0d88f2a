"""Markdown to HTML, with MathML, coloured code, and links that stay on the site."""

import posixpath
import re
from collections.abc import Mapping
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from neuraldensity.companion.runner.site.mathematics import mathml

# A file of the repository, and its address on the site.
ADDRESSES = {
    r"README\.md#the-manual": "manual.html",
    r"(?:docs/)?([\w-]+)\.md(#.*)?": r"\1.html\2",
    r"notebooks/(\d\d_\w+)\.(?:ipynb|py)(#.*)?": r"\1.html\2",
    r"notebooks/(figures/.+)": r"\1",
}
SENTENCE_LENGTH = 50  # a table with a longer cell is read row by row on a phone


def python(code: str, language: str = "python", _attributes: str = "") -> str:
    if language != "python":
        return ""
    coloured = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="highlight">{coloured}</pre>'


def _mathml(latex: str, options: dict[str, Any]) -> str:
    formula = mathml(latex, options["display_mode"])
    return f'<div class="scrolls">{formula}</div>' if options["display_mode"] else formula


_MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": python})
    .enable("table")
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
    .use(anchors_plugin, max_level=3)
)


def _address(link: str, folder: str) -> str | None:
    """Where a link leads on the site, or None for a file that has no page, such as a script."""
    if re.match(r"#|\w+:", link):
        return link
    path, mark, anchor = link.partition("#")
    # JupyterLab keeps the capitals of a heading in its anchor, and the site does not.
    target = posixpath.normpath(posixpath.join(folder, path)) + mark + anchor.lower()
    for pattern, address in ADDRESSES.items():
        if match := re.fullmatch(pattern, target):
            return match.expand(address)
    return None


def _relink(token: Token, folder: str, attachments: Mapping[str, Mapping[str, str]]) -> None:
    attribute = "src" if token.type == "image" else "href"
    link = str(token.attrs.pop(attribute))
    if pasted := attachments.get(link.removeprefix("attachment:")):
        kind, encoded = next(iter(pasted.items()))
        link = f"data:{kind};base64,{encoded}"
    if address := _address(link, folder):
        token.attrs[attribute] = address


def _label_cells(tokens: list[Token]) -> None:
    """Give each cell its column's name, and mark the tables that hold sentences."""
    for token, following in zip(tokens, tokens[1:]):
        words = "".join(child.content for child in following.children or [] if child.type == "text")
        if token.type == "table_open":
            table, names = token, []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            names.append(words)
        elif token.type == "td_open":
            token.attrs["data-label"] = names[column]
            column += 1
            if len(words) > SENTENCE_LENGTH:
                table.attrs["class"] = "sentences"


def markdown(
    text: str, folder: str, attachments: Mapping[str, Mapping[str, str]] | None = None
) -> str:
    """`folder` is that of the text's file in the repository, from which its links start."""
    tokens = _MARKDOWN.parse(text)
    for child in (child for token in tokens for child in token.children or []):
        if child.type in ("link_open", "image"):
            _relink(child, folder, attachments or {})
    _label_cells(tokens)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return re.sub(r"(?s)<table.*?</table>", r'<div class="scrolls">\g<0></div>', html)


def heading(text: str) -> str:
    """The plain words of a Markdown text's title."""
    title = re.search(r"(?m)^# (.+)", text)
    return title[1].replace("`", "") if title else "Untitled"


def image(source: str, description: str = "", **attributes: Any) -> str:
    named = {"src": source, "alt": description} | attributes
    pairs = (f'{name}="{escape(str(value))}"' for name, value in named.items() if value is not None)
    return f"<img {' '.join(pairs)}>"
