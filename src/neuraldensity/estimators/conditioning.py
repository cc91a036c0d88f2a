"""`marginal` and `conditional`, for `NeuralDensity`."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from neuraldensity.data.masses import PointMasses
from neuraldensity.ensemble.joint.model import Joint
from neuraldensity.ensemble.joint.projection import project, project_at
from neuraldensity.ensemble.joint.slices import Lines, Slices
from neuraldensity.ensemble.marginal import Marginal
from neuraldensity.estimators.base import DensityEstimator
from neuraldensity.estimators.columns import (
    ColumnsByRow,
    OneColumn,
    OneColumnByRow,
    OneColumnWithBand,
)
from neuraldensity.estimators.given import Given, read_columns, read_given
from neuraldensity.numerics.arrays import Array, Indices

FEW_ROWS = 50  # of distinct given values: each then gets draws of its own
SHARE_DRAWS = 40_000  # find a share to a quarter of a percent
NOTHING = np.arange(0)


def _slices(joint: Joint, given: Array) -> Slices:
    """Of the last column of `joint`, for each row of the others."""
    x = np.column_stack([given, np.full(len(given), joint.background.centre[-1])])
    return Slices.along(Lines(joint, x.shape[1] - 1, x))


def _counted(masses: PointMasses, draws: Array) -> PointMasses:
    return masses._replace(shares=np.array([np.mean(draws == value) for value in masses.values]))


class Conditioning(DensityEstimator):
    model_: Any
    _curves_: list[Marginal]  # each column fitted alone; none in a first-release or a derived model

    def marginal(self, columns: Any) -> Any:
        """The distribution of a column, or of a list of them, by name or position.

        One column gives the one-variable methods and a `band`. Several give a `NeuralDensity`.
        """
        check_is_fitted(self)
        wanted = read_columns(self, columns)
        if self.n_features_in_ == 1:
            return self
        joint = self.model_.of_columns(wanted) or self._projection(NOTHING, wanted)
        if len(wanted) > 1:
            return self._density_of(
                wanted, joint, [self._curves_[j] for j in wanted if self._curves_]
            )
        slices, names = _slices(joint, np.empty((1, 0))), self._names(wanted)
        if self._curves_:
            return OneColumnWithBand(slices, names, self._curves_[wanted[0]])
        return OneColumn(slices, names)

    def conditional(self, columns: Any, given: Any) -> Any:
        """The distribution of a column, or of a list of them, where other columns are `given`.

        `given` is a dict or a Series of values, by name or position. Columns that it leaves out are
        integrated out. A DataFrame, or a dict of arrays, gives one distribution for each row, and
        the methods then broadcast over the rows. A plain array holds all the other columns.

        >>> from neuraldensity import NeuralDensity
        >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
        >>> model = NeuralDensity(random_state=0).fit(np.column_stack([x, 2 * x + noise]))
        >>> model.conditional(1, given={0: [-1, 1]}).median().round().tolist()
        [-2.0, 2.0]
        """
        check_is_fitted(self)
        wanted = read_columns(self, columns)
        if self.n_features_in_ == 1:
            raise ValueError("conditional needs several variables, but the model has 1.")
        known = read_given(self, given, wanted)
        joint, names = self._model_given(known, wanted), self._names(wanted)
        read = known.values[:, : len(joint.coordinates) - len(wanted)]
        if len(wanted) == 1:
            return (OneColumnByRow if known.is_table else OneColumn)(_slices(joint, read), names)
        if known.is_table:
            return ColumnsByRow(joint, read, names)
        model = self._density_of(wanted, joint, [])
        if any(len(masses.values) for masses in model._masses_):  # their shares have changed
            draws = model.sample(SHARE_DRAWS, random_state=0)
            model._masses_ = [_counted(masses, x) for masses, x in zip(model._masses_, draws.T)]
        return model

    def _model_given(self, known: Given, wanted: Indices) -> Joint:
        """A model of the `wanted` columns, after the given ones unless these have only one row."""
        if len(wanted) == 1 and (exact := self.model_.of_columns(np.r_[known.columns, wanted])):
            return exact
        distinct = np.unique(known.values, axis=0)
        if len(distinct) <= FEW_ROWS:
            return project_at(self.model_, known.columns, distinct, wanted)
        return self._projection(known.columns, wanted)

    def _projection(self, given: Indices, wanted: Indices) -> Joint:
        return self._kept(f"{wanted} given {given}", lambda: project(self.model_, given, wanted))

    def _names(self, columns: Indices) -> Any:
        return self.feature_names_in_[columns] if hasattr(self, "feature_names_in_") else None

    def _density_of(self, columns: Indices, joint: Joint, curves: list[Marginal]) -> Self:
        """A fitted model like this one, of `columns` alone."""
        model = copy.copy(self)  # as in a pickle, what was kept between queries is left out
        model.model_, model._curves_, model.n_features_in_ = joint, curves, len(columns)
        for name in "feature_names_in_", "support_", "centre_", "scale_", "data_range_":
            if hasattr(self, name):
                setattr(model, name, getattr(self, name)[columns])
        model.support = self.support if self.support is None else model.support_.tolist()
        model._grids_ = self._grids_ and [self._grids_[j] for j in columns]
        model._masses_ = [self._masses_[j] for j in columns]
        return model
