"""A reader's first hour in `./reproduce.sh lab`, on a project of two tiny notebooks."""

import base64
import io
import os
import shutil

import pytest
from jupyterlab_driver import ROOT, errors, jupyterlab, run_all
from PIL import Image
from playwright.sync_api import expect

from neuraldensity.companion.runner.execution import run_in_place
from neuraldensity.companion.runner.pairs import Pair

pytestmark = pytest.mark.browser

LONGEST_LINE = f"words = '{'word ' * 18}'"
FIRST = f"""# %% [markdown]
# # The first
#
# ```python
# {LONGEST_LINE}
# ```

# %%
from IPython.display import Markdown

from neuraldensity.companion.explorer import Explorer, slider
from neuraldensity.companion.style import figure

display(Markdown("```python\\n" + {LONGEST_LINE!r} + "\\n```"))
print({LONGEST_LINE!r})

# %%
fig, ax = figure(size=(3, 1))
steps = []


def update(step, **others):
    steps.append(step)
    ax.set_title(step)
    if step == 4:
        raise ValueError(f"drew {{steps}}")


Explorer(
    fig,
    update,
    play="step",
    left=slider("Weight", range(3), group="Left bump"),
    right=slider("Weight", range(3), group="Right bump"),
    step=slider("Step", range(5), 3),
    left_scale=slider("Scale", range(3), group="Left bump"),
)
"""
SAVE = "jupyterapp.shell.currentWidget.context.save()"  # as autosave does
PASTE = """async png => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = 0;
    notebook.mode = "edit";
    const editor = notebook.activeCell.editor;
    editor.setCursorPosition(editor.getPositionAt(editor.model.sharedModel.getSource().length));
    const clipboardData = new DataTransfer();
    const picture = await (await fetch(`data:image/png;base64,${png}`)).blob();
    clipboardData.items.add(new File([picture], "image.png", {type: "image/png"}));
    const paste = new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true});
    editor.host.querySelector(".cm-content").dispatchEvent(paste);
}"""
IS_BROKEN = """listing => listing.scrollWidth > listing.clientWidth
    || listing.clientHeight > 2 * parseFloat(getComputedStyle(listing).fontSize)"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, root)
    first, second = (Pair(root / "notebooks", name) for name in ("01_first", "02_second"))
    first.folder.mkdir()
    first.script.write_text(FIRST)
    second.script.write_text("# %% [markdown]\n# # The second\n\n# %%\nprint(1 + 1)\n")
    for pair in (first, second):
        run_in_place(pair)
        os.utime(pair.script, (0, 0))  # a run rewrites the outputs alone, which makes them newer
    return first, second


@pytest.fixture(scope="module")
def lab(browser, project):
    with jupyterlab(browser, project[0].folder.parent) as server:
        yield server


def contents(pair):
    return pair.script.read_text("utf-8"), pair.ipynb.read_text("utf-8")


def test_it_opens_on_the_first_notebook_which_is_legible_and_leads_on(lab, project, screenshots):
    before = contents(project[0])
    with lab.open() as page:
        expect(page.get_by_role("heading", name="The first")).to_be_visible()
        files = page.locator(".jp-DirListing-itemText")
        expect(files).to_have_text(["01_first.ipynb", "02_second.ipynb"], timeout=30_000)
        expect(page.get_by_text("This is a still picture")).to_be_visible()
        page.screenshot(path=screenshots / "lab_first_view.png")

        assert len(LONGEST_LINE) == 100
        listings = page.locator("pre", has_text=LONGEST_LINE).all()
        assert [listing.evaluate(IS_BROKEN) for listing in listings] == [False] * 3

        page.evaluate(SAVE)
        assert contents(project[0]) == before

        page.get_by_role("link", name="Manual").click()
        expect(page.get_by_role("heading", name="The manual")).to_be_in_viewport(timeout=10_000)
        page.get_by_role("tab", name="01_first").click()
        page.get_by_role("link", name="Next: 02 second").click()
        expect(page.get_by_role("heading", name="The second")).to_be_visible(timeout=30_000)


def test_an_explorer_plays_from_its_start_and_reopens_as_its_picture(lab, project, screenshots):
    before = contents(project[0])
    with lab.open("notebooks/01_first.ipynb") as page:
        run_all(page)
        labels = page.locator(".explorer .widget-label:visible")
        grouped = ["Step", "Left bump", "Weight", "Scale", "Right bump", "Weight"]
        expect(labels).to_have_text(grouped, timeout=30_000)
        expect(page.get_by_text("This is a still picture")).to_have_count(0)
        page.locator(".widget-play button").first.click()
        expect(page.locator(".explorer-error")).to_contain_text("drew [3, 0,", timeout=30_000)
        page.screenshot(path=screenshots / "lab_explorer.png")
        page.evaluate(SAVE)
    assert contents(project[0]) == before

    with lab.open("notebooks/01_first.ipynb") as page:
        expect(page.locator(".jp-RenderedImage img")).to_be_visible(timeout=30_000)
        assert not errors(page)


def test_a_pasted_picture_outlasts_an_edit_to_the_script_and_a_run(lab, project):
    pair, png = project[1], io.BytesIO()
    Image.new("RGB", (9, 9), "red").save(png, "png")
    encoded = base64.b64encode(png.getvalue()).decode()
    with lab.open("notebooks/02_second.ipynb") as page:
        page.get_by_role("heading", name="The second").dblclick()
        page.evaluate(PASTE, encoded)
        page.wait_for_function(
            "jupyterapp.shell.currentWidget.content.activeCell.model.attachments.length"
        )
        page.evaluate(SAVE)

    edited = pair.script.read_text("utf-8").replace("1 + 1", "6 * 7").replace("second", "last")
    pair.script.write_text(f"# %% [markdown]\n# A new cell.\n\n{edited}", "utf-8")
    run_in_place(pair)
    _, heading, code, _ = pair.saved().cells
    assert list(heading.attachments.values()) == [{"image/png": encoded}]
    assert code.outputs[0].text == "42\n"
