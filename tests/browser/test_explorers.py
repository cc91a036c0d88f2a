import jupytext
import pytest
from jupyterlab_driver import (
    controls,
    errors,
    notebooks_with_sliders,
    press,
    saved_explorers,
    settle,
)
from playwright.sync_api import expect

from neuraldensity.companion.runner.site.frames import up_to_last_explorer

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


@pytest.mark.parametrize("pair", notebooks_with_sliders(), ids=lambda pair: pair.name)
def test_every_control_changes_its_picture_and_no_other(lab, pair, screenshots):
    with lab.run(up_to_last_explorer(pair.edited()), pair.name) as page:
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
