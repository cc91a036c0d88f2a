"""The look of every figure, and the ways a notebook shows a figure, a table or a function."""

import inspect
import io
from collections.abc import Callable, Collection
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from cycler import cycler
from IPython.display import Markdown, display
from matplotlib.backends.backend_agg import FigureCanvasAgg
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


def render(fig: Figure) -> Image.Image:
    canvas = fig.canvas if isinstance(fig.canvas, FigureCanvasAgg) else FigureCanvasAgg(fig)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def small_png(fig: Figure) -> bytes:
    """A 256-colour PNG with no date or version in it: the same figure gives the same bytes."""
    buffer = io.BytesIO()
    render(fig).quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "png", optimize=True)
    return buffer.getvalue()


def show(fig: Figure, name: str, caption: str) -> None:
    """Show a figure. `reproduce.sh` also saves it, as notebooks/figures/NAME.png.

    The caption is the picture's alternative text and its line in the site's gallery.
    """
    display(
        {"image/png": small_png(fig), "text/plain": caption},
        metadata={"figure": name, "image/png": {"alt": caption}},
        raw=True,
    )


def about(value: float, spec: str = ".3g") -> str:
    """Format a number whose digits depend on the processor. nbval skips what follows the ≈."""
    return f"≈{value:{spec}}"


def table(frame: pd.DataFrame, exact: Collection[str] = (), spec: str = ".3g") -> Markdown:
    """A table whose floats go through `about`, except in the columns named in `exact`."""

    def cell(value: Any, column: Any) -> str:
        if isinstance(value, float | np.floating):
            return f"{value:{spec}}" if column in exact else about(float(value), spec)
        return str(value).replace("|", r"\|")

    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        frame = frame.reset_index(names=[name or " " for name in frame.index.names])
    rows = [[cell(name, None) for name in frame.columns], [":--"] * frame.shape[1]]
    rows += [list(map(cell, row, frame.columns)) for row in frame.itertuples(index=False)]
    return Markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))


def source(*functions: Callable[..., Any]) -> Markdown:
    """The source of functions, compiled or not, as a highlighted block."""
    code = "\n\n".join(inspect.getsource(getattr(f, "py_func", f)) for f in functions)
    return Markdown(f"```python\n{code}```")
