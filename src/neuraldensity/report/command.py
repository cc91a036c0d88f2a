"""The `neuraldensity` command."""

import argparse
import gc
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from neuraldensity.report.options import Bounds, DataError, Options, parse_bounds, split_names

INTERRUPTED = 130


def _bounds(text: str) -> Bounds:
    try:
        return parse_bounds(text)
    except DataError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _parser(prog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog,
        description="Estimate the density of a file's columns, and write report.html, "
        "density.csv, model.npz and the report's tables.",
        argument_default=argparse.SUPPRESS,
    )
    parser._negative_number_matcher = re.compile(r"-(\d|\.\d|inf)")  # --support -1,1 is a value
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a text table, or an Excel or Parquet file")
    add("--columns", type=split_names, metavar="A,B", help="default: all measurements and counts")
    add("--weights", metavar="COLUMN", help="a column of relative weights for the rows")
    add(
        "--support",
        type=_bounds,
        action="append",
        metavar="LOW,HIGH",
        help="hard bounds, once for all columns or once for each; default: 0,inf for a column "
        "with no negative value",
    )
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--seed", type=int, metavar="N", help="default: 0")
    add = parser.add_argument_group("how the file is written").add_argument
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    add("--thousands", metavar="MARK", help="the mark that groups thousands")
    add("--unit", action="append", metavar="TEXT", help="a unit to strip from cells; repeatable")
    add("--missing", action="append", metavar="TEXT", help="a mark for no value; repeatable")
    add("--delimiter", metavar="MARK", help="one character, tab or space; default: as found")
    add("--encoding", metavar="NAME", help="default: utf-8")
    add("--header", type=int, metavar="ROW", help="the row of column names, or 0 for none")
    add("--sheet", metavar="NAME", help="default: the first")
    return parser


def _say(text: str) -> None:
    """A letter that the terminal lacks must not stop the run."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _progress(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)


def _run(file: Path, out: Path, options: Options) -> None:
    # Imported here, so that --help and the advice to install them need none of these packages.
    from neuraldensity.report.analysis import Analysis
    from neuraldensity.report.reader.files import read_table
    from neuraldensity.report.reader.selection import select
    from neuraldensity.report.results import check_folder, write_results

    gc.freeze()  # or each collection, and the exit, would walk through all of those modules
    if not file.exists() or file.is_dir():
        raise DataError(f"There is no file {str(file)!r}.")
    check_folder(out, file, options)
    _progress(f"Reading {file.name!r}")
    dataset = select(file.name, read_table(file.name, file.read_bytes(), options), options)
    _say("\n".join(dataset.notes))
    analysis = Analysis(dataset, options, _progress)
    for warning in analysis.warnings:
        _say(warning)
    write_results(analysis, out)
    _say(f"Wrote {out / 'report.html'}, with density.csv, model.npz and its tables beside it.")


def main(arguments: Sequence[str] | None = None, prog: str = "neuraldensity") -> int:
    """Run the command, and return its exit status."""
    given = vars(_parser(prog).parse_args(arguments))
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(given.pop("file"), given.pop("out"), Options(**given))
    except (DataError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"{error}. Install the extra: pip install 'neuraldensity[report]'", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0
