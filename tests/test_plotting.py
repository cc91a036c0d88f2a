import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from neuraldensity import KNNDensity, NeuralDensity, ParzenWindow

X = np.random.default_rng(0).normal(size=(200, 3))


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_curve_has_its_band_and_stays_with_the_mass(ax):
    name = r"$\oops$"
    model = NeuralDensity(random_state=0).fit(pd.DataFrame({name: np.r_[X[:, 0], 1e6]}))
    model.plot(ax).figure.savefig(io.BytesIO())  # the name would fail as mathematics
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, model.pdf(x))
    assert np.trapezoid(y, x) > 0.98 and x[-1] < 10
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == model.band(x)[1].max()


@pytest.mark.parametrize("Model", [ParzenWindow, KNNDensity])
def test_two_variables_get_contours_around_their_peak(Model, ax):
    (contours,) = Model().fit(X[:, :2] + [10, -20]).plot(ax).collections
    np.testing.assert_allclose(contours.get_paths()[-1].vertices.mean(axis=0), [10, -20], atol=0.6)


def test_more_variables_get_a_pair_grid(ax):
    grid = ParzenWindow().fit(X).plot(ax)
    assert [panel.get_xlabel() for panel in grid[2]] == ["x0", "x1", "x2"]
    with pytest.raises(ValueError, match="pair grid"):
        KNNDensity().fit(X).plot(ax)
