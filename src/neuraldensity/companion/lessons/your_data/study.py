"""What notebook 10 finds out about a user's columns."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from neuraldensity import NeuralDensity, ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP
from neuraldensity.companion.datafiles import DataError, DataFile, Dataset
from neuraldensity.data.inputs import Support

PROBABILITIES = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
COMPARED = (NeuralDensity, ParzenWindow, ParzenNeuralNetwork, SoftConstrainedMLP)
COMPARED_ROWS = 8000
FEWEST_COMPARED_ROWS = 20


def iris() -> DataFile:
    flowers = load_iris(as_frame=True).data
    return DataFile("Iris", flowers.set_axis(flowers.index + 1))


@dataclass
class Analysis:
    """`model` is the joint density of the columns, and `marginals` has one model for each."""

    dataset: Dataset
    support: Support = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.values = values = self.dataset.values
        if (limit := NeuralDensity.max_features) and values.shape[1] > limit:
            raise DataError(f"Choose at most {limit} of the {values.shape[1]} with --columns.")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                self.model = self._estimator(NeuralDensity).fit(values)
            except ValueError as error:
                raise DataError(str(error)) from error
            self.marginals = dict.fromkeys(values, self.model)
            if values.shape[1] > 1:
                for name, bounds in zip(values, self.model.support_):
                    marginal = NeuralDensity(support=tuple(bounds), random_state=self.seed)
                    self.marginals[name] = marginal.fit(values[[name]])
        self.notes = self.dataset.notes + list(dict.fromkeys(str(w.message) for w in caught))

    def _estimator(self, kind: Any) -> Any:
        estimator = kind(support=self.support)
        seeded = "random_state" in estimator.get_params()
        return estimator.set_params(random_state=self.seed) if seeded else estimator

    @cached_property
    def log_density(self) -> pd.Series:
        return pd.Series(self.model.logpdf(self.values), self.values.index, name="log-density")

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        rows = {}
        for name, model in self.marginals.items():
            rows[name, "estimate"] = model.ppf(PROBABILITIES)
            rows[name, "sample"] = self.values[name].quantile(PROBABILITIES).to_numpy()
        index = pd.MultiIndex.from_tuples(list(rows), names=["column", "from"])
        return pd.DataFrame(list(rows.values()), index, [f"{p:.0%}" for p in PROBABILITIES])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Each estimator learns from three quarters of the rows, and is scored on the rest."""
        order = np.random.default_rng(self.seed).permutation(len(self.values))[:COMPARED_ROWS]
        test, train = (self.values.iloc[part] for part in np.split(order, [len(order) // 4]))
        rows, reference = {}, None
        for kind in COMPARED:
            try:
                if len(order) < FEWEST_COMPARED_ROWS:
                    raise ValueError(f"it takes at least {FEWEST_COMPARED_ROWS} rows")
                with warnings.catch_warnings(action="ignore"):  # the full fit has reported them
                    scores = self._estimator(kind).fit(train).logpdf(test)
            except (ValueError, ArithmeticError, RuntimeError) as error:
                rows[kind.__name__] = {"remark": f"not compared: {error}"}
                continue
            reference = scores if reference is None else reference
            rows[kind.__name__] = _held_out_scores(scores, reference)
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("estimator")

    @cached_property
    def least_likely(self) -> pd.DataFrame:
        lowest = self.log_density.nsmallest(10)
        return pd.concat([self.values.loc[lowest.index], lowest], axis=1).rename_axis("row")

    def density_table(self) -> pd.DataFrame:
        """The density on a grid for one or two columns, and at each row of the data for more."""
        if len(self.marginals) > 2:
            density = np.exp(self.log_density).rename("density")
            return pd.concat(
                [self.values.index.to_series(name="row"), self.values, density], axis=1
            )
        size = 1000 if len(self.marginals) == 1 else 100
        axes = [_grid(model, size) for model in self.marginals.values()]
        grid = pd.MultiIndex.from_product(axes, names=list(self.marginals)).to_frame(index=False)
        found = {"density": self.model.pdf(grid)}
        if len(axes) == 1:
            found["lower"], found["upper"] = self.model.band(axes[0])
            found["cdf"] = self.model.cdf(axes[0])
        return pd.concat([grid, pd.DataFrame(found)], axis=1)


def _held_out_scores(scores: np.ndarray, reference: np.ndarray) -> dict[str, Any]:
    if zeros := np.isneginf(scores).sum():
        return {"mean log-density": -np.inf, "remark": f"zero density at {zeros} held-out rows"}
    gaps = scores - reference
    return {
        "mean log-density": scores.mean(),
        "gain on the first": gaps.mean(),
        "standard error of the gain": gaps.std(ddof=1) / np.sqrt(len(gaps)),
    }


def _grid(model: NeuralDensity, size: int) -> np.ndarray:
    """Half the points are evenly spaced. Half follow the mass, so long tails hide no peak."""
    quantiles = model.ppf(np.linspace(1e-4, 1 - 1e-4, size // 2))
    return np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], size // 2 + 2)[1:-1])
