"""The least likely rows, each with the column that makes it so."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity
from neuraldensity.report.columns import Column

SHOWN_ROWS = 10
MOST_COPIES = 3  # of one value, so that a placeholder cannot fill the list
REPLACEMENTS = np.linspace(0.02, 0.98, 25)  # quantiles that are tried in place of a value
IN_COMBINATION = "beside the row's other values"


def least_likely(
    columns: Sequence[Column], model: NeuralDensity, log_density: pd.Series
) -> pd.DataFrame:
    """In turn, the row with the most surprising value and the row of lowest joint density.

    The first kind needs no complete row. `log_density` is the model's, at the complete ones.
    """
    alone = pd.concat(map(_surprising_values, columns)).sort_values(
        "surprise", ascending=False, kind="stable"
    )
    alone = alone[~alone.index.duplicated()].head(SHOWN_ROWS)
    modelled = [column for column in columns if column.name in model.feature_names_in_]
    together = log_density.nsmallest(SHOWN_ROWS).index if len(modelled) > 1 else []
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(alone.index, together)))
    rows = [row for row in in_turn if row is not None][:SHOWN_ROWS]
    reasons = [
        alone.loc[row, ["column", "why"]].tolist()
        if row in alone.index
        else _blame(row, modelled, model)
        for row in rows
    ]
    table = pd.DataFrame(reasons, rows, ["unusual in", "why"])
    return table.assign(**{"log-density": log_density.reindex(rows)})


def _surprising_values(column: Column) -> pd.DataFrame:
    """A value's surprise is how far its log-density lies below the column's usual one."""
    distinct = column.shares.index.to_numpy()
    gaps = np.diff(distinct)
    nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    if column.model is None:
        heights = np.log(column.shares.to_numpy() / np.median(gaps))
    else:
        heights = column.model.logpdf(distinct)
    # A value far from every other is not made likely by its own copies.
    heights = np.minimum(heights, -np.log(len(distinct) * nearest))
    surprise = np.median(heights) - heights
    worst = np.argsort(heights, kind="stable")[:SHOWN_ROWS]

    found = []
    for index in worst:
        rows = column.values.index[column.values.to_numpy() == distinct[index]]
        why = _where(distinct[index], column) + f", in {len(rows):,} rows" * (len(rows) > 1)
        found += [(row, surprise[index], column.name, why) for row in rows[:MOST_COPIES]]
    return pd.DataFrame(found, columns=["row", "surprise", "column", "why"]).set_index("row")


def _where(value: float, column: Column) -> str:
    _, low, *_, high, _ = column.sample_quantiles
    if column.model is not None and low < value < high:
        return "between the groups"
    return "low" if value < low else "high" if value > high else "rare"


def _blame(row: int, columns: Sequence[Column], model: NeuralDensity) -> list[str]:
    """The column in which another value would raise the row's density most."""
    trials = np.tile(
        [column.values[row] for column in columns], (len(columns), len(REPLACEMENTS), 1)
    )
    for place, column in enumerate(columns):
        ranks = np.searchsorted(column.shares.cumsum().to_numpy()[:-1], REPLACEMENTS)
        trials[place, :, place] = column.shares.index[ranks]
    best = model.logpdf(trials.reshape(-1, len(columns))).reshape(len(columns), -1).max(axis=1)
    return [columns[best.argmax()].name, IN_COMBINATION]
