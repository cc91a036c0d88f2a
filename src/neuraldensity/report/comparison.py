"""NeuralDensity against the other estimators, on rows that none of them has seen."""

from typing import Any

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity, ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP
from neuraldensity.numerics.arrays import Array

COMPARED = (NeuralDensity, ParzenWindow, ParzenNeuralNetwork, SoftConstrainedMLP)
MOST_ROWS = 8000
FEWEST_ROWS = 20
HEADINGS = ["mean log-density", "gain on the first", "standard error of the gain", "remark"]


def compare(values: pd.DataFrame, weights: Array | None, support: Any, seed: int) -> pd.DataFrame:
    """Each estimator learns from three quarters of the rows, and is scored on the rest."""
    order = np.random.default_rng(seed).permutation(len(values))[:MOST_ROWS]
    test, train = np.split(order, [len(order) // 4])
    weights = np.ones(len(values)) if weights is None else weights
    rows, reference = {}, None
    for kind in COMPARED:
        estimator = kind(support=support)
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        try:
            if len(order) < FEWEST_ROWS:
                raise ValueError(f"it takes at least {FEWEST_ROWS} rows")
            estimator.fit(values.iloc[train], sample_weight=weights[train])
        except (ValueError, ArithmeticError, RuntimeError) as error:
            rows[kind.__name__] = [np.nan, np.nan, np.nan, f"not compared: {error}"]
            continue
        scores = estimator.logpdf(values.iloc[test])
        reference = scores if reference is None else reference
        rows[kind.__name__] = _summary(scores, reference, weights[test] / weights[test].sum())
    table = pd.DataFrame.from_dict(rows, orient="index", columns=HEADINGS)
    return table.rename_axis("estimator").reset_index()


def _summary(scores: Array, reference: Array, shares: Array) -> list[Any]:
    if zeros := np.isneginf(scores).sum():
        return [-np.inf, np.nan, np.nan, f"zero density at {zeros:,} of {len(scores):,} rows"]
    if scores is reference:
        return [shares @ scores, np.nan, np.nan, ""]
    gains = scores - reference
    gain = shares @ gains
    variance = np.sum((shares * (gains - gain)) ** 2) * len(gains) / (len(gains) - 1)
    return [shares @ scores, gain, np.sqrt(variance), ""]
