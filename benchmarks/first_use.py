"""Install into a new environment, and time a first fit: python benchmarks/first_use.py [PYTHON]

It tries a wheel and `git+file://`, outside the checkout and in a folder that cannot be written.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from reporting import duration, header, row, seconds

ROOT = Path(__file__).parents[1].resolve()
FIT = """
import importlib.util, numpy, neuraldensity
x = numpy.random.default_rng(0).normal(size=1000)
assert 0.3 < neuraldensity.NeuralDensity().fit(x).pdf(0.0) < 0.5
assert not importlib.util.find_spec("IPython")
"""


def main(interpreter, folder):
    home = folder / "home"
    home.mkdir()
    run = partial(subprocess.run, check=True, cwd=folder, stdout=subprocess.DEVNULL)
    run([interpreter, "-m", "pip", "wheel", "--no-deps", f"git+file://{ROOT}"])
    sources = {"wheel": next(folder.glob("*.whl")), "git": f"git+file://{ROOT}"}
    header("installed from", "import alone", "first process", "later process")
    for name, source in sources.items():
        python = folder / name / "bin" / "python"
        run([interpreter, "-m", "venv", name])
        run([python, "-m", "pip", "install", source])
        run(["chmod", "-R", "a-w", name])
        # The superuser writes anywhere until it gives up that right.
        user = ["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0)
        code = partial(run, env={"HOME": str(home), "PATH": os.environ["PATH"]})
        first = seconds(code, [*user, python, "-c", FIT])
        later, imported = (
            seconds(code, [*user, python, "-c", each], repeat=3)
            for each in (FIT, "import neuraldensity")
        )
        row(name, *map(duration, (imported, first, later)))
        assert not list((folder / name).rglob("*.nbi")), "the install folder was written to"
        shutil.rmtree(home / ".cache")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1] if len(sys.argv) > 1 else sys.executable, Path(temporary))
