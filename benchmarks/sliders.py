"""From key press to new picture, for every control of every explorer, in real JupyterLab.

    python benchmarks/sliders.py [NOTEBOOK ...]

Only a notebook's parameters, imports and explorers are run when that is enough. Sizes are the
full ones, but for the number of seeds, which no explorer uses.
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

import jupyterlab_driver as driver
