"""Sliders above a picture that follows them."""

import base64
import html
import io
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from neuraldensity.companion.repainting import Repainter
from neuraldensity.companion.style import SHARPNESS, small_png

STATIC_TEXT = "An explorer. Run the notebook to move its sliders."
STATIC_NOTE = (
    "> **This is a still picture of an explorer.** For its controls, run the notebook: "
    "in JupyterLab, choose *Run*, then *Run All Cells*."
)
MILLISECONDS_PER_STOP = 150
NARROWEST, WIDEST = 22, 34  # a control without its label, in characters


class Slider(widgets.SelectionSlider):
    group = ""
    main = False


class Choice(widgets.Dropdown):
    group = ""


def slider(
    label: str, values: Iterable[Any], start: Any = None, *, group: str = "", main: bool = False
) -> Slider:
    """A slider over `values`. It starts at the one nearest to `start`, or else at the first.

    Controls of one `group` stay together under that title. The `main` slider works on the site.
    """
    stops = [value.item() if isinstance(value, np.generic) else value for value in values]
    if start is not None and start not in stops:
        start = min(stops, key=lambda stop: abs(stop - start))
    control = Slider(
        description=label,
        options=[(_readout(stop), stop) for stop in stops],
        index=0 if start is None else stops.index(start),
    )
    control.group, control.main = group, main
    return control


def choice(
    label: str,
    options: Iterable[str] | Mapping[str, Any],
    start: str | None = None,
    *,
    group: str = "",
) -> Choice:
    """A menu of names, or of a mapping's keys, in which case `update` gets the key's value."""
    named = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
    index = 0 if start is None else list(named).index(start)
    control = Choice(description=label, options=list(named.items()), index=index)
    control.group = group
    return control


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
        self.play = play
        update(**self.values)
        self.still = small_png(fig, SHARPNESS)
        fig.set_layout_engine("none")
        for ax in fig.axes:
            ax.set_autoscale_on(False)
        self._repaint = Repainter(fig)

        self.width = round(fig.bbox.width)
        size = {"width": f"{self.width}px", "max_width": "100%"}
        self.image = widgets.Image(value=self.still, format="png", layout=size)
        self.error = widgets.HTML().add_class("explorer-error")
        for control in controls.values():
            control.observe(self._redraw, "index")
        panel = _panel(controls, play)
        self.widget = widgets.VBox([panel, self.image, self.error]).add_class("explorer")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.options[control.index][1] for name, control in self.controls.items()}

    @property
    def main(self) -> str:
        """The name of the slider marked as main, else the one that plays, else the first."""
        sliders = {name: c for name, c in self.controls.items() if isinstance(c, Slider)}
        marked = (name for name, control in sliders.items() if control.main)
        return next(marked, self.play or next(iter(sliders or self.controls)))

    def frames(self) -> dict[str, Any]:
        """For the site: a picture at each stop of the main slider, with the others held still.

        It leaves the figure at the site's sharpness, and so is the last use of an explorer.
        """
        self.fig.set_dpi(SHARPNESS * self.fig.dpi)
        repaint, main = Repainter(self.fig), self.controls[self.main]
        pictures = []
        for _, value in main.options:
            self.update(**self.values | {self.main: value})
            buffer = io.BytesIO()
            repaint().quantize(256, Image.Quantize.FASTOCTREE).save(buffer, "png")
            pictures.append(base64.b64encode(buffer.getvalue()).decode())
        others = (control for control in self.controls.values() if control is not main)
        return {
            "label": _full_label(main),
            "readouts": [readout for readout, _ in main.options],
            "start": main.index,
            "pictures": pictures,
            "held": [(_full_label(control), control.label) for control in others],
        }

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

    def _ipython_display_(self) -> None:
        """The widget for a reader with a kernel, and for others a picture below a note.

        An output shows one of its forms, so the note needs its own, whose live form is empty.
        """
        note = {"text/markdown": STATIC_NOTE, "text/plain": "A still picture follows."}
        display(widgets.Box()._repr_mimebundle_() | note, metadata={"explorer": "note"}, raw=True)
        still = {"image/png": self.still, "text/plain": STATIC_TEXT}
        metadata = {"explorer": "still", "image/png": {"width": self.width}}
        display(self.widget._repr_mimebundle_() | still, metadata=metadata, raw=True)


def _full_label(control: Any) -> str:
    group = getattr(control, "group", "")
    return f"{group}: {control.description}" if group else control.description


def _panel(controls: dict[str, Any], play: str | None) -> widgets.VBox:
    """The controls that have no group, above a titled column for each group."""
    groups: dict[str, list[Any]] = {"": []}
    for control in controls.values():
        groups.setdefault(getattr(control, "group", ""), []).append(control)

    def column(members: list[Any], title: str, label_width: int) -> widgets.VBox:
        rows = [widgets.Label(title, style={"font_weight": "bold"})] if title else []
        for control in members:
            control.style.description_width = f"{label_width}ch"
            control.layout.width = "auto"
            rows.append(control)
            if play and control is controls[play]:
                rows.append(_play_button(control))
        least, most = label_width + NARROWEST, label_width + WIDEST
        return widgets.VBox(rows, layout={"flex": f"1 1 {least}ch", "max_width": f"{most}ch"})

    loose = groups.pop("")
    singles = [column([control], "", _label_width(loose)) for control in loose]
    titled = [column(members, title, _label_width(members)) for title, members in groups.items()]
    wrapping = {"flex_flow": "row wrap"}
    return widgets.VBox([widgets.Box(columns, layout=wrapping) for columns in (singles, titled)])


def _label_width(controls: list[Any]) -> int:
    return max(len(control.description) for control in controls) + 1


def _play_button(control: Slider) -> widgets.Play:
    # A button at its end plays from the beginning, wherever the slider stands for the still.
    last = len(control.options) - 1
    button = widgets.Play(last, max=last, interval=MILLISECONDS_PER_STOP, show_repeat=False)
    button.layout.margin = f"0 0 0.5em {control.style.description_width}"

    def follow_slider(change: Any) -> None:
        if not button.playing:
            button.value = change.new

    button.observe(lambda change: setattr(control, "index", change.new), "value")
    control.observe(follow_slider, "index")
    return button
