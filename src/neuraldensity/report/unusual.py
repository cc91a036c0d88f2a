"""The least likely rows, each with the column that makes it so."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity
from neuraldensity.numerics.arrays import Array
from neuraldensity.report.columns import PROBABILITIES, Column

SHOWN_ROWS = 10
MOST_COPIES = 3  # of one value, so that a placeholder cannot fill the list
REPLACEMENTS = np.linspace(0.02, 0.98, 25)  # quantiles that are tried in place of a value
IN_COMBINATION = "in combination"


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
    together = _lowest(log_density, modelled) if len(modelled) > 1 else []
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


def _lowest(log_density: pd.Series, columns: Sequence[Column]) -> pd.Index:
    """The height of a point mass is a convention, so it counts as its column's usual height."""
    for column in columns:
        if column.model is not None and len(column.view.point_masses) and len(column.view.bulk):
            masses = column.view.point_masses[:, 0]
            usual = np.median(column.model.logpdf(column.view.values(column.view.bulk)))
            excess = pd.Series(column.model.logpdf(masses) - usual, masses)
            log_density = log_density - column.values[log_density.index].map(excess).fillna(0)
    return log_density.nsmallest(SHOWN_ROWS).index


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
    low, high = column.sample_quantiles[[PROBABILITIES.index(p) for p in (0.25, 0.75)]]
    if column.model is not None and low < value < high:
        return "in a gap"
    return "low" if value < low else "high" if value > high else "rare"


def _blame(row: int, columns: Sequence[Column], model: NeuralDensity) -> list[str]:
    """The column in which another value would raise the row's density most."""
    values, highest = [column.values[row] for column in columns], []
    for place, column in enumerate(columns):
        others = _ordinary_values(column)
        trials = np.tile(values, (len(others), 1))
        trials[:, place] = others
        highest.append(model.logpdf(trials).max())
    return [columns[highest.index(max(highest))].name, IN_COMBINATION]


def _ordinary_values(column: Column) -> Array:
    """Point masses are left out if possible, as their peaks would always win."""
    if column.model is None or not len(column.view.bulk):
        return column.shares.nlargest(len(REPLACEMENTS)).index.to_numpy()
    return column.view.values(np.quantile(column.view.bulk, REPLACEMENTS))
