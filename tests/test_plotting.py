import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

from neuraldensity import KNNDensity, NeuralDensity, ParzenWindow
from neuraldensity.plotting import plot_density

X = np.random.default_rng(0).normal(size=(200, 3))


class Exact:
    """A SciPy distribution, as `plot_density` sees a model."""

    def __init__(self, law, d=1):
        self.n_features_in_, self.pdf, self.sample = d, law.pdf, law.rvs
        self.support_ = np.array([law.support()] if d == 1 else [[-np.inf, np.inf]] * d)
        if d == 1:
            self.ppf = law.ppf


@pytest.fixture
def ax():
    return Figure().subplots()


def texts(artists):
    return [artist.get_text() for artist in artists]


def outlines(ax):
    """The contour lines of the first model, outermost first."""
    return [path.vertices for path in ax.collections[1].get_paths()]


def test_a_curve_has_its_name_and_band_and_stays_with_the_mass(ax):
    name = r"$\oops$"
    model = NeuralDensity(random_state=0).fit(pd.Series(np.r_[X[:, 0], 1e6], name=name))
    plot_density(model, ax, band=0.5).figure.savefig(io.BytesIO())  # would fail as mathematics
    x, y = ax.lines[0].get_data()
    assert_allclose(y, model.pdf(x))
    assert np.trapezoid(y, x) > 0.98 and x[-1] < 10 and "oops" in ax.get_xlabel()
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == model.band(x, 0.5)[1].max()


@pytest.mark.parametrize("columns", [[0], [0, 1], [0, 1, 2]])
def test_groups_get_one_entry_each_in_their_own_colours(columns, ax):
    Model = NeuralDensity if len(columns) == 1 else ParzenWindow
    for label, shift in [("near", 0), ("far", 3)]:
        drawn = plot_density(Model().fit(X[:, columns] + shift), ax, label=label)
    legend = np.ravel(drawn)[0].get_legend()
    assert texts(legend.get_texts()) == ["near", "far"]
    colours = [getattr(h, "get_color", None) or h.get_facecolor for h in legend.legend_handles]
    assert colours[0]() != colours[1]()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_curve_is_drawn_whole_in_any_units(unit, ax):
    plot_density(Exact(stats.norm(0, unit)), ax)
    assert ax.lines[0].get_ydata().max() * unit == pytest.approx(stats.norm.pdf(0), rel=1e-3)


def test_a_spike_in_the_band_does_not_flatten_the_curve(ax):
    model = Exact(stats.gamma(3))
    model.band = lambda x, level: (0 * x, np.where(x < 0.05, 100, 2 * model.pdf(x)))
    plot_density(model, ax)
    assert ax.get_ylim()[1] < 3 * model.pdf(2)


def test_a_log_axis_is_smooth_and_keeps_areas(ax):
    plot_density(Exact(stats.lognorm(3)), ax, log=True)
    x, y = ax.lines[0].get_data()
    assert ax.get_xscale() == "log" and np.diff(np.log10(x)).max() < 0.05
    assert_allclose(y, stats.norm.pdf(np.log10(x), scale=3 / np.log(10)))


def test_a_pole_is_cut_off_and_marked_with_its_mass(ax):
    law = stats.gamma(0.3)
    plot_density(Exact(law), ax)
    assert ax.get_ylim()[1] < 4 * law.pdf(0.1)
    share, _, _, _, end = ax.texts[0].get_text().split()
    assert float(share[:-1]) == pytest.approx(100 * law.cdf(float(end)), abs=1)


@pytest.mark.filterwarnings("ignore::neuraldensity.data.inputs.DataWarning")
@pytest.mark.parametrize("log", [False, True])
def test_a_point_mass_is_marked_and_leaves_the_axes_to_the_curve(log, ax):
    amounts = np.r_[np.zeros(700), np.random.default_rng(0).lognormal(size=300)]
    NeuralDensity(support=(0, None), random_state=0).fit(amounts).plot(ax, log=log)
    assert texts(ax.texts) == ["← 70% at 0" if log else "70% at 0"]
    assert ax.lines[0].get_ydata().max() / ax.get_ylim()[1] > 0.5 and ax.get_ylim()[1] < 0.6
    assert len(ax.lines) == (1 if log else 2)


@pytest.mark.parametrize("d", [2, 3])
def test_contours_enclose_their_masses_and_have_a_key(d, ax):
    covariance = 0.2 * np.eye(d) + 0.8
    model = Exact(stats.multivariate_normal(np.zeros(d), covariance), d)
    drawn = plot_density(model, ax, levels=[0.95, 0.68], color=np.array([0.0, 0.5, 0.5]))
    panel, keyed = (drawn[2, 1], drawn[0, 0]) if d == 3 else (ax, ax)
    for outline, mass in zip(outlines(panel), [0.95, 0.68], strict=True):
        squares = np.sum(outline @ np.linalg.inv(covariance[:2, :2]) * outline, axis=1)
        assert_allclose(stats.chi2(2).cdf(squares), mass, atol=0.05)
        assert stats.chi2(2).cdf(squares.mean()) == pytest.approx(mass, abs=0.01)
    assert texts(keyed.get_legend().get_texts()) == ["68%", "95%"]


def test_an_estimate_that_is_no_density_gets_contours_but_no_corner_plot(ax):
    KNNDensity().fit(X[:, :2] + [10, -20]).plot(ax)
    assert_allclose(outlines(ax)[-1].mean(axis=0), [10, -20], atol=0.6)
    with pytest.raises(ValueError, match="pair grid"):
        KNNDensity().fit(X).plot(ax)


def test_a_corner_plot_names_its_columns_and_takes_log_axes(ax):
    table = pd.DataFrame(np.exp(X), columns=["a", "b", "c"])
    grid = plot_density(ParzenWindow(support=(0, None)).fit(table), ax, log=["b"])
    assert [panel.get_xlabel() for panel in grid[2]] == ["a", "b", "c"]
    assert [panel.get_xscale() for panel in grid[2]] == ["linear", "log", "linear"]
    assert grid[1, 0].get_yscale() == "log" and grid[1, 1].get_yscale() == "linear"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": [68, 95]}, "levels must"),
        ({"band": 95}, "band must"),
        ({"log": True}, "needs positive values"),
        ({"log": ["price"]}, "'price'"),
    ],
)
def test_a_bad_option_is_named(options, message, ax):
    with pytest.raises(ValueError, match=message):
        plot_density(Exact(stats.norm()), ax, **options)
