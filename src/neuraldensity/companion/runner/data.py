"""`./reproduce.sh data`: notebook 10 on a user's file."""

import argparse
import csv
import re
import tempfile
from pathlib import Path

from neuraldensity.companion.runner.execution import CellFailed, execute
from neuraldensity.companion.runner.pairs import RunError, find_pairs

RESULTS = ("model.npz", "density.csv", "report.html")


def _bounds(text: str) -> tuple[float | None, float | None]:
    try:
        ends = [
            None if end.strip().lower() in ("", "none") else float(end) for end in text.split(",")
        ]
        low, high = (None if end in (float("inf"), float("-inf")) else end for end in ends)
        if not (-float("inf") if low is None else low) < (float("inf") if high is None else high):
            raise ValueError
    except ValueError:
        message = f"{text!r} is not LOW,HIGH with LOW below HIGH. Try 0,1 or 0,inf."
        raise argparse.ArgumentTypeError(message) from None
    return low, high


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "./reproduce.sh data", description=f"Estimate a density, and write {', '.join(RESULTS)}."
    )
    parser._negative_number_matcher = re.compile(r"-(\d|\.\d|inf)")  # --support -1,1 is a value
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV, Excel or Parquet file")
    add("--columns", type=_names, default=[], metavar="A,B", help="default: all that hold numbers")
    add(
        "--support",
        type=_bounds,
        action="append",
        metavar="LOW,HIGH",
        help="hard bounds, such as 0,inf; give it once for all columns, or once for each",
    )
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--seed", type=int, default=0)
    add = parser.add_argument_group("how the file is written").add_argument
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark; default: .")
    add("--thousands", metavar="MARK", help="the mark that groups thousands")
    add("--unit", action="append", metavar="TEXT", help="a unit to strip from cells; repeatable")
    add("--missing", action="append", metavar="TEXT", help="a mark for no value; repeatable")
    add("--delimiter", metavar="MARK", help="default: comma, semicolon, tab or |, as found")
    add("--encoding", help="default: utf-8")
    add("--header", type=int, metavar="ROW", help="the row of column names, or 0 for none")
    add("--sheet", metavar="NAME", help="default: the first")
    return parser


def data(root: Path, arguments: list[str]) -> None:
    options = vars(_parser().parse_args(arguments))
    file, out, support = options.pop("file"), options.pop("out"), options.pop("support")
    if not file.is_file():
        raise RunError(f"There is no file {str(file)!r}.")
    if any((out / name).resolve() == file.resolve() for name in RESULTS):
        raise RunError(f"The results would replace {str(file)!r}. Choose another --out.")
    parameters = {
        "file": str(file.absolute()),
        "columns": options.pop("columns"),
        "support": support[0] if support and len(support) == 1 else support,
        "seed": options.pop("seed"),
        "file_format": {name: value for name, value in options.items() if value is not None},
    }

    (pair,) = find_pairs(root, ["10"])
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.absolute(), prefix=".partial-") as staging:
        try:
            execute(pair, pair.edited(), parameters | {"out": staging})
        except CellFailed as failure:
            if failure.kind != "DataError":
                raise
            raise RunError(failure.reason) from failure
        for name in RESULTS:
            Path(staging, name).replace(out / name)
    print(f"Wrote {out / 'report.html'}, with density.csv and model.npz beside it.")
