import nbformat
import pytest

from neuraldensity.companion.runner.site.markup import markdown
from neuraldensity.companion.runner.site.notebook import NotebookPage


@pytest.mark.parametrize(
    ("link", "folder", "anchor"),
    [
        ("../docs/api.md#Saved-models", "notebooks", '<a href="api.html#saved-models">'),
        ("notebooks/01_data.ipynb", "", '<a href="01_data.html">'),
        ("../README.md#The-manual", "notebooks", '<a href="manual.html">'),
        ("https://example.org/a.md", "docs", '<a href="https://example.org/a.md">'),
        ("../benchmarks/speed.py", "docs", "<a>"),
    ],
)
def test_a_link_leads_to_its_page_on_the_site(link, folder, anchor):
    assert anchor in markdown(f"[words]({link})", folder)


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"2 \ln x", '<mo lspace="0.17em" rspace="0.17em">ln</mo>'),
        (r"\exp(x)", '<mo lspace="0" rspace="0">exp</mo>'),
        ("y = -x", '<mo form="prefix">−</mo>'),
        ("f(y)^2 - x", "<mo>−</mo>"),
        ("1/n", '<mo lspace="0" rspace="0" stretchy="false">/</mo>'),
        ("x_{i+1}", '<mo lspace="0" rspace="0">+</mo>'),
        ("a < b", "<mo>&lt;</mo>"),
    ],
)
def test_mathematics_is_spaced_as_in_tex(latex, expected):
    assert expected in markdown(f"${latex}$", "")


def page_of(cell):
    return NotebookPage("01_trial", nbformat.v4.new_notebook(cells=[cell])).body


def test_a_pasted_picture_is_shown():
    pasted = {"a.png": {"image/png": "AAAA"}}
    cell = nbformat.v4.new_markdown_cell("![mine](attachment:a.png)", attachments=pasted)
    assert 'src="data:image/png;base64,AAAA"' in page_of(cell)


@pytest.mark.parametrize(
    ("code", "folded"),
    [("import os\nshow(fig, 'a', 'b')", True), ("%time fit()\nshow(fig, 'a', 'b')", False)],
)
def test_only_code_that_merely_presents_is_folded(code, folded):
    assert ("<details" in page_of(nbformat.v4.new_code_cell(code))) == folded
