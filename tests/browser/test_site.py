import re
from urllib.parse import unquote

import pytest
from jupyterlab_driver import ROOT

from neuraldensity.companion.runner.pairs import find_pairs
from neuraldensity.companion.runner.site import build_site
from neuraldensity.companion.runner.verdicts import recorded


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(ROOT, folder)
    return folder


def test_every_link_leads_somewhere(site):
    for path in site.glob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!https?:|data:)([^"]+)"', path.read_text("utf-8")):
            file, _, anchor = unquote(link).partition("#")
            target = site / file if file else path
            assert target.exists(), f"{path.name} links to {link}"
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), (path.name, link)


def test_the_front_page_has_every_verdict_and_figure(site):
    front = (site / "index.html").read_text("utf-8")
    assert front.count('class="claim"') == sum(len(record.claims) for record in recorded(ROOT))
    shown = set(re.findall(r'src="figures/([^"]+)"', front))
    assert shown == {path.name for path in (ROOT / "notebooks" / "figures").iterdir()}


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_pages_fit_the_screen_and_show_their_mathematics_offline(browser, site, width, screenshots):
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    failed, formulas = [], 0
    page.on("requestfailed", lambda request: failed.append(request.url))
    for name in ["index", *(pair.name for pair in find_pairs(ROOT))]:
        page.goto((site / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        prose = page.locator("p, li, td, math").all_text_contents()
        assert not [text for text in prose if re.search(r"\\[a-zA-Z]{2}|\$", text)], name
        formulas += page.locator("math").count()
        page.screenshot(path=screenshots / f"site_{name}_{width}.png")
    assert formulas > 0
    assert not failed
