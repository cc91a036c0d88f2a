"""The files of a report."""

import codecs
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from neuraldensity.report.analysis import Analysis
from neuraldensity.report.options import DataError, Options
from neuraldensity.report.page import report_html

TABLES = {
    "density.csv": lambda analysis: analysis.density_table(),
    "report-curves.csv": lambda analysis: analysis.curves,
    "report-bars.csv": lambda analysis: analysis.bars,
    "report-quantiles.csv": lambda analysis: analysis.quantiles,
    "report-least-likely.csv": lambda analysis: analysis.least_likely,
    "report-comparison.csv": lambda analysis: analysis.comparison,
}
RESULTS = (*TABLES, "model.npz", "report.html")
UNFINISHED = ".partial-"


def check_folder(folder: Path, source: Path | None, options: Options) -> None:
    advice = f"Choose another with {options.spell('out')}."
    if folder.exists() and not folder.is_dir():
        raise DataError(f"{str(folder)!r} is a file, not a folder. {advice}")
    if source and source.resolve() in [(folder / name).resolve() for name in RESULTS]:
        raise DataError(f"The results in this folder would replace {str(source)!r}. {advice}")


def write_results(analysis: Analysis, folder: Path) -> None:
    """Earlier results are replaced only when all the new ones are written."""
    report = report_html(analysis)
    tables = {name: make(analysis) for name, make in TABLES.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for litter in folder.glob(UNFINISHED + "?" * 8):  # of a run that was killed
        shutil.rmtree(litter, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=UNFINISHED) as staging:
        for name, table in tables.items():
            _write_csv(table, Path(staging, name))
        analysis.model.save(Path(staging, "model.npz"))
        Path(staging, "report.html").write_text(report, encoding="utf-8", errors="replace")
        for name in RESULTS:
            Path(staging, name).replace(folder / name)


def _not_a_formula(text: str) -> str:
    """A spreadsheet would run a cell that starts with one of these marks."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    columns = [
        pa.array(
            column if column.dtype.kind in "iuf" else column.map(_not_a_formula), from_pandas=True
        )
        for _, column in table.items()
    ]
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # by which Excel knows the encoding
        # pandas would be slow at a million rows.
        csv.write_csv(pa.table(columns, names=list(map(_not_a_formula, table.columns))), file)
