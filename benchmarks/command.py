"""Time the `neuraldensity` command, as whole processes, on small files and on a million rows.

python benchmarks/command.py [CHECKOUT]

With CHECKOUT, `./reproduce.sh data` of that other checkout is timed beside it.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from reporting import duration, header, row, seconds

SIZES = [(300, 1), (300, 3), (1_000_000, 3)]
LARGE = 100_000  # rows, from which one run is enough


def write_table(path, rows, columns):
    rng = np.random.default_rng(0)
    amount = rng.lognormal(3, 0.6, rows)
    table = {
        "amount": amount,
        "score": np.log(amount) + rng.normal(-3, 0.4, rows),
        "offset": rng.normal(size=rows) + 3 * (rng.random(rows) < 0.3),
    }
    pd.DataFrame(table).iloc[:, :columns].round(4).to_csv(path, index=False)


def run(command, file):
    arguments = [*command, file, "--out", file.with_suffix("")]
    subprocess.run(arguments, check=True, capture_output=True)


def main(checkouts):
    commands = [[sys.executable, "-m", "neuraldensity.report"]]
    commands += [[Path(checkout).resolve() / "reproduce.sh", "data"] for checkout in checkouts]
    os.environ["VIRTUAL_ENV"] = sys.prefix  # so that reproduce.sh builds no environment
    header("rows", "columns", "neuraldensity", *checkouts, *["ratio"] * len(checkouts))
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in SIZES:
            file = Path(folder, "table.csv")
            write_table(file, rows, columns)
            repeat = 1 if rows >= LARGE else 2  # the first run may compile
            ours, *others = (seconds(run, command, file, repeat=repeat) for command in commands)
            ratios = [f"{ours / other:.2f}" for other in others]
            row(f"{rows:,}", columns, *map(duration, [ours, *others]), *ratios)


if __name__ == "__main__":
    main(sys.argv[1:])
