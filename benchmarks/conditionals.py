"""How long a joint fit and its questions take: python benchmarks/conditionals.py"""

import numpy as np
from reporting import duration, header, row, seconds

from neuraldensity import NeuralDensity

SIZES = (300, 1_000_000)
GIVEN_ROWS = 10_000


def table(count):
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 0.6, count)
    wave = np.sin(2 * size) + rng.normal(0, 0.3, count)
    return np.column_stack([size, wave, size * rng.gamma(3, size=count) + wave])


def times(count):
    model, rows, cases = NeuralDensity(random_state=0), table(count), table(GIVEN_ROWS)
    questions = {
        "fit": lambda: model.fit(rows),
        "`logpdf` of every row": lambda: model.logpdf(rows),
        "marginal of one column": lambda: model.marginal(2).ppf(0.5),
        "marginal of two": lambda: model.marginal([0, 2]),
        "one case, all others given": lambda: model.conditional(1, cases[0, ::2]).ppf(0.5),
        "one case, one column integrated out": lambda: model.conditional(0, {2: 3.0}).ppf(0.5),
        "10,000 cases, all others given": lambda: model.conditional(1, cases[:, ::2]).mean(),
        "10,000 cases, one integrated out": lambda: model.conditional(0, {2: cases[:, 2]}).mean(),
    }
    return {name: duration(seconds(question)) for name, question in questions.items()}


if __name__ == "__main__":
    NeuralDensity(random_state=0).fit(table(300)).marginal(2).ppf(0.5)  # compiles
    found = [times(count) for count in SIZES]
    header("three columns", *(f"n = {count:,}" for count in SIZES))
    for name in found[0]:
        row(name, *(each[name] for each in found))
