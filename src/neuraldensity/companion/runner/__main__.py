"""The commands of reproduce.sh, apart from `data`, which it hands to the report."""

import argparse
import ast
import os
import signal
import sys
from pathlib import Path
from typing import Any

from neuraldensity.companion.runner import execution
from neuraldensity.companion.runner.lab import lab_options
from neuraldensity.companion.runner.navigation import with_navigation
from neuraldensity.companion.runner.pairs import RunError, find_pairs
from neuraldensity.companion.runner.replication import write_replication_page
from neuraldensity.companion.runner.site.build import build_site

OTHER_COMMANDS = """other commands:
  lab                  open the notebooks in JupyterLab
  test [NOTEBOOK ...]  run pytest, the browser tests and nbval; other options go to pytest
  html                 build the static site in site/; --still leaves out its sliders
  data FILE            estimate the density of your own data; see `data --help`
  sync                 carry edits between the files of each pair, without running them
"""
TAKE_A_NUMBER = ("-k", "-n", "--durations", "--maxfail")  # of pytest's options


def run(root: Path, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="./reproduce.sh",
        description="Run the notebooks, and write their figures and verdicts.",
        epilog=OTHER_COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 04; default: all")
    parser.add_argument("--small", action="store_true", help="a trial at small sizes, into runs/")
    parser.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="a trial with this parameter, into runs/",
    )
    options = parser.parse_intermixed_args(arguments)
    pairs = find_pairs(root, [word for word in options.notebooks if word != "all"])
    parameters = {name: _literal(value) for name, value in options.p}
    known = {name for pair in pairs for name in execution.parameter_names(pair.edited())}
    if unknown := sorted(parameters.keys() - known):
        raise RunError(
            f"There is no parameter {unknown[0]!r}. Choose from: {', '.join(sorted(known))}."
        )

    skips = []
    for pair in pairs:
        try:
            if parameters or options.small:
                execution.run_trial(pair, parameters, options.small, root / "runs")
                print(f"Wrote runs/{pair.ipynb.name}, and its figures in runs/figures/.")
            else:
                execution.run_in_place(pair)
                write_replication_page(root)
        except execution.Skipped as skip:
            skips.append(str(skip))
    print(*skips, f"Ran {len(pairs) - len(skips)} of {len(pairs)} notebooks.", sep="\n")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def sync(root: Path, arguments: list[str]) -> None:
    for pair in find_pairs(root, arguments):
        pair.write(with_navigation(pair, pair.edited()))
    write_replication_page(root)


def html(root: Path, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("./reproduce.sh html", description="Build site/.")
    parser.add_argument("--still", action="store_true", help="run nothing, and make no sliders")
    with_sliders = [] if parser.parse_args(arguments).still else find_pairs(root)
    build_site(root, root / "site", with_sliders)
    print(f"Open {root / 'site' / 'index.html'}")


def lab(root: Path, arguments: list[str]) -> None:
    _become(root, "jupyterlab", *lab_options(root), *arguments)


def test(root: Path, arguments: list[str]) -> None:
    options = []
    for before, word in zip(["", *arguments], arguments):
        if word[:1].isdigit() and before not in TAKE_A_NUMBER:
            options += [f"--notebook={pair.name}" for pair in find_pairs(root, [word])]
        else:
            options.append(word)
    nbval = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with=tests/nbval.cfg"]
    _become(root, "pytest", *nbval, *options)


def _become(root: Path, module: str, *arguments: str) -> None:
    os.chdir(root)
    os.execv(sys.executable, [sys.executable, "-m", module, *arguments])


COMMANDS = {"html": html, "lab": lab, "sync": sync, "test": test}


def main(arguments: list[str]) -> int:
    root = Path(os.environ.get("NEURALDENSITY_ROOT", ".")).resolve()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if arguments and arguments[0] in COMMANDS:
            COMMANDS[arguments[0]](root, arguments[1:])
        else:
            run(root, arguments)
    except (RunError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"\n{str(interrupt) or 'Interrupted.'}", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
