"""reproduce.sh on machines that stand-ins for uname and Python pretend to be."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PYTHON = """#!/bin/sh
[ "$1" = -c ] && echo {answer} && exit
echo "{name} was asked for $2" >&2 && exit 1
"""


def message_on(folder, system, machine, pythons):
    programs = folder / "bin"
    programs.mkdir()
    for name in ("bash", "cat", "cksum", "dirname"):
        (programs / name).symlink_to(shutil.which(name))
    stand_ins = {name: PYTHON.format(name=name, answer=answer) for name, answer in pythons.items()}
    stand_ins["uname"] = f'#!/bin/sh\n[ "$1" = -s ] && echo {system} || echo {system} {machine}\n'
    for name, text in stand_ins.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    for name in ("reproduce.sh", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    run = subprocess.run(folder / "reproduce.sh", env={"PATH": programs}, capture_output=True)
    assert run.returncode == 1
    assert not (folder / ".venv").exists()
    return run.stderr.decode()


@pytest.mark.parametrize(
    "default", ["3.15.0 Darwin arm64", "3.10.9 Darwin arm64", "3.13.1 Darwin x86_64"]
)
def test_a_python_that_the_pins_support_is_preferred_to_the_default(tmp_path, default):
    pythons = {"python3": default, "python3.12": "3.12.4 Darwin arm64"}
    assert message_on(tmp_path, "Darwin", "arm64", pythons) == "python3.12 was asked for venv\n"


@pytest.mark.parametrize(
    ("system", "version", "route"),
    [
        ("Linux", "3.15.0", "conda env create"),
        ("Darwin", "3.12.4", "Intel Macs. Use conda"),
        ("MINGW64_NT-10.0", "3.12.4", "Use WSL"),
    ],
)
def test_an_unsupported_machine_is_told_the_route_at_once(tmp_path, system, version, route):
    pythons = {"python3": f"{version} {system} x86_64"}
    assert route in message_on(tmp_path, system, "x86_64", pythons)
