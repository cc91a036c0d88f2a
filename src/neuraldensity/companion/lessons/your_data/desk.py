"""One file on screen: its controls, the sections of its report, and a button that saves them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from sklearn.datasets import load_iris

from neuraldensity.companion.lessons.your_data import controls
from neuraldensity.companion.lessons.your_data.controls import LABELS, LOOK, PageOptions
from neuraldensity.report import page
from neuraldensity.report.analysis import Analysis
from neuraldensity.report.options import DataError, Options
from neuraldensity.report.reader.files import read_table
from neuraldensity.report.reader.selection import find_column, select
from neuraldensity.report.results import check_folder, write_results

IRIS_COLUMNS = ["petal length (cm)", "petal width (cm)"]
ERROR_STYLE = "padding: 0.5em; border-left: 4px solid; background: #fdecea; color: #b00020"
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def _framed(html: str) -> str:
    return f'<style>{page.STYLE}</style><div class="report {NO_MATHEMATICS}">{html}</div>'


def _error(message: str) -> str:
    lines = "<br>".join(map(escape, message.splitlines()))
    return _framed(f'<div role="alert" style="{ERROR_STYLE}"><b>Error.</b> {lines}</div>')


def _display(widget: widgets.Widget, without_a_kernel: str) -> None:
    still = {"text/html": without_a_kernel, "text/plain": "A part of the report."}
    display(widget._repr_mimebundle_() | still, raw=True)


class Desk:
    """Every view follows `analysis`, which is that of the file on screen, or None on an error."""

    def __init__(self) -> None:
        self.analysis: Analysis | None = None
        self.name, self.content = "", b""
        self.path: Path | None = None
        self._is_upload = self._is_filling_in = False
        self._parameters: dict[str, Any] = {}

        self.upload = widgets.FileUpload(description="Upload a file", layout={"width": "24ch"})
        self.columns = widgets.SelectMultiple(description=LABELS["columns"], **LOOK)
        self.weights = widgets.Dropdown(description=LABELS["weights"], **LOOK)
        self.boxes = {option: controls.text_box(option) for option in controls.EXAMPLES}
        self.folder = controls.text_box("out")
        self.save_button = widgets.Button(description="Save the report", button_style="primary")
        self.status, self.saved = widgets.HTML(), widgets.HTML()
        self.sections: dict[Callable[[Analysis], str], widgets.HTML] = {}

        self.upload.observe(self._take_upload, "value")
        for control in (self.columns, self.weights, *self.boxes.values()):
            control.observe(self._refresh, "value")
        self.save_button.on_click(self._save)

    def start(self, file: str, out: str, **parameters: Any) -> None:
        """An upload stays unless `file` names another, and so do the controls' values."""
        is_changed = parameters != self._parameters
        self._parameters, self._out = parameters, out
        if file:
            path = Path(file).expanduser()
            self._take(path.name, path.read_bytes(), path, parameters["columns"])
        elif not self._is_upload:
            content = load_iris(as_frame=True).data.to_csv(index=False).encode()
            self._take("Iris", content, None, parameters["columns"] or IRIS_COLUMNS)
        elif is_changed:
            self._take(self.name, self.content, None, parameters["columns"])
        self._is_upload &= not file
        self.folder.value = out or self.folder.value

    def _take_upload(self, _change: Any) -> None:
        (upload,) = self.upload.value
        self._is_upload = True
        self._take(upload.name, bytes(upload.content), None, [])

    def _take(self, name: str, content: bytes, path: Path | None, columns: Sequence[str]) -> None:
        """What was typed for the last file must not change how this one is read."""
        self.name, self.content, self.path = name, content, path
        given = {"support": self._parameters["support"], **self._parameters["file_format"]}
        with self._filling_in():
            self._offer([], [])
            for option, box in self.boxes.items():
                box.value = controls.as_typed(option, given.get(option))
        self.folder.value = self._out or f"results/{Path(name).stem}"
        self._refresh(wanted=columns)

    @contextmanager
    def _filling_in(self) -> Iterator[None]:
        self._is_filling_in = True
        try:
            yield
        finally:
            self._is_filling_in = False

    def _offer(self, names: list[str], chosen: Sequence[str]) -> None:
        if names != list(self.columns.options) or not names:
            self.columns.options = names
            self.weights.options = [("none", ""), *((name, name) for name in names)]
            self.weights.value = ""
        self.columns.value = [name for name in chosen if name in names]

    def _refresh(self, _change: Any = None, wanted: Sequence[str] = ()) -> None:
        if self._is_filling_in:
            return
        self._show(None, _framed(f"Working on <b>{escape(self.name)}</b>…"))
        try:
            self._show(self._analyse(wanted), _framed(f"On screen: <b>{escape(self.name)}</b>"))
        except DataError as error:
            self._show(None, _error(f"{self.name}\n{error}"))
        except Exception as error:  # JupyterLab sends a traceback to a log that few readers open
            self._show(None, _error(f"{self.name}\n{type(error).__name__}: {error}"))
            raise

    def _analyse(self, wanted: Sequence[str]) -> Analysis:
        typed = controls.parse_typed({option: box.value for option, box in self.boxes.items()})
        options: Options = PageOptions(**typed, columns=wanted, seed=self._parameters["seed"])
        table = read_table(self.name, self.content, options)
        with self._filling_in():
            self._offer(list(table.columns), self.columns.value)
            if wanted:
                self.columns.value = [find_column(table, name, options) for name in wanted]
        options = replace(options, columns=self.columns.value, weights=self.weights.value)
        return Analysis(select(self.name, table, options), options)

    def _show(self, analysis: Analysis | None, status: str) -> None:
        self.saved.value = ""
        for write in self.sections:
            self._fill(write, analysis)
        self.analysis, self.status.value = analysis, status
        self.save_button.disabled = analysis is None

    def _fill(self, write: Callable[[Analysis], str], analysis: Analysis | None) -> None:
        if analysis is None:
            html = "Nothing to show yet: see the message under the controls."
        else:
            section = write(analysis) or "This needs a model of two columns."
            html = f"<p><b>{escape(self.name)}</b></p>{section}"
        self.sections[write].value = _framed(html)

    def _save(self, _button: Any) -> None:
        if self.analysis is None:
            return
        folder = Path(self.folder.value).expanduser()
        try:
            check_folder(folder, self.path, PageOptions())
            write_results(self.analysis, folder)
        except (DataError, OSError) as error:
            self.saved.value = _error(f"Nothing was saved in the “{LABELS['out']}”. {error}")
        else:
            where = escape(str(folder.resolve() / "report.html"))
            self.saved.value = _framed(f"Saved the report on <b>{escape(self.name)}</b> as {where}")

    def show_controls(self) -> None:
        choices = widgets.HBox([widgets.VBox([self.columns, self.weights]), self.upload])
        boxes = widgets.Box(list(self.boxes.values()), layout={"flex_flow": "row wrap"})
        panel = widgets.VBox([choices, boxes, self.status])
        _display(panel.add_class("desk"), "<p><i>Run the notebook to get the controls.</i></p>")

    def show_section(self, write: Callable[[Analysis], str]) -> None:
        """A section of the report, which follows the controls from now on."""
        section = self.sections.setdefault(write, widgets.HTML().add_class("desk-section"))
        self._fill(write, self.analysis)
        _display(section, section.value)

    def show_save_button(self) -> None:
        panel = widgets.VBox([widgets.HBox([self.folder, self.save_button]), self.saved])
        _display(panel.add_class("desk-save"), "<p><i>Run the notebook to get the button.</i></p>")


@cache
def _the_desk() -> Desk:
    """One for each kernel, so that running a cell again leaves no view of an earlier file."""
    return Desk()


def open_desk(
    file: str,
    columns: Sequence[str],
    support: Any,
    file_format: Mapping[str, Any],
    out: str,
    seed: int,
) -> Desk:
    if unknown := file_format.keys() - controls.EXAMPLES.keys():
        raise ValueError(f"file_format takes {list(controls.EXAMPLES)}, not {sorted(unknown)}.")
    desk = _the_desk()
    desk.start(file, out, columns=columns, support=support, file_format=file_format, seed=seed)
    return desk
