import pytest
from jupyterlab_driver import CHROMIUM, NO_BROWSER, ROOT, chromium, jupyterlab


# Playwright runs an event loop, which must be gone before nbval starts its own.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip(NO_BROWSER)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with jupyterlab(browser, tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture
def screenshots():
    folder = ROOT / "runs" / "screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
