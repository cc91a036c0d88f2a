"""The site, built from the real notebooks. Only the first is run for its slider."""

import re
import shutil
from urllib.parse import unquote

import pytest
from jupyterlab_driver import ROOT
from playwright.sync_api import expect

from neuraldensity.companion.runner.pairs import RunError, find_pairs, title
from neuraldensity.companion.runner.site.build import build_site
from neuraldensity.companion.runner.site.markup import markdown

pytestmark = pytest.mark.browser

FIRST = find_pairs(ROOT)[0]
PHONE = {"width": 375, "height": 750}
DESKTOP = {"width": 1280, "height": 900}
SMALLEST_SCALE = "images => Math.min(...images.map(i => i.width / i.getAttribute('width')))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(ROOT, folder, with_sliders=[FIRST])
    return folder


@pytest.fixture
def visit(browser, site):
    pages = []

    def open_page(name, viewport=DESKTOP, **options):
        pages.append(browser.new_page(viewport=viewport, offline=True, **options))
        pages[-1].goto((site / f"{name}.html").as_uri())
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()


def test_links_from_the_front_page_reach_every_page_and_nothing_that_is_missing(site):
    pages = {path.name: path.read_text("utf-8") for path in site.glob("*.html")}
    reached = ["index.html"]
    for name in reached:
        for link in re.findall(r'(?:href|src)="(?!https?:|data:)([^"]+)"', pages[name]):
            file, _, anchor = unquote(link).partition("#")
            assert (site / file).exists(), f"{name} links to {link}"
            assert not anchor or f'id="{anchor}"' in pages[file or name], f"{name} links to {link}"
            if file in pages and file not in reached:
                reached.append(file)
    assert set(reached) == set(pages) > {f"{path.stem}.html" for path in ROOT.glob("docs/*.md")}

    titles = {re.search("<title>(.*)</title>", html)[1] for html in pages.values()}
    assert len(titles) == len(pages)
    assert not [words for words in titles if "Untitled" in words]


def test_the_front_page_shows_the_findings_and_the_gallery_every_figure(visit):
    page = visit("index")
    papers = (ROOT / "README.md").read_text("utf-8").partition("## The papers")[2]
    first_finding = re.findall(r"(?m)\| ([\w ,]+)[^|]*\|$", papers)[1]
    expect(page.locator(".finding").first).to_contain_text(first_finding)
    assert page.locator(".finding img").count() == page.locator(".finding").count() >= 3
    assert page.locator(".finding:has(.verdict)").count() == 3

    page.get_by_role("link", name="Gallery").click()
    page.wait_for_url("**/gallery.html")
    shown = page.locator("img").evaluate_all("images => images.map(i => i.src.split('/').pop())")
    assert set(shown) == {path.name for path in (ROOT / "notebooks" / "figures").iterdir()}


def test_the_main_slider_works_with_no_kernel_and_plays_from_its_start(visit):
    page = visit(FIRST.name)
    assert page.title().startswith(title(FIRST.saved()))
    expect(page.locator(".contents a").first).to_be_visible()
    explorer = page.locator(".explorer").first
    slider, picture = explorer.get_by_role("slider"), explorer.locator("img")

    explorer.get_by_role("button", name="Play").evaluate("b => { b.click(); b.click() }")
    expect(slider).to_have_value("0")
    picture.evaluate("image => image.decode()")
    first, readout = picture.screenshot(), explorer.locator("output").inner_text()
    explorer.get_by_role("button", name="Play").click()
    expect(slider).not_to_have_value("0")
    slider.press("End")
    picture.evaluate("image => image.decode()")
    assert picture.screenshot() != first
    assert explorer.locator("output").inner_text() != readout


def test_with_scripts_off_the_still_picture_remains(visit):
    explorer = visit(FIRST.name, java_script_enabled=False).locator(".explorer").first
    assert explorer.locator("img").bounding_box()["height"] > 100
    expect(explorer.locator("input")).to_be_hidden()
    assert "A still picture" in explorer.inner_text()


def test_mathematics_has_its_own_font_and_brackets_stretch(visit):
    page = visit("index")
    formula = markdown(r"$$(n) \left( \frac{\sum_i x_i}{\sqrt{n}} \right)$$", "")
    page.locator("main").evaluate("(main, html) => main.innerHTML = html", formula)
    page.wait_for_function("[...document.fonts].some(font => font.status === 'loaded')")
    plain, tall = (b.bounding_box()["height"] for b in page.locator("mo", has_text="(").all())
    assert tall > 2 * plain


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_page_has_the_menu_and_fits_the_screen_offline(visit, site, viewport, screenshots):
    page, failed = visit("index", viewport), []
    page.on("requestfailed", lambda request: failed.append(request))
    for path in site.glob("*.html"):
        page.goto(path.as_uri())
        menu = page.locator("header a").all_inner_texts()
        assert menu == ["neuraldensity", "Notebooks", "Verdicts", "Gallery", "Manual"]
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path.name
        assert page.locator("img[width]").evaluate_all(SMALLEST_SCALE) > 0.45, path.name
        mathematics = page.locator("math").all_text_contents()
        assert not [text for text in mathematics if re.search(r"[\\&]", text)], path.name
        if path.stem in ("index", "replication", FIRST.name):
            page.screenshot(path=screenshots / f"site_{path.stem}_{viewport['width']}.png")
    assert not [request.url for request in failed if request.failure != "net::ERR_ABORTED"]


def test_on_a_phone_a_row_of_sentences_takes_the_whole_width(visit):
    cell = visit("replication", PHONE).locator("td", has_text="Fig.").first
    assert cell.bounding_box()["width"] > 0.85 * PHONE["width"]


def test_a_notebook_whose_outputs_were_cleared_is_not_published(tmp_path):
    (tmp_path / "notebooks").mkdir()
    shutil.copy(FIRST.script, tmp_path / "notebooks")
    (pair,) = find_pairs(tmp_path)
    pair.write(pair.edited())
    with pytest.raises(RunError, match=r"Run \./reproduce\.sh 01"):
        build_site(tmp_path, tmp_path / "site", with_sliders=[])
