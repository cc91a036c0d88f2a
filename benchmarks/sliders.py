"""From key press to new picture, for every control of every explorer, in real JupyterLab.

    python benchmarks/sliders.py [NOTEBOOK ...]

The explorers run at full size in one kernel, with only the statements that they depend on. Each
control moves through positions that it has not been at, so that no cache answers for it.
"""

import ast
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

import jupyterlab_driver as driver

PRESSES = 5
TRAINED = {"03.1", "04.3", "05.1", "06.1", "09.1"}


def names(statement, context):
    """The names that a statement reads (ast.Load) or binds (ast.Store)."""
    if context is ast.Store and isinstance(statement, ast.FunctionDef):
        return {statement.name}
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, context)}


def explorer_cells(pair):
    """One cell for each explorer, led by the earlier statements that it needs."""
    earlier, done = [], set()
    for cell in pair.saved().cells:
        if cell.cell_type != "code":
            continue
        statements = ast.parse(cell.source).body
        if any(output in cell.outputs for output in driver.saved_explorers(pair)):
            needed = set().union(*(names(statement, ast.Load) for statement in statements))
            kept = []
            for statement in reversed(earlier):
                is_import = isinstance(statement, ast.Import | ast.ImportFrom)
                if is_import or names(statement, ast.Store) & needed:
                    needed |= names(statement, ast.Load)
                    kept.insert(0, statement)
            code = [ast.unparse(s) for s in kept + statements if s not in done]
            done.update(kept + statements)
            yield nbformat.v4.new_code_cell("\n".join(code))
        earlier += statements


def main(wanted):
    titles, cells = [], []
    for pair in driver.notebooks_with_explorers():
        if pair.name[:2] in wanted or not wanted and pair.name[:2] != "10":  # 10 has no slider
            for number, cell in enumerate(explorer_cells(pair), 1):
                titles.append(f"{pair.name[:2]}.{number}")
                cells.append(cell)

    print("| explorer | controls | trains | target | median | slowest control |")
    print("| --- | --- | --- | --- | --- | --- |")
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.chromium() as browser,
        driver.jupyterlab(browser, Path(folder)) as lab,
        lab.run(nbformat.v4.new_notebook(cells=cells), "explorers") as page,
    ):
        assert not driver.errors(page), driver.errors(page)
        for title, explorer in zip(titles, page.locator(".explorer").all(), strict=True):
            times = {}
            for label, control, step, room in driver.controls(explorer):
                presses = range(min(PRESSES, room))
                times[label] = [driver.press(explorer, control, step) for _ in presses]
            median = statistics.median(time for series in times.values() for time in series)
            slowest = max(times, key=lambda label: statistics.median(times[label]))
            trains, target = ("yes", 300) if title in TRAINED else ("no", 100)
            print(
                f"| {title} | {'; '.join(times)} | {trains} | {target} ms | {median:.0f} ms "
                f"| {slowest}: {statistics.median(times[slowest]):.0f} ms |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
