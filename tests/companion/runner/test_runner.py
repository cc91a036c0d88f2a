"""The promises of reproduce.sh, on tiny made-up notebooks."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from neuraldensity.companion.runner.__main__ import main
from neuraldensity.companion.runner.pairs import Pair

pytestmark = pytest.mark.kernel

ROOT = Path(__file__).parents[3]
NOTEBOOK = """# %% [markdown]
# # A trial

# %% tags=["parameters"]
n = 100  # small: 2

# %%
print("twice n is", 2 * n)
"""
NO_DATA = """
# %%
class DataUnavailable(Exception): ...
raise DataUnavailable("Set CYSTEINE_DATA.")

# %%
print(data)
"""


@pytest.fixture
def pair(tmp_path, monkeypatch):
    monkeypatch.setenv("NEURALDENSITY_ROOT", str(tmp_path))
    monkeypatch.delenv("NEURALDENSITY_NO_SKIPS", raising=False)
    pair = Pair(tmp_path / "notebooks", "01_trial")
    pair.folder.mkdir()
    pair.script.write_text(NOTEBOOK)
    assert main(["sync"]) == 0
    return pair


def files(pair):
    found = (path for path in pair.folder.parent.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def pytest_on(pair, *options):
    root = pair.folder.parent
    (root / "tests").mkdir(exist_ok=True)
    for name in ("conftest.py", "tests/nbval.cfg"):
        shutil.copy(ROOT / name, root / name)
    command = [sys.executable, "-m", "neuraldensity.companion.runner", "test", "-rs", *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_manuals_notebook_runs_twice_to_the_same_files_and_nbval_guards_it(pair):
    manual = (ROOT / "docs" / "extending.md").read_text("utf-8")
    pair.script.write_text(re.search(r"(?ms)^```python\n(# %%.*?)^```", manual)[1])
    assert main([]) == 0
    assert (pair.folder / "figures" / "running_mean.png").read_bytes().startswith(b"\x89PNG")
    assert "ten points" in (pair.folder.parent / "docs" / "replication.md").read_text("utf-8")
    assert "widget-view" not in pair.ipynb.read_text("utf-8")
    before = files(pair)
    assert main(["1"]) == 0
    assert files(pair) == before

    replace(pair.ipynb, "median ≈0.", "median ≈7.")
    assert pytest_on(pair).returncode == 0
    replace(pair.ipynb, "**holds**", "**inconclusive**")
    (pair.folder / "02_other.ipynb").write_bytes(pair.ipynb.read_bytes())
    assert "1 failed" in pytest_on(pair, "01", "-q", "--maxfail", "2").stdout


@pytest.mark.parametrize("code", ["1 / 0", "import os; os._exit(1)"])
def test_a_failure_names_its_cell_and_changes_nothing(pair, capsys, code):
    pair.script.write_text(f"{NOTEBOOK}\n# %%\n{code}\n")
    before = files(pair)
    assert main([]) == 1
    assert f"01_trial, cell 4 (`{code}`) failed" in capsys.readouterr().err
    assert files(pair) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_names_its_cell_and_changes_nothing(pair, tmp_path_factory, stop):
    elsewhere = tmp_path_factory.mktemp("another folder")
    started = elsewhere / "started"
    waiting = f"import time\nopen({str(started)!r}, 'w').close()\ntime.sleep(600)"
    pair.script.write_text(f"{NOTEBOOK}\n# %%\n{waiting}\n")
    script = shutil.copy(ROOT / "reproduce.sh", pair.folder.parent)
    before = files(pair)
    environment = os.environ | {"VIRTUAL_ENV": sys.prefix}
    with subprocess.Popen(
        [script], cwd=elsewhere, env=environment, stderr=subprocess.PIPE, text=True
    ) as run:
        while not started.exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(stop)
        assert "Interrupted in 01_trial, cell 4" in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert files(pair) == before


@pytest.mark.parametrize("edited", ["script", "ipynb"])
def test_an_edit_to_either_file_reaches_both_whatever_their_times(pair, edited):
    replace(getattr(pair, edited), "n = 100", "n = 21")
    os.utime(getattr(pair, edited), (0, 0))
    assert main([]) == 0
    assert "n = 21" in pair.script.read_text()
    assert "twice n is 42" in pair.ipynb.read_text()


def test_different_edits_to_both_files_are_refused(pair, capsys):
    replace(pair.script, "n = 100", "n = 1")
    replace(pair.ipynb, "n = 100", "n = 2")
    before = files(pair)
    assert main([]) == 1
    message = capsys.readouterr().err
    assert "both edited" in message
    assert "-n = 1  # small: 2\n+n = 2  # small: 2" in message
    assert files(pair) == before


def test_an_edit_during_the_run_survives(pair, capsys):
    editor = "open('01_trial.py', 'a').write('# a late thought')"
    pair.script.write_text(f"{NOTEBOOK}\n# %%\n{editor}\n")
    assert main([]) == 1
    assert "edited while it ran" in capsys.readouterr().err
    assert pair.script.read_text().endswith("# a late thought")


@pytest.mark.parametrize(("options", "result"), [(["--small"], 4), (["-p", "n", "4"], 8)])
def test_a_trial_leaves_the_published_files_alone(pair, options, result):
    before = files(pair)
    assert main(["01", *options]) == 0
    trial = nbformat.read(pair.folder.parent / "runs" / pair.ipynb.name, 4)
    assert trial.cells[-2].outputs[0].text == f"twice n is {result}\n"
    assert before.items() <= files(pair).items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-p", "m", "4"], "no parameter 'm'. Choose from: n"), (["42"], "no notebook '42'")],
)
def test_a_misspelt_name_is_refused(pair, capsys, arguments, message):
    assert main(arguments) == 1
    assert message in capsys.readouterr().err


def test_only_a_run_of_a_notebook_changes_its_verdicts(pair):
    claim = """Claim("n is large", source="Trentin 2006", statistic="n", values=n, at_least=50)"""
    imports = "from neuraldensity.companion.claims import Claim"
    pair.script.write_text(f"{NOTEBOOK}\n# %%\n{imports}\n\n{claim}\n")
    assert main([]) == 0
    page = pair.folder.parent / "docs" / "replication.md"
    verdicts = page.read_text("utf-8")
    assert "n is large" in verdicts

    cleared = pair.saved()
    cleared.cells[3].outputs = []
    nbformat.write(cleared, pair.ipynb)
    (pair.folder / "02_next.py").write_text(NOTEBOOK)
    assert main(["02"]) == 0
    assert page.read_text("utf-8") == verdicts


def test_each_notebook_ends_in_one_cell_of_links_to_its_neighbours(pair):
    for name in ("02_next", "03_last"):
        (pair.folder / f"{name}.py").write_text(NOTEBOOK)
    for _ in range(2):
        assert main(["sync"]) == 0
    links = re.findall(r"\]\((.*?)\)", (pair.folder / "02_next.py").read_text("utf-8"))
    manual = ["../docs/replication.md", "../README.md#The-manual"]
    assert links == ["01_trial.ipynb", *manual, "03_last.ipynb"]


def test_a_notebook_without_its_data_is_skipped_except_on_ci(pair, capsys, monkeypatch):
    pair.script.write_text(NOTEBOOK + NO_DATA)
    assert main(["sync"]) == 0
    before = files(pair)
    (pair.folder / "02_next.py").write_text(NOTEBOOK)
    assert main([]) == 0
    assert "Skipped 01_trial and kept its outputs. Set CYSTEINE_DATA." in capsys.readouterr().out
    assert before.items() <= files(pair).items()
    assert "twice n is 200" in (pair.folder / "02_next.ipynb").read_text()

    tests = pytest_on(pair)
    assert tests.returncode == 0
    assert "01_trial was skipped. Set CYSTEINE_DATA." in tests.stdout
    monkeypatch.setenv("NEURALDENSITY_NO_SKIPS", "1")
    assert pytest_on(pair).returncode == 1
