"""Pictures of a user's columns. Their names are drawn as text, never as mathematics."""

import io
import textwrap
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from neuraldensity.report.analysis import Analysis
from neuraldensity.report.columns import Column
from neuraldensity.report.numerals import written

CURVE, DATA = "#0072B2", "#c8c8c8"
MOST_BARS = 24
MOST_DOTS = 1000
TICK_DIGITS = 12  # hides the rounding errors of a tick's position
LABEL_MARGIN, BARE_MARGIN, LETTER_WIDTH = 0.6, 0.25, 0.075  # inches
LABEL_ROOM = 48  # characters that fit side by side under a column's picture
# Text stays text, so that the browser's fonts draw every script.
SVG_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "neuraldensity"}


def _axes(width: float, height: float) -> tuple[Figure, Axes]:
    fig = Figure(figsize=(width, height))
    ax = fig.add_subplot()
    ax.spines[["right", "top"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return fig, ax


def _fit_margins(fig: Figure, ax: Axes) -> Figure:
    """From the count of letters, as an automatic layout would draw everything twice."""
    width, height = fig.get_size_inches()
    longest = max(len(written(tick, TICK_DIGITS)) for tick in ax.get_yticks())
    left = LABEL_MARGIN + LETTER_WIDTH * longest
    fig.subplots_adjust(
        left / width, LABEL_MARGIN / height, 1 - BARE_MARGIN / width, 1 - BARE_MARGIN / height
    )
    return fig


def _label(name: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return textwrap.shorten(textwrap.fill(printable, LABEL_ROOM), 60, placeholder="…").replace(
        "$", r"\$"
    )


def _plain_ticks(axis: Axis, most: int) -> None:
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    else:
        axis.get_major_locator().set_params(numticks=most)  # type: ignore[call-arg]
    axis.set_major_formatter(FuncFormatter(lambda value, _: written(value, TICK_DIGITS)))
    axis.set_minor_locator(NullLocator())


def column_figure(column: Column) -> Figure:
    """A density and its band over a histogram, or a bar for each value of a count."""
    fig, ax = _axes(4.5, 3)
    if column.model is None:
        _draw_shares(ax, column)
    else:
        view, bins = column.view, column.bars[column.bars["from"] < column.bars["to"]]
        if len(bins):
            edges = np.r_[bins["from"], bins["to"].iloc[-1]]
            ax.stairs(bins["share"] / np.diff(view.places(edges)), edges, fill=True, color=DATA)
        column.model.plot(ax, color=CURVE, log=view.log)
        ax.set_xlim(*view.values(np.array([view.low, view.high])))
        longest = max(len(written(end, 3)) for end in ax.get_xlim())
        _plain_ticks(ax.xaxis, int(np.clip(LABEL_ROOM // (longest + 3), 2, 7)))
        _plain_ticks(ax.yaxis, 5)
    ax.set_xlabel(_label(column.name))
    return _fit_margins(fig, ax)


def _draw_shares(ax: Axes, column: Column) -> None:
    shares = column.shares.nlargest(MOST_BARS).sort_index()
    labels = [written(value) for value in shares.index]
    ax.bar(range(len(shares)), shares, color=CURVE)
    ax.set_xticks(range(len(shares)), labels)
    if sum(map(len, labels)) + len(labels) > LABEL_ROOM:
        ax.tick_params("x", labelsize=7, labelrotation=45 * (max(map(len, labels)) > 2))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{written(100 * share, 4)}%"))
    ax.set_ylabel("share of the rows")


def share_out_of_sight(column: Column) -> float:
    if column.model is None:
        return float(column.shares.sort_values(ascending=False).iloc[MOST_BARS:].sum())
    return float(column.shares[~column.view.shows(column.shares.index.to_numpy())].sum())


def joint_figure(analysis: Analysis) -> Figure:
    """Contours of a model of two columns, with some of its rows."""
    fig, ax = _axes(6.5, 4.5)
    names = analysis.dataset.modelled
    logged = [c.name for c in analysis.columns if c.name in names and c.model and c.view.log]
    analysis.model.plot(ax, color=CURVE, log=logged)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # an outlier must not stretch them
    rows = analysis.complete_rows
    dots = rows.sample(min(len(rows), MOST_DOTS), random_state=0).to_numpy()
    ax.plot(*dots.T, ".", markersize=3, color="black", alpha=0.5, markeredgewidth=0)
    ax.set(xlabel=_label(names[0]), ylabel=_label(names[1]))
    for axis in (ax.xaxis, ax.yaxis):
        _plain_ticks(axis, 6)
    return _fit_margins(fig, ax)


def as_svg(fig: Figure) -> bytes:
    buffer = io.BytesIO()
    with mpl.rc_context(SVG_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        fig.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()
