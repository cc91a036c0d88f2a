"""The examples and links of the README and the manual."""

import importlib
import re
import shlex
import subprocess
from functools import reduce
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])


def each_page(pages):
    return pytest.mark.parametrize("page", sorted(pages), ids=lambda page: page.name)


@each_page(page for page in PAGES if blocks(page, "python"))
def test_the_python_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    plt.close("all")
    assert names.keys() > {"__builtins__"}


@pytest.mark.kernel
def test_the_readmes_report_command_runs(tmp_path):
    lines = "".join(blocks(ROOT / "README.md", "sh")).splitlines()
    (command,) = [line for line in lines if line.startswith("neuraldensity ")]
    lengths = np.random.default_rng(0).gamma(3, size=200)
    np.savetxt(tmp_path / "measurements.csv", lengths, header="length", comments="")
    arguments = shlex.split(command)[1:]
    subprocess.run([ROOT / "reproduce.sh", "data", *arguments], cwd=tmp_path, check=True)
    assert (tmp_path / "results" / "report.html").exists()


@each_page(PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", PAGES[page])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_table_of_equations_names_real_functions():
    names = re.findall(r"`([\w.]+):([\w.]+)`", PAGES[ROOT / "docs" / "equations.md"])
    assert len(names) > 15
    for module, name in names:
        module = importlib.import_module(f"neuraldensity.{module}")
        assert callable(reduce(getattr, name.split("."), module))
