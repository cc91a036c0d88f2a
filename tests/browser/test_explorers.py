import os
import shutil

import jupytext
import pytest
from jupyterlab_driver import (
    ROOT,
    controls,
    errors,
    notebooks_with_explorers,
    press,
    saved_explorers,
    settle,
)
from playwright.sync_api import expect

from neuraldensity.companion.runner.pairs import find_pairs

pytestmark = pytest.mark.browser

CUT_OFF = """labels => labels.filter(label => label.scrollWidth > label.clientWidth + 1)
                             .map(label => label.textContent)"""

SLOW_EXPLORER = """
# %%
import time
from neuraldensity.companion.explorer import Explorer
from neuraldensity.companion.explorer import slider
from neuraldensity.companion.style import figure

fig, ax = figure()
drawn = []

def update(step):
    time.sleep(0.3)
    drawn.append(step)
    ax.set_title(step)
    if step == 60:
        raise ValueError(f"drew {len(drawn)} pictures, the last at {step}")

Explorer(fig, update, step=slider("Step", range(61)))
"""


@pytest.mark.parametrize("pair", notebooks_with_explorers(), ids=lambda pair: pair.name)
def test_every_control_changes_its_picture_and_no_other(lab, pair, screenshots):
    with lab.run(pair.edited(), pair.name) as page:
        assert not errors(page)
        explorers = page.locator(".explorer")
        expect(explorers.locator("img")).to_have_count(len(saved_explorers(pair)), timeout=60_000)
        assert explorers.count() > 0

        def pictures():
            return explorers.locator("img").evaluate_all("images => images.map(i => i.src)")

        for number, explorer in enumerate(explorers.all()):
            assert not explorer.locator(".widget-label, .widget-readout").evaluate_all(CUT_OFF)
            for label, control, step, _ in controls(explorer):
                before = pictures()
                assert press(explorer, control, step), f"{label} did nothing: {errors(page)}"
                changed = [i for i, picture in enumerate(pictures()) if picture != before[i]]
                assert changed == [number], label
            explorer.screenshot(path=screenshots / f"{pair.name}_{number + 1}.png")

            for button in explorer.locator(".widget-play button:first-child").all():
                handle = button.locator("xpath=../..").locator(".noUi-handle")
                handle.press("Home")
                settle(page)
                before = pictures()[number]
                button.click()
                expect(explorer.locator("img")).not_to_have_attribute("src", before, timeout=30_000)
                explorer.locator(".widget-play button").nth(1).click()
            for key in ("End", "Home"):
                for handle in explorer.locator(".noUi-handle").all():
                    handle.press(key)
                    settle(page)
                    assert not errors(page)


def test_a_fast_drag_ends_on_the_last_value_without_a_backlog(lab):
    with lab.run(jupytext.reads(SLOW_EXPLORER, "py:percent"), "slow") as page:
        page.locator(".noUi-handle").hover()
        track = page.locator(".noUi-base").bounding_box()
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] + 20, track["y"], steps=60)
        page.mouse.up()
        report = page.locator(".explorer-error")
        expect(report).to_contain_text("the last at 60", timeout=60_000)
        assert int(report.inner_text().split()[2]) < 30


def test_a_saved_pair_opens_with_pictures_in_place_of_explorers(lab):
    pair = notebooks_with_explorers()[0]
    for path in (pair.script, pair.ipynb):
        shutil.copy(path, lab.folder / f"saved{path.suffix}")
    os.utime(lab.folder / "saved.py", (0, 0))  # a run leaves the script older than the outputs
    with lab.open("saved.ipynb") as page:
        cells = pair.saved().cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        count = sum("image/png" in output.get("data", {}) for output in outputs)
        expect(page.locator(".jp-RenderedImage img")).to_have_count(count, timeout=30_000)
        assert saved_explorers(pair)
        assert not errors(page)


def test_10_your_data_reads_an_upload(lab, tmp_path, screenshots):
    (pair,) = find_pairs(ROOT, ["10"])
    name = "<b>$cost$</b>"
    rows = "".join(f"{i**0.5};{i % 17 + i / 200}\n" for i in range(200))
    (tmp_path / "good.csv").write_text(f"{name};other\n{rows}")
    (tmp_path / "commas.csv").write_text("a;b\n1,5;2\n2,5;3\n")

    with lab.run(pair.edited(), "upload") as page:
        chooser = page.locator(".explorer")

        def upload(file):
            with page.expect_file_chooser() as dialog:
                chooser.get_by_text("Upload a file").click()
            dialog.value.set_files(tmp_path / file)

        upload("commas.csv")
        expect(chooser).to_contain_text("--decimal ,", timeout=30_000)
        expect(chooser.locator("img")).to_be_hidden()
        upload("good.csv")
        expect(chooser).to_contain_text(f"200 rows are used, in '{name}'", timeout=30_000)
        chooser.locator("select").select_option("other")
        expect(chooser).to_contain_text("200 rows are used, in 'other'", timeout=30_000)
        expect(chooser.locator("img")).to_be_visible()
        chooser.screenshot(path=screenshots / "upload.png")
        assert not errors(page)
