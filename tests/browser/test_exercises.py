import nbformat
import pytest
from jupyterlab_driver import ROOT

from neuraldensity.companion.exercises import EXERCISES_HEADING, has_heading
from neuraldensity.companion.runner.pairs import find_pairs

pytestmark = pytest.mark.browser


def test_a_solution_is_folded_in_jupyterlab_and_opens_with_its_code_and_maths(lab, screenshots):
    (pair,) = find_pairs(ROOT, ["08"])
    cells = [cell for cell in pair.saved().cells if has_heading(cell, EXERCISES_HEADING)]
    copy = nbformat.v4.new_notebook(
        cells=cells, metadata={"kernelspec": pair.saved().metadata.kernelspec}
    )
    nbformat.write(copy, lab.folder / "exercises.ipynb")
    with lab.open("exercises.ipynb") as page:
        solution = page.locator(".jp-RenderedMarkdown details").first
        code, maths = solution.locator("pre"), solution.locator("mjx-container").first
        maths.wait_for(state="attached")
        assert not code.is_visible()
        solution.locator("summary").click()
        assert code.is_visible() and maths.is_visible()
        page.screenshot(path=screenshots / "solution.png")
