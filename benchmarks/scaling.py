"""Time and peak memory of every estimator's methods: python benchmarks/scaling.py [NAME ...]

A model is fitted to n rows, and each query is on 10,000. `score`, `score_samples`, `logpdf`,
`predict` and `predict_log_proba` share the code of the method that is shown.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from reporting import duration, header, peak_megabytes, row, seconds
from sklearn.base import is_classifier

import neuraldensity

ESTIMATORS = [name for name in dir(neuraldensity) if hasattr(getattr(neuraldensity, name), "fit")]
DENSITY_METHODS = ["fit", "pdf", "cdf", "ppf", "band", "sample", "plot", "save", "load"]
CLASSIFIER_METHODS = ["fit", "predict_proba", "partial_fit", "save", "load"]
QUERIES = 10_000


def data(n, d, seed):
    rng = np.random.default_rng(seed)
    labels = rng.random(n) < 0.4
    return rng.gumbel(size=(n, d)) + 3 * labels[:, None], labels


def measure(model, methods, n, d, path):
    """Each method's time on its first call, and the most memory that any of them takes."""
    (x, y), (at, at_labels) = data(n, d, 0), data(QUERIES, d, 1)
    arguments = {
        "fit": (x, y),
        "partial_fit": (at, at_labels),
        "ppf": (np.linspace(0, 1, QUERIES),),
        "sample": (QUERIES,),
        "plot": (Figure().subplots(),),
        "save": (path,),
        "load": (path,),
    }
    cells = []

    def call_each():
        for name in methods:
            method = neuraldensity.load if name == "load" else getattr(model, name)
            absent = d > 1 and name in ("cdf", "ppf", "band")
            absent |= d > 2 and name == "plot" and not hasattr(model, "sample")
            cells.append("" if absent else duration(seconds(method, *arguments.get(name, (at,)))))

    peak = peak_megabytes(call_each)
    return *cells, f"{peak:.0f} MB"


def main(names, path):
    for name in names:
        make = getattr(neuraldensity, name)
        methods = CLASSIFIER_METHODS if is_classifier(make()) else DENSITY_METHODS
        methods = [method for method in methods if method == "load" or hasattr(make(), method)]
        header(f"`{name}`", *methods, "peak memory")
        for d in 1, 2, 10:
            measure(make(), methods, 60, d, path)  # compiles
            for n in 100, 10_000, 1_000_000:
                row(f"d = {d}, n = {n:,}", *measure(make(), methods, n, d, path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:] or ESTIMATORS, Path(folder, "model.npz"))
