"""The report as HTML. Whatever came from the user stays text."""

import base64
import math
from collections.abc import Callable, Iterable
from html import escape
from importlib.resources import files

from matplotlib.figure import Figure

from neuraldensity.report.analysis import Analysis
from neuraldensity.report.comparison import MOST_ROWS
from neuraldensity.report.figures import as_svg, column_figure, joint_figure, share_out_of_sight
from neuraldensity.report.numerals import digits_for, recognisable, written

PIXELS_PER_INCH = 96
WORTH_TELLING = 0.5  # an effective size below this share of the rows
STYLE = files("neuraldensity.report").joinpath("page.css").read_text(encoding="utf-8")


def html_list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _table(headings: Iterable[str], rows: Iterable[Iterable[str | tuple[str]]]) -> str:
    """A cell in a tuple is a number, and is set to the right."""
    rows = [list(row) for row in rows]
    sides = [' class="number"' * isinstance(cell, tuple) for cell in rows[0]]
    lines = ["".join(f"<th{side}>{escape(name)}</th>" for name, side in zip(headings, sides))]
    for row in rows:
        cells = (escape("".join(cell)) for cell in row)
        lines.append("".join(f"<td{side}>{cell}</td>" for cell, side in zip(cells, sides)))
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scrolls"><table>\n{body}\n</table></div>'


def _picture(fig: Figure, description: str, caption: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(as_svg(fig)).decode()}"
    width = round(fig.get_figwidth() * PIXELS_PER_INCH)
    image = f'<img src="{source}" alt="{escape(description)}" width="{width}">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def what_was_read(analysis: Analysis) -> str:
    return html_list(analysis.notes)


def each_column(analysis: Analysis) -> str:
    pictures = []
    for column in analysis.columns:
        caption = f"{column.name}: {len(column.values):,} values"
        if column.model and column.model.effective_size_ < WORTH_TELLING * len(column.values):
            caption += f" (worth about {written(column.model.effective_size_, 2)} independent ones)"
        caption += ", on a log axis" if column.model and column.view.log else ""
        if hidden := share_out_of_sight(column):
            caption += f", {written(100 * hidden, 2)}% of them beyond the picture"
        description = f"The {'density' if column.model else 'shares'} of {column.name}"
        pictures.append(_picture(column_figure(column), description, caption + "."))
    return f"""<p>A curve is the density, and its band holds the true one with 90% probability at
each point. The histogram behind it is the data. A count or a category has a bar for each value.
</p>
<div class="pictures">{"".join(pictures)}</div>"""


def together(analysis: Analysis) -> str:
    if len(analysis.dataset.modelled) != 2:
        return ""
    caption = "Each contour encloses the stated share of the joint density. The dots are rows."
    return _picture(joint_figure(analysis), "Contours of the joint density", caption)


def quantiles(analysis: Analysis) -> str:
    rows = []
    for name, source, *values in analysis.quantiles.itertuples(index=False, name=None):
        digits = 15 if name in analysis.dataset.counted else digits_for(values)
        rows.append([name, source, *((written(value, digits),) for value in values)])
    return _table(analysis.quantiles.columns, rows)


def comparison(analysis: Analysis) -> str:
    def score(value: float) -> tuple[str]:
        return (f"{value:,.3f}" if math.isfinite(value) else written(value),)

    rows = [
        [name, *map(score, scores), remark]
        for name, *scores, remark in analysis.comparison.itertuples(index=False, name=None)
    ]
    return f"""<p>Each estimator learned from three quarters of
{min(len(analysis.complete_rows), MOST_ROWS):,} rows and was scored on the rest. Higher is better.
A gain within two standard errors is a tie.</p>
{_table(analysis.comparison.columns, rows)}"""


def least_likely(analysis: Analysis) -> str:
    rows = [
        [
            (str(row),),
            name,
            why,
            *((recognisable(value),) for value in values),
            (written(height, 3),),
        ]
        for row, name, why, *values, height in analysis.least_likely.itertuples(False, None)
    ]
    return f"""<p>Row numbers are the file's. Unusual need not mean wrong. The log-density is the
model's, so a row with a blank has none.</p>
{_table(analysis.least_likely.columns, rows)}"""


SECTIONS: dict[str, Callable[[Analysis], str]] = {
    "What was read": what_was_read,
    "Each column": each_column,
    "The two together": together,
    "Quantiles": quantiles,
    "The least likely rows": least_likely,
    "Held-out comparison": comparison,
}


def report_html(analysis: Analysis) -> str:
    """A whole page, which loads nothing from the network."""
    title = escape(f"The density of {analysis.dataset.name}")
    sections = {heading: write(analysis) for heading, write in SECTIONS.items()}
    body = "\n".join(f"<h2>{heading}</h2>\n{html}" for heading, html in sections.items() if html)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
</head>
<body><main class="report whole">
<h1>{title}</h1>
{body}
<p>The curves, bars and tables above are in the <code>report-*.csv</code> files beside this page.
<code>neuraldensity.load("model.npz")</code> gives the model, and its <code>plot()</code> draws
each pair of columns.</p>
</main></body>
</html>
"""
