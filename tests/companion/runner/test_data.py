"""`./reproduce.sh data`, and the report that it writes."""

from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import expon

from neuraldensity import load
from neuraldensity.companion.datafiles import DataError, DataFile
from neuraldensity.companion.lessons.your_data.study import Analysis
from neuraldensity.companion.report import html_table, write_results
from neuraldensity.companion.runner.__main__ import main

NAME = r'=<script>"$\oops$" {x}</script>'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("NEURALDENSITY_ROOT", str(Path(__file__).parents[3]))
    monkeypatch.chdir(tmp_path)


@pytest.mark.kernel
def test_the_command_writes_three_files_and_a_later_failure_keeps_them(capsys):
    x = np.random.default_rng(0).exponential(size=400)
    x[10], x[20] = 30, np.nan
    file = "it's {my} <b>.csv"
    pd.DataFrame({"id": "a", NAME: x}).to_csv(file, sep=";", index=False)
    assert main(["data", file, "--columns", NAME.upper(), "--support", "0,inf"]) == 0

    density = pd.read_csv("results/density.csv")
    assert list(density) == [f"'{NAME}", "density", "lower", "upper", "cdf"]
    grid = density.iloc[:, 0].to_numpy()
    assert np.trapezoid(abs(density.density - expon.pdf(grid)), grid) < 0.2
    model = load("results/model.npz")
    np.testing.assert_allclose(model.pdf(grid), density.density, rtol=1e-6)
    assert model.pdf(-0.01) == 0
    report = Path("results/report.html").read_text("utf-8")
    assert "<script" not in report and "<b>" not in report
    assert escape(NAME) in report and escape(file) in report
    assert "Rows left out for missing values: 1" in report
    assert "<tr><td>12</td><td>30</td>" in report
    assert "not compared" not in report

    before = {path: path.read_bytes() for path in Path("results").iterdir()}
    assert main(["data", file, "--support", "-1,1"]) == 1
    message = capsys.readouterr().err
    assert "support" in message and "Traceback" not in message
    assert {path: path.read_bytes() for path in Path("results").iterdir()} == before


def test_a_missing_file_or_one_that_the_results_would_replace_is_refused(capsys):
    assert main(["data", "density.csv"]) == 1
    assert "no file 'density.csv'" in capsys.readouterr().err
    Path("density.csv").write_text("1\n2\n")
    assert main(["data", "density.csv", "--out", "."]) == 1
    assert "would replace" in capsys.readouterr().err


@pytest.mark.parametrize(("d", "rows"), [(2, 100 * 100), (3, 15)])
def test_several_columns_of_few_rows(d, rows):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(15, d)))
    frame.columns = [NAME, "density", "row"][:d]
    write_results(Analysis(DataFile("few", frame).select()), "out")
    assert len(pd.read_csv("out/density.csv")) == rows
    assert "at least 20 rows" in Path("out/report.html").read_text("utf-8")


def test_a_constant_column_is_named():
    with pytest.raises(DataError, match="'flat'"):
        Analysis(DataFile("a", pd.DataFrame({"flat": [1.0] * 9})).select())


def test_close_numbers_far_from_zero_stay_distinct():
    table = html_table(pd.DataFrame([[1.7e9 + 1, 1.7e9 + 500]]))
    assert "1700000001" in table and "1700000500" in table
