import numpy as np
import pandas as pd
import pytest
from numpy.random import PCG64, Generator, Philox

from neuraldensity import NeuralDensity, ParzenWindow
from neuraldensity.data.inputs import DataWarning, child_generators

AWKWARD_GENERATORS = [lambda: Generator(PCG64(0).jumped()), lambda: Generator(Philox(key=1))]


@pytest.mark.parametrize("make", AWKWARD_GENERATORS)
def test_one_state_gives_one_set_of_distinct_children(make):
    first, again = ([child.random() for child in child_generators(make(), 3)] for _ in range(2))
    assert first == again and len(np.unique(first)) == 3


@pytest.mark.parametrize("names", [[0, 1], [2021, 2020], ["a", 7], [("a", "x"), ("a", "y")]])
def test_reordered_columns_are_refused_whatever_their_names(names):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=names)
    model = ParzenWindow(1.0).fit(table)
    np.testing.assert_array_equal(model.pdf(table), model.pdf(table.to_numpy()))
    with pytest.raises(ValueError, match="same order"):
        model.pdf(table.iloc[:, ::-1])


def test_a_series_gives_its_name_to_the_model_and_its_messages():
    model = ParzenWindow().fit(pd.Series([1.0, 2, 4], name="wage"))
    assert model.feature_names_in_.tolist() == ["wage"]
    assert model.pdf(pd.Series([2.0], name="other")) == model.pdf([2.0])
    with pytest.raises(ValueError, match="1 in column 'wage'"):
        model.fit(pd.Series([1.0, 2, None], name="wage"))


@pytest.mark.parametrize("make", AWKWARD_GENERATORS)
@pytest.mark.parametrize("d", [1, 2])
def test_one_state_gives_one_fit(make, d):
    points = np.random.default_rng(0).normal(size=(40, d))
    first, again = (NeuralDensity(random_state=make()).fit(points).pdf(points) for _ in range(2))
    np.testing.assert_array_equal(first, again)


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(DataWarning, match="point mass") as caught:
        ParzenWindow(1.0).fit(np.r_[np.zeros(50), np.random.default_rng(0).normal(size=50)])
    assert caught[0].filename == __file__
