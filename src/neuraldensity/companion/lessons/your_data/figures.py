"""Pictures of a user's columns. Their names are drawn as text, never as mathematics."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from neuraldensity.companion.lessons.your_data.study import Analysis
from neuraldensity.companion.style import ESTIMATE, MUTED, figure


def _label(name: str) -> str:
    return textwrap.fill(name, 40, max_lines=2).replace("$", r"\$")


def marginal_figure(analysis: Analysis) -> Figure:
    """Each column's density and 90% band, over its histogram."""
    count = len(analysis.marginals)
    columns = 2 if count in (2, 4) else min(count, 3)
    fig, axes = figure(-(-count // columns), columns, squeeze=False)
    for ax, (name, model) in zip(axes.flat, analysis.marginals.items()):
        values = analysis.values[name].to_numpy()
        far_left, left, right, far_right = model.ppf([0.001, 0.25, 0.75, 0.999])
        reach = 6 * (right - left)
        x = np.linspace(max(far_left, left - reach), min(far_right, right + reach), 600)
        counts, edges = np.histogram(values, _bin_edges(values, x[0], x[-1]))
        heights = counts / len(values) / np.diff(edges)
        ax.stairs(heights, edges, fill=True, color=MUTED, alpha=0.35, label="data")
        ax.fill_between(x, *model.band(x), color=ESTIMATE, alpha=0.25, lw=0, label="90% band")
        ax.plot(x, model.pdf(x), color=ESTIMATE, label="NeuralDensity")
        ax.set(xlabel=_label(name), ylabel="density", ylim=(0, None))
        if beyond := len(values) - counts.sum():
            ax.set_title(f"rows beyond the picture: {beyond:,}", loc="right", size=9)
    for ax in axes.flat[count:]:
        ax.remove()
    fig.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return fig


def _bin_edges(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Each bin spans a whole number of rounding steps, or rounded data would draw a comb."""
    width = (high - low) / np.clip(2 * np.sqrt(len(values)), 8, 100)
    distinct = np.unique(values)
    step = min(np.diff(distinct).min(), high - low)
    width = step * max(1, round(width / step))
    start = distinct[np.searchsorted(distinct[:-1], low)] - step / 2
    return np.arange(start, max(high, start + step) + width, width)


def joint_figure(analysis: Analysis) -> Figure:
    """Contours of two columns' joint density."""
    fig, ax = figure(size=(6.5, 4.5))
    analysis.model.plot(ax)
    rows = analysis.values.sample(min(len(analysis.values), 1000), random_state=0)
    ax.scatter(*rows.to_numpy().T, s=6, color="black", alpha=0.5, lw=0)
    ax.set(xlabel=_label(rows.columns[0]), ylabel=_label(rows.columns[1]))
    return fig
