"""`./reproduce.sh data`, which is the `neuraldensity` command."""

import sys
from pathlib import Path

from neuraldensity.report.command import main


def data(root: Path, arguments: list[str]) -> None:
    sys.exit(main(arguments, prog="./reproduce.sh data"))
