"""Notebook 10, used as a reader would."""

import numpy as np
import pytest
from jupyterlab_driver import ROOT, errors, settle
from playwright.sync_api import expect

from neuraldensity.companion.runner.pairs import find_pairs

pytestmark = pytest.mark.browser

NAME = "<b>$cost$</b>"
PATIENCE = {"timeout": 60_000}
SET_OUT_AND_RUN_ALL = """async () => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const cells = notebook.widgets.map(cell => cell.model.sharedModel);
    const parameters = cells.find(cell => cell.source.includes('out = ""'));
    parameters.source = parameters.source.replace('out = ""', 'out = "mine"');
    await jupyterapp.commands.execute("notebook:run-all-cells");
}"""


def test_10_your_data_shows_and_saves_the_file_on_screen(lab, tmp_path, screenshots):
    (pair,) = find_pairs(ROOT, ["10"])
    rng = np.random.default_rng(0)
    first = "".join(f"{rng.gamma(3):.2f};{rng.poisson(2)}\n" for _ in range(100))
    second = "".join(f"a;{rng.integers(300, 3000):,}\n" for _ in range(100)).replace(",", ".")
    (tmp_path / "first.csv").write_text(f"{NAME};items\n{first}")
    (tmp_path / "second.csv").write_text(f"shop;sales\n{second}")

    with lab.run(pair.edited(), "upload") as page:
        desk, saving = page.locator(".desk"), page.locator(".desk-save")
        sections = page.locator(".desk-section")

        def upload(file):
            with page.expect_file_chooser() as dialog:
                desk.get_by_text("Upload a file").click()
            dialog.value.set_files(tmp_path / file)

        def expect_on_screen(file):
            expect(desk).to_contain_text(f"On screen: {file}", **PATIENCE)
            expect(sections).to_contain_text([file] * 6)

        def save(folder):
            saving.get_by_role("button").click()
            report = lab.folder / folder / "report.html"
            expect(saving).to_contain_text(str(report.resolve()), **PATIENCE)
            return report.read_text("utf-8")

        expect_on_screen("Iris")
        upload("first.csv")
        expect_on_screen("first.csv")
        expect(sections.first).to_contain_text(f"The model is of '{NAME}'")
        assert "first.csv" in save("results/first")

        page.evaluate(SET_OUT_AND_RUN_ALL)
        settle(page)
        expect_on_screen("first.csv")
        assert not (lab.folder / "mine").exists()

        upload("second.csv")
        error = desk.get_by_role("alert")
        expect(error).to_contain_text("Thousands mark", **PATIENCE)
        expect(error).to_have_css("color", "rgb(176, 0, 32)")
        assert "--" not in error.inner_text()
        expect(sections.locator("img")).to_have_count(0)
        expect(saving.get_by_role("button")).to_be_disabled()
        desk.screenshot(path=screenshots / "10_error.png")

        desk.get_by_label("Thousands mark").fill(".")
        desk.get_by_label("Thousands mark").press("Enter")
        expect_on_screen("second.csv")
        desk.get_by_label("Columns").select_option("shop")
        expect(error).to_contain_text("holds text", **PATIENCE)
        desk.get_by_label("Columns").select_option("sales")
        expect_on_screen("second.csv")
        report = save("mine")
        assert "second.csv" in report and "first.csv" not in report
        page.screenshot(path=screenshots / "10_saved.png")
        assert not errors(page)
