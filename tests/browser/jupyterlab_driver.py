"""Real JupyterLab in Chromium, for the browser tests and benchmarks/sliders.py."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

from neuraldensity.companion.explorer import STATIC_TEXT
from neuraldensity.companion.runner.execution import small_parameters, with_parameters
from neuraldensity.companion.runner.pairs import find_pairs

ROOT = Path(__file__).parents[2]
BROWSERS = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
NO_BROWSER = "No browser was found. Install Chromium, or set CHROMIUM to its path."
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # render cells that are out of view
}
KERNEL = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"

# Measured inside the page, so that the driver's own delays do not count.
STOPWATCH = """(image, event) => {
    window.elapsed = new Promise(resolve => {
        window.addEventListener(event, key => {
            const stop = () => resolve(performance.now() - key.timeStamp);
            image.addEventListener("load", stop, {once: true});
        }, {once: true, capture: true});
        setTimeout(() => resolve(null), 30000);
    });
}"""


def notebooks_with_sliders():
    """Notebook 10 has an upload button in their place, and tests of its own."""
    pairs = (pair for pair in find_pairs(ROOT) if pair.name != "10_your_data")
    return [pair for pair in pairs if pair.saved() and saved_explorers(pair)]


def saved_explorers(pair):
    outputs = [output for cell in pair.saved().cells for output in cell.get("outputs", [])]
    return [out for out in outputs if out.get("data", {}).get("text/plain") == STATIC_TEXT]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Lab:
    def __init__(self, browser, folder, url, token):
        self.browser, self.folder, self.url, self.token = browser, folder, url, token

    @contextmanager
    def open(self, name=None):
        """A page that shows this notebook, or else the one that a reader sees first."""
        page = self.browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(60_000)
        try:
            path = f"lab/workspaces/{secrets.token_hex(4)}/tree/{name}" if name else ""
            page.goto(f"{self.url}{path}?token={self.token}")
            page.wait_for_function(f"window.jupyterapp && {KERNEL}?.status === 'idle'")
            yield page
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        finally:
            page.close()

    @contextmanager
    def run(self, notebook, name, small=True):
        """A page on which a copy of `notebook` has been run from top to bottom."""
        copy = with_parameters(notebook, small_parameters(notebook) if small else {})
        copy.metadata.pop("jupytext", None)
        nbformat.write(copy, self.folder / f"{name}.ipynb")
        with self.open(f"{name}.ipynb") as page:
            run_all(page)
            yield page


def run_all(page):
    page.evaluate(
        """() => { jupyterapp.commands.execute("notebook:run-all-cells")
            .finally(() => window.finished = true) }"""
    )
    page.wait_for_function("window.finished", timeout=600_000, polling=200)
    settle(page)


def settle(page):
    """Wait until the kernel has answered everything that was sent to it."""
    for _ in range(2):
        page.evaluate(f"{KERNEL}.requestExecute({{code: '', silent: true}}).done.then(() => 0)")
        page.wait_for_timeout(50)
        page.wait_for_function(f"{KERNEL}.status === 'idle'", polling=50)  # widgets have a thread


def errors(page):
    shown = page.locator("[data-mime-type='application/vnd.jupyter.stderr'], .explorer-error")
    broken = page.get_by_text("Error displaying widget").all_inner_texts()
    return [text for text in shown.all_inner_texts() + broken if text.strip()]


def press(explorer, control, step):
    """Move a control by +1 or -1. Milliseconds to the new picture, or None if none came."""
    control.focus()
    index = control.evaluate("control => control.selectedIndex")
    explorer.locator("img").evaluate(STOPWATCH, "keydown" if index is None else "input")
    if index is None:
        explorer.page.keyboard.press("ArrowRight" if step > 0 else "ArrowLeft")
    else:  # in a menu, JupyterLab takes the arrow keys for itself
        control.select_option(index=index + step)
    return explorer.page.evaluate("window.elapsed")


def controls(explorer):
    """Each slider and menu: its label, its element, and the step and number of its free moves."""
    for widget in explorer.locator(".widget-slider, .widget-dropdown, .widget-select").all():
        control = widget.locator(".noUi-handle, select")
        at, last = control.evaluate(
            "c => c.options ? [c.selectedIndex, c.length - 1] : [+c.ariaValueNow, +c.ariaValueMax]"
        )
        room, step = max((last - at, 1), (at, -1))
        yield widget.locator("label").inner_text(), control, step, int(room)


@contextmanager
def jupyterlab(browser, folder):
    """`./reproduce.sh lab` on `folder`, apart from the user's own settings."""
    private = folder / ".jupyter"
    for name, values in SETTINGS.items():
        path = private / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(private / "config"),
        "JUPYTER_RUNTIME_DIR": str(private / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(private / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(private / "workspaces"),
        "JUPYTER_TOKEN": token,
        "NEURALDENSITY_ROOT": str(folder),
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    with (private / "log").open("w") as log:
        command = [sys.executable, "-m", "neuraldensity.companion.runner", "lab", *options]
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 120
        while "is running at" not in (private / "log").read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{(private / 'log').read_text()}")
            time.sleep(0.2)
        about = json.loads((private / "runtime" / f"jpserver-{server.pid}.json").read_text())
        yield Lab(browser, folder, about["url"], token)
    finally:
        server.terminate()
        server.wait(60)
