"""Sliders above a picture that follows them."""

import html
import io
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from neuraldensity.companion.repainting import Repainter
from neuraldensity.companion.style import small_png

STATIC_TEXT = "An explorer. Run the notebook to move its sliders."


def slider(label: str, values: Iterable[Any], start: Any = None) -> widgets.SelectionSlider:
    """A slider over `values`. It starts at the one nearest to `start`, or else at the first."""
    stops = [value.item() if isinstance(value, np.generic) else value for value in values]
    if start is not None and start not in stops:
        start = min(stops, key=lambda stop: abs(stop - start))
    return widgets.SelectionSlider(
        description=label,
        options=[(_readout(stop), stop) for stop in stops],
        index=0 if start is None else stops.index(start),
    )


def choice(
    label: str, options: Iterable[str] | Mapping[str, Any], start: str | None = None
) -> widgets.Dropdown:
    """A menu of names, or of a mapping's keys, in which case `update` gets the key's value."""
    named = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
    index = 0 if start is None else list(named).index(start)
    return widgets.Dropdown(description=label, options=list(named.items()), index=index)


def _readout(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 12):.3g}"
    return f"{value:,}" if type(value) is int else str(value)


class Explorer:
    """Calls `update(**values)` when a control moves, and shows `fig` again.

    `update` changes the artists of `fig`. The layout and axis limits freeze after its first call,
    so only an explicit `set_xlim` or `set_ylim` moves them. `play` names the slider that gets a
    play button.

    Drawing blocks on purpose. The browser sends a control's next value only when the kernel has
    dealt with the last, and drops those between, so a fast drag leaves no backlog.
    """

    def __init__(
        self, fig: Figure, update: Callable[..., Any], *, play: str | None = None, **controls: Any
    ) -> None:
        self.fig, self.update, self.controls = fig, update, controls
        update(**self.values)
        self.still = small_png(fig)
        fig.set_layout_engine("none")
        for ax in fig.axes:
            ax.set_autoscale_on(False)
        self._repaint = Repainter(fig)

        size = {"width": f"{fig.bbox.width:.0f}px", "max_width": "100%"}
        self.image = widgets.Image(value=self.still, format="png", layout=size)
        self.error = widgets.HTML().add_class("explorer-error")
        label_width = max(len(control.description) for control in controls.values()) + 2
        rows = []
        for name, control in controls.items():
            control.style.description_width = f"{label_width}ch"
            control.layout.width = f"{label_width + 34}ch"
            control.observe(self._redraw, "index")
            rows.append(_with_play_button(control) if name == play else control)
        panel = widgets.Box(rows, layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([panel, self.image, self.error]).add_class("explorer")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.options[control.index][1] for name, control in self.controls.items()}

    def _redraw(self, _change: Any) -> None:
        try:
            self.update(**self.values)
            buffer = io.BytesIO()
            self._repaint().save(buffer, "png", compress_level=1)
        except Exception as error:
            # JupyterLab sends a callback's traceback to a log that few readers open.
            self.error.value = html.escape(f"{type(error).__name__}: {error}")
            raise
        self.error.value = ""
        self.image.value = buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return live_or_still(self.widget, self.still)


def live_or_still(widget: widgets.Widget, png: bytes) -> dict[str, Any]:
    """One output with the live widget, and a picture for readers who have no kernel."""
    return {**widget._repr_mimebundle_(), "image/png": png, "text/plain": STATIC_TEXT}


def _with_play_button(control: widgets.SelectionSlider) -> widgets.HBox:
    button = widgets.Play(control.index, max=len(control.options) - 1, interval=150)
    widgets.jslink((control, "index"), (button, "value"))
    return widgets.HBox([control, button])
