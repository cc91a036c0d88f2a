"""From key press to new picture, for every control of every explorer, in real JupyterLab.

    python benchmarks/sliders.py [NOTEBOOK ...]

Each notebook runs at full size as far as its last explorer. Each control moves through positions
that it has not been at, so that no cache answers for it.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from neuraldensity.companion.runner.site.frames import up_to_last_explorer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

import jupyterlab_driver as driver

PRESSES = 5


def timings(explorer):
    """The median over all presses, and the slowest control with its own median."""
    times = []
    for label, control, step, room in driver.controls(explorer):
        presses = range(min(PRESSES, room))
        times.append((label, [driver.press(explorer, control, step) for _ in presses]))
    median = statistics.median(time for _, series in times for time in series)
    slowest, label = max((statistics.median(series), label) for label, series in times)
    return f"{median:.0f} ms | {label}: {slowest:.0f} ms"


def main(wanted):
    pairs = [p for p in driver.notebooks_with_sliders() if not wanted or p.name[:2] in wanted]
    print("| explorer | median | slowest control |\n| --- | --- | --- |")
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.chromium() as browser,
        driver.jupyterlab(browser, Path(folder)) as lab,
    ):
        for pair in pairs:
            with lab.run(up_to_last_explorer(pair.edited()), pair.name, small=False) as page:
                assert not driver.errors(page), driver.errors(page)
                for number, explorer in enumerate(page.locator(".explorer").all(), 1):
                    print(f"| {pair.name[:2]}.{number} | {timings(explorer)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
