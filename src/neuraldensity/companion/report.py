"""The three files that `./reproduce.sh data` writes. Whatever came from the user stays text."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure
from pyarrow import csv

from neuraldensity.companion.lessons.your_data.figures import joint_figure, marginal_figure
from neuraldensity.companion.lessons.your_data.study import COMPARED_ROWS, Analysis
from neuraldensity.companion.pages import AS_TEXT, page
from neuraldensity.companion.style import about, small_png


def html_list(notes: Iterable[str]) -> str:
    return f'<ul class="{AS_TEXT}">{"".join(f"<li>{escape(note)}</li>" for note in notes)}</ul>'


def html_table(frame: pd.DataFrame, exact: Iterable[str] = ()) -> str:
    """Columns named in `exact` hold the user's own numbers, which keep all their digits."""

    def cell(value: Any, column: str, digits: int) -> str:
        if not isinstance(value, float):
            return escape(str(value))
        if np.isnan(value):
            return ""
        return f"{value:.15g}" if column in exact else about(value, f".{digits}g")

    lines = ["".join(f"<th>{escape(str(n))}</th>" for n in [*frame.index.names, *frame.columns])]
    for label, *values in frame.itertuples(name=None):
        labels = label if isinstance(label, tuple) else (label,)
        digits = _digits([value for value in values if isinstance(value, float)])
        cells = [cell(value, column, digits) for value, column in zip(values, frame.columns)]
        lines.append(
            "".join(f"<td>{text}</td>" for text in [*map(escape, map(str, labels)), *cells])
        )
    rows = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="{AS_TEXT} scrolls"><table>\n{rows}\n</table></div>'


def _digits(values: list[float]) -> int:
    """Enough to tell apart numbers that are far from zero, such as a day's timestamps."""
    finite = [value for value in values if np.isfinite(value)]
    spread = np.ptp(finite) if finite else 0
    return 4 + int(np.log10(max(1, np.abs(finite).max() / spread))) if spread else 4


def _picture(fig: Figure, description: str) -> str:
    encoded = base64.b64encode(small_png(fig)).decode()
    return f'<img src="data:image/png;base64,{encoded}" alt="{description}">'


def report_html(analysis: Analysis) -> str:
    title = f"The density of {analysis.dataset.name}"
    two_columns = len(analysis.marginals) == 2
    body = f"""<h1>{escape(title)}</h1>
<h2>What was read</h2>
{html_list(analysis.notes)}
<h2>Density</h2>
<p>Each column by itself. The band is the uncertainty of the curve at each point.</p>
{_picture(marginal_figure(analysis), "The density of each column, with its 90% band")}
{_picture(joint_figure(analysis), "Contours of the joint density") if two_columns else ""}
<h2>Quantiles</h2>
{html_table(analysis.quantiles)}
<h2>Held-out comparison</h2>
<p>Each estimator learned from three quarters of {min(len(analysis.values), COMPARED_ROWS):,} rows
and was scored on the rest. Higher is better. A gain within two standard errors is a tie.</p>
{html_table(analysis.comparison)}
<h2>The least likely rows</h2>
<p>Row numbers are the file's. A low density makes a row unusual, which need not mean wrong.</p>
{html_table(analysis.least_likely, exact=analysis.marginals)}"""
    return page(title, body)


def _not_a_formula(name: str) -> str:
    """A spreadsheet would run a cell that starts with one of these marks."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def write_results(analysis: Analysis, folder: str | Path) -> None:
    folder = Path(folder)
    report, density = report_html(analysis), analysis.density_table()
    folder.mkdir(parents=True, exist_ok=True)
    analysis.model.save(folder / "model.npz")
    columns = [column.to_numpy() for _, column in density.items()]
    table = pa.table(columns, names=list(map(_not_a_formula, density.columns)))
    csv.write_csv(table, folder / "density.csv")  # pandas is slow at a million rows
    (folder / "report.html").write_text(report, encoding="utf-8")
