"""The frame of every HTML page: the site's and the data report's."""

from html import escape
from importlib.resources import files

AS_TEXT = "tex2jax_ignore mathjax_ignore"  # classes in which Jupyter leaves dollar signs alone


def page(title: str, body: str, extra_css: str = "") -> str:
    """A whole page, which loads nothing from the network."""
    css = files("neuraldensity.companion").joinpath("pages.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{extra_css}{css}</style>
</head>
<body><main>
{body}
</main></body>
</html>
"""
