"""The look of every figure, and the ways a notebook shows a figure, a table or a function."""

import inspect
import io
from collections.abc import Callable, Collection, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from cycler import cycler
from IPython.display import Markdown, display
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette, which stays distinct under the common forms of colour blindness.
TRUTH = "#222222"
ESTIMATE = "#0072B2"
PAPER_BASELINE = "#E69F00"
TUNED_BASELINE = "#009E73"
ACCENT = "#D55E00"
MUTED = "#999999"
PALETTE = (ESTIMATE, PAPER_BASELINE, TUNED_BASELINE, ACCENT, "#CC79A7", "#56B4E9", MUTED)

SHARPNESS = 2  # a high-density screen has two pixels each way for each of a page's

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10.5,
        "figure.dpi": 100,
        "font.size": 10,
        "image.cmap": "cividis",
        "legend.fontsize": 9,
        "legend.frameon": False,
        "lines.linewidth": 1.7,
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
    }
)


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Like `plt.subplots`, without pyplot's global state. `size` is in inches."""
    size = size or (min(3.5 + 3 * columns, 10), 0.9 + 2.5 * rows)
    fig = Figure(figsize=size, layout="constrained")
    return fig, fig.subplots(rows, columns, **options)


def render(fig: Figure, scale: int = 1) -> Image.Image:
    """The figure as a picture, with `scale` pixels each way for each of its own."""
    buffer = io.BytesIO()
    fig.savefig(buffer, format="png", dpi=scale * fig.dpi, pil_kwargs={"compress_level": 0})
    return Image.open(buffer).convert("RGB")


def small_png(fig: Figure, scale: int = 1) -> bytes:
    """A 256-colour PNG with no date or version in it: the same figure gives the same bytes."""
    buffer = io.BytesIO()
    render(fig, scale).quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "png")
    return buffer.getvalue()


def show(fig: Figure, name: str, caption: str) -> None:
    """Show a figure above its caption. `reproduce.sh` saves it as notebooks/figures/NAME.png.

    The caption names the paper's figure, if there is one, and says what to see. It is also the
    picture's alternative text, so it is plain text.
    """
    display(
        {"image/png": small_png(fig, SHARPNESS), "text/plain": caption},
        metadata={"figure": name, "image/png": {"alt": caption, "width": round(fig.bbox.width)}},
        raw=True,
    )
    display({"text/markdown": f"**Figure.** *{caption}*"}, metadata={"caption": name}, raw=True)


def about(value: float, spec: str = ".3g") -> str:
    """Format a number whose digits depend on the processor. nbval skips what follows the ≈.

    An integer is a count, and is exact.

    >>> about(2 / 3), about(1200)
    ('≈0.667', '1,200')
    """
    return f"{value:,}" if isinstance(value, int | np.integer) else f"≈{value:{spec}}"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    cells = [[" ".join(text.split()).replace("|", r"\|") for text in row] for row in rows]
    cells.insert(1, [":--"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def table(frame: pd.DataFrame, exact: Collection[str] = (), spec: str = ".3g") -> Markdown:
    """A table whose floats go through `about`, except in the columns named in `exact`."""

    def cell(value: Any, column: Any) -> str:
        if isinstance(value, float | np.floating):
            return f"{value:{spec}}" if column in exact else about(float(value), spec)
        return str(value)

    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        frame = frame.reset_index(names=[name or " " for name in frame.index.names])
    rows = [list(map(cell, row, frame.columns)) for row in frame.itertuples(index=False)]
    return Markdown(markdown_table([[cell(name, None) for name in frame.columns], *rows]))


def source(*functions: Callable[..., Any]) -> Markdown:
    """The source of functions, compiled or not, as a highlighted block."""
    code = "\n\n".join(inspect.getsource(getattr(f, "py_func", f)) for f in functions)
    return Markdown(f"```python\n{code}```")
