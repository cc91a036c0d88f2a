"""What nbval does not see in the committed notebooks."""

import base64
import re
from pathlib import Path

import pytest

from neuraldensity.companion.runner.execution import outputs, parameter_names
from neuraldensity.companion.runner.pairs import as_script, find_pairs
from neuraldensity.companion.runner.replication import replication_page

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("pair", find_pairs(ROOT), ids=lambda pair: pair.name)
def test_the_notebook_is_executed_small_and_in_step_with_its_script_and_figures(pair):
    notebook = pair.saved()
    assert notebook, f"run ./reproduce.sh {pair.name[:2]}"
    assert as_script(notebook) == pair.script.read_text("utf-8"), "run ./reproduce.sh sync"
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert "seed" in parameter_names(notebook)
    assert pair.ipynb.stat().st_size < 2_000_000
    assert not re.search(r'widget-view|"stderr"|ipykernel_\d', pair.ipynb.read_text("utf-8"))
    for output in outputs(notebook, "figure"):
        figure = pair.folder / "figures" / f"{output.metadata.figure}.png"
        assert figure.read_bytes() == base64.b64decode(output.data["image/png"])


def test_the_replication_page_has_the_notebooks_verdicts():
    page = (ROOT / "docs" / "replication.md").read_text("utf-8")
    assert page == replication_page(ROOT), "run ./reproduce.sh sync"
