"""The `neuraldensity` command, and the report that it writes."""

import base64
import re
import subprocess
import sys
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.stats import expon, norm

from neuraldensity import load
from neuraldensity.report.command import main
from neuraldensity.report.numerals import digits_for, written
from neuraldensity.report.results import RESULTS

NAME = r'=<script>"$\oops$" é 身長 {x}</script>'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(columns, *options):
    pd.DataFrame(columns).to_csv("data.csv", index=False)
    assert main(["data.csv", *options]) == 0


def table(name):
    return pd.read_csv(f"results/report-{name}.csv")


def test_the_files_hold_the_density_and_a_later_failure_keeps_them(capsys):
    x = np.random.default_rng(0).exponential(size=400)
    x[10], x[20] = 30, np.nan
    file = "it's {my} <b>.csv"
    pd.DataFrame({"id": "a", NAME: x}).to_csv(file, sep=";", index=False)
    Path("results/.partial-k1ll3d_0").mkdir(parents=True)
    assert main([file, "--columns", NAME.upper()]) == 0
    assert "399 of 400 rows are used" in capsys.readouterr().out
    assert {path.name for path in Path("results").iterdir()} == set(RESULTS)

    assert Path("results/density.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    density = pd.read_csv("results/density.csv")
    assert list(density) == [f"'{NAME}", "density", "lower", "upper", "cdf"]
    grid = density.iloc[:, 0].to_numpy()
    assert len(grid) == 1000 and np.trapezoid(abs(density.density - expon.pdf(grid)), grid) < 0.2
    model = load("results/model.npz")
    np.testing.assert_allclose(model.pdf(grid), density.density, rtol=1e-6)
    assert model.pdf(-0.01) == 0
    assert set(table("quantiles")["column"]) == {f"'{NAME}"}
    assert table("least-likely").loc[0, "row"] == 12
    assert table("comparison")["mean log-density"].notna().all()

    report = Path("results/report.html").read_text("utf-8")
    assert "<script" not in report and "<b>" not in report and "≈" not in report
    assert escape(NAME) in report and escape(file) in report
    (picture,) = re.findall('base64,([^"]+)', report)
    assert NAME in ElementTree.fromstring(base64.b64decode(picture)).itertext()

    before = {path: path.read_bytes() for path in Path("results").iterdir()}
    assert main([file, "--support", "-1,1"]) == 1
    assert "outside the support" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("results").iterdir()} == before


def test_a_missing_file_or_one_that_the_results_would_replace_is_refused(capsys):
    assert main(["density.csv"]) == 1
    assert "no file 'density.csv'" in capsys.readouterr().err
    Path("density.csv").write_text("1\n2\n")
    assert main(["density.csv", "--out", "."]) == 1
    assert "would replace" in capsys.readouterr().err


@pytest.mark.parametrize(("count", "rows"), [(2, 100 * 100), (3, 15)])
def test_several_columns_of_few_rows_get_headers_that_differ(count, rows):
    values = np.random.default_rng(0).normal(size=(count, 15))
    run(dict(zip([NAME, "density", "row"], values)))
    header = pd.read_csv("results/density.csv", header=None, nrows=1).iloc[0]
    assert header.is_unique and header.iloc[-1] == "density"
    assert len(pd.read_csv("results/density.csv")) == rows
    assert "at least 20 rows" in Path("results/report.html").read_text("utf-8")


def test_a_count_gets_exact_shares_and_each_column_all_of_its_values():
    rng = np.random.default_rng(0)
    items, amount = rng.poisson(1, 200), rng.exponential(size=200)
    run({"items": items, "amount": amount, "rare": np.where(amount > 1.5, rng.random(200), np.nan)})
    quantiles = table("quantiles").set_index(["column", "from"])
    assert quantiles.min().min() >= 0 and ("items", "estimate") not in quantiles.index
    assert quantiles.loc[("items", "sample"), "75%"] == np.sort(items)[149]
    assert quantiles.loc[("amount", "sample"), "50%"] == pytest.approx(np.median(amount))
    assert quantiles.loc[("amount", "estimate"), "50%"] == pytest.approx(np.log(2), abs=0.2)
    shares = table("bars").query("column == 'items'").set_index("from")["share"]
    assert shares[0] == np.mean(items == 0) and shares.sum() == pytest.approx(1)
    assert set(table("curves")["column"]) == {"amount", "rare"}


@pytest.mark.parametrize("copies", [2, 40])
def test_a_repeated_placeholder_heads_the_least_likely_rows_and_spares_the_picture(copies):
    amount = np.random.default_rng(0).lognormal(4.5, 0.8, 600).round(2)
    amount[100 : 100 + copies] = 9999
    run({"amount": amount})
    rows = table("least-likely")
    assert rows["row"].head(2).tolist() == [102, 103] and rows["amount"].nunique() > 5
    assert table("bars").query("`from` < to")["to"].max() < 2000


def test_a_wild_value_beside_a_blank_and_an_odd_combination_are_both_found():
    rng = np.random.default_rng(0)
    a, c, noise = rng.normal(size=(3, 300))
    b = a + noise / 10
    a[5], c[5] = np.nan, 500
    a[9], b[9] = -1, 1
    run({"a": a, "b": b, "c": c})
    rows = table("least-likely").head(2)
    assert rows["row"].tolist() == [7, 11]
    assert rows.loc[0, "unusual in"] == "c" and rows.loc[1, "unusual in"] in ("a", "b")


def test_weights_move_the_curve_the_quantiles_and_the_shares():
    x = np.random.default_rng(0).normal(0, 1.5, 3000)
    weights = norm.pdf(x, 1) / norm.pdf(x, 0, 1.5)
    run({"x": x, "sign": 1 * (x > 0), "w": weights}, "--weights", "W")
    assert table("quantiles").query("column == 'x'")["50%"].tolist() == pytest.approx(
        [1, 1], abs=0.1
    )
    assert table("bars")["share"].iloc[-1] == pytest.approx(norm.cdf(1), abs=0.03)


def test_close_numbers_far_from_zero_stay_distinct():
    values = [1.7e9 + 1, 1.7e9 + 500]
    assert [written(v, digits_for(values)) for v in values] == ["1,700,000,001", "1,700,000,500"]


@pytest.mark.kernel
def test_the_command_loads_nothing_of_jupyter_or_the_companion():
    script = "import sys, neuraldensity.report.results, neuraldensity.report.reader.files; "
    loaded = subprocess.check_output([sys.executable, "-c", script + "print(*sys.modules)"])
    assert not re.search(rb"\b(IPython|ipywidgets|jupyter\w*|neuraldensity.companion)\b", loaded)
