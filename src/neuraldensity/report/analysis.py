"""Everything that a report finds out about a file's columns."""

import warnings
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from neuraldensity import NeuralDensity
from neuraldensity.data.inputs import DataWarning
from neuraldensity.report.columns import PROBABILITIES, Column, curve, grid
from neuraldensity.report.comparison import compare
from neuraldensity.report.options import DataError, Options, listed, quoted
from neuraldensity.report.reader.dataset import Dataset
from neuraldensity.report.unusual import least_likely

JOINT_GRID_POINTS = 100
LONG_FIT = 50_000  # values, from which the joint fit shows a progress bar


class Analysis:
    """`model` is the joint density of the modelled columns. `progress` is told of each step."""

    def __init__(
        self, dataset: Dataset, options: Options, progress: Callable[[str], None] | None = None
    ) -> None:
        self.dataset, self.seed, self.warnings = dataset, options.seed, list[str]()
        self._progress = progress
        if len(dataset.modelled) > NeuralDensity.max_features:
            raise DataError(
                f"A model takes at most {NeuralDensity.max_features} columns. Give "
                f"{options.spell('columns')} from these {len(dataset.modelled)}: "
                f"{listed(dataset.modelled)}."
            )
        _check_support(dataset, options)
        self.model = self._fit(dataset.modelled)
        self.columns = [self._column(name) for name in dataset.values]

    def _tell(self, step: str) -> None:
        if self._progress:
            self._progress(step)

    def _fit(self, names: list[str]) -> NeuralDensity:
        self._tell(f"Fitting {listed(names)}")
        values, weights = self.dataset.rows(names)
        support = [self.dataset.support[name] for name in names]
        is_long = self._progress is not None and values.size >= LONG_FIT
        model = NeuralDensity(support, self.seed, progress=is_long)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            try:
                model.fit(values, sample_weight=weights)
            except ValueError as error:
                raise DataError(str(error)) from error
        found = [str(warning.message) for warning in caught if warning.category is DataWarning]
        self.warnings += [message for message in found if message not in self.warnings]
        return model.set_params(progress=False)

    def _column(self, name: str) -> Column:
        values, weights = self.dataset.rows([name])
        model = None if name in self.dataset.counted else self._own_model(name)
        return Column(name, values[name], weights, model)

    def _own_model(self, name: str) -> NeuralDensity:
        return self.model if [name] == self.dataset.modelled else self._fit([name])

    @property
    def notes(self) -> list[str]:
        return self.dataset.notes + self.warnings

    @cached_property
    def complete_rows(self) -> pd.DataFrame:
        return self.dataset.rows(self.dataset.modelled)[0]

    @cached_property
    def log_density(self) -> pd.Series:
        self._tell("Scoring each row")
        return pd.Series(self.model.logpdf(self.complete_rows), self.complete_rows.index)

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        rows = []
        for column in self.columns:
            if column.model is not None:
                rows.append([column.name, "estimate", *column.model.ppf(PROBABILITIES)])
            rows.append([column.name, "sample", *column.sample_quantiles])
        return pd.DataFrame(rows, columns=["column", "from", *(f"{p:.0%}" for p in PROBABILITIES)])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        self._tell("Comparing with the other estimators")
        with warnings.catch_warnings(action="ignore"):  # the full fit has reported them
            return compare(*self.dataset.rows(self.dataset.modelled), self.model.support, self.seed)

    @cached_property
    def least_likely(self) -> pd.DataFrame:
        found = least_likely(self.columns, self.model, self.log_density)
        rows = found.index.to_frame(name="row")
        values = self.dataset.values.loc[found.index]
        return _beside(rows.join(found[["unusual in", "why"]]), values, found[["log-density"]])

    @cached_property
    def curves(self) -> pd.DataFrame:
        curves = {c.name: curve(c.model) for c in self.columns if c.model is not None}
        return _stacked(curves, ["value", "density", "lower", "upper", "cdf"])

    @cached_property
    def bars(self) -> pd.DataFrame:
        return _stacked({c.name: c.bars for c in self.columns}, ["from", "to", "share"])

    def density_table(self) -> pd.DataFrame:
        """The model on a grid for one or two columns, and at each row that it used for more."""
        names = self.dataset.modelled
        if len(names) == 1:
            table = curve(self.model)
            return _beside(table.iloc[:, :0], table.pop("value").to_frame(names[0]), table)
        if len(names) > 2:
            rows, density = self.complete_rows, np.exp(self.log_density).to_frame("density")
            return _beside(rows.index.to_frame(name="row"), rows, density)
        axes = [self._axis(column) for column in self.columns if column.name in names]
        points = pd.MultiIndex.from_product(axes, names=names).to_frame(index=False)
        return _beside(
            points.iloc[:, :0], points, pd.DataFrame({"density": self.model.pdf(points)})
        )

    def _axis(self, column: Column) -> np.ndarray:
        return grid(column.model or self._own_model(column.name), JOINT_GRID_POINTS)


def _check_support(dataset: Dataset, options: Options) -> None:
    problems = []
    for name, (low, high) in dataset.support.items():
        values = dataset.values[name]
        if len(outside := values[(values < low) | (values > high)]):
            problems.append(
                f"Column {quoted(name)} has {len(outside):,} values outside the support, such as "
                f"{outside.iloc[0]:.15g} in row {outside.index[0]}. Widen "
                f"{options.spell('support')}, or use {options.spell('missing')} for a placeholder."
            )
    if problems:
        raise DataError("\n".join(problems))


def _stacked(tables: dict[str, pd.DataFrame], headings: list[str]) -> pd.DataFrame:
    parts = [table.assign(column=name) for name, table in tables.items()]
    return (pd.concat(parts) if parts else pd.DataFrame()).reindex(columns=["column", *headings])


def _beside(before: pd.DataFrame, users: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The user's columns between ours. Ours keep their headings, which programs look for."""
    taken, names = {name.casefold() for name in [*before, *after]}, []
    for name in users:
        while name.casefold() in taken:
            name += " (data)"
        taken.add(name.casefold())
        names.append(name)
    return pd.concat([before, users.set_axis(names, axis=1), after], axis=1)
