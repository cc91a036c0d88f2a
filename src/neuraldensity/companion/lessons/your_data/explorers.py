"""An upload button and a column chooser, above the density of what was chosen."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

from neuraldensity.companion.datafiles import DataError, DataFile, Dataset, Format, read_file
from neuraldensity.companion.explorer import display_live_or_still
from neuraldensity.companion.lessons.your_data.figures import marginal_figure
from neuraldensity.companion.lessons.your_data.study import Analysis
from neuraldensity.companion.report import html_list
from neuraldensity.companion.style import small_png
from neuraldensity.data.inputs import Support


class DataChooser:
    """`analysis` is that of the current choice. Uploads are read with `format`."""

    def __init__(
        self, file: DataFile, columns: Sequence[str], format: Format, support: Support, seed: int
    ) -> None:
        self.file, self.format, self.support, self.seed = file, format, support, seed
        self.upload = widgets.FileUpload(description="Upload a file", layout={"width": "20ch"})
        self.columns = widgets.SelectMultiple(description="Columns", layout={"width": "50ch"})
        self.image = widgets.Image(format="png", layout={"max_width": "100%"})
        self.notes = widgets.HTML()
        self.error = widgets.HTML().add_class("explorer-error")
        self._analysis: Analysis | None = None

        dataset = file.select(columns)
        self._show(dataset)
        self.still = bytes(self.image.value)
        self.columns.options = list(dict.fromkeys([*file.numeric_columns(), *dataset.values]))
        self.columns.value = tuple(dataset.values)
        self.columns.observe(self._choose, "value")
        self.upload.observe(self._read_upload, "value")
        controls = widgets.HBox([self.upload, self.columns])
        self.widget = widgets.VBox([controls, self.error, self.notes, self.image])
        self.widget.add_class("explorer")

    @property
    def analysis(self) -> Analysis:
        if self._analysis is None:
            raise DataError("Nothing is chosen. See the message under the upload button.")
        return self._analysis

    def _show(self, dataset: Dataset) -> None:
        self._analysis = Analysis(dataset, self.support, self.seed)
        fig = marginal_figure(self._analysis)
        self.image.layout.width, self.image.layout.display = f"{fig.bbox.width:.0f}px", None
        self.image.value = small_png(fig)
        self.notes.value = html_list([dataset.name, *self._analysis.notes])
        self.error.value = ""

    def _refuse(self, error: Exception) -> None:
        """The last picture goes, so that nobody takes it for the new data's."""
        self._analysis, self.notes.value, self.image.layout.display = None, "", "none"
        self.error.value = html_list([str(error)])

    def _choose(self, _change: Any) -> None:
        if self.columns.value:
            try:
                self._show(self.file.select(self.columns.value))
            except DataError as error:
                self._refuse(error)

    def _read_upload(self, _change: Any) -> None:
        (upload,) = self.upload.value
        self.columns.value = ()
        self.columns.options = []
        try:
            self.file = read_file(upload.name, bytes(upload.content), self.format)
            names = self.file.numeric_columns() or list(self.file.cells)
        except DataError as error:
            return self._refuse(error)
        self.columns.options = names
        self.columns.value = tuple(names[:1])

    def _ipython_display_(self) -> None:
        display_live_or_still(self.widget, self.still)
