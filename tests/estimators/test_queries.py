"""The queries, on top of SciPy's exact distributions and of the estimators."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from neuraldensity import KNNDensity, NeuralDensity, ParzenWindow
from neuraldensity.estimators import queries
from neuraldensity.estimators.queries import Queries


class Exact(Queries):
    def __init__(self, law):
        self.logpdf, self.cdf, self.ppf = law.logpdf, law.cdf, law.ppf


class Normals(Exact):
    """One for each row of a table."""

    _quantile_cuts = 512

    def __init__(self, centres):
        super().__init__(stats.norm(centres, 2))
        self.centres = centres

    def _rows(self, rows):
        return Normals(self.centres[rows])


class ZeroInflated(Queries):
    """70% at zero, and the rest uniform between 1 and 2."""

    point_masses_ = [np.array([[0.0, 0.7]])]

    def logpdf(self, x):
        rest = np.log(0.3) + stats.uniform(1, 1).logpdf(x)
        return np.where(np.abs(x) < 0.01, np.log(0.7 / 0.02), rest)

    def cdf(self, x):
        return 0.7 * (x >= 0) + 0.3 * np.clip(x - 1, 0, 1)

    def ppf(self, q):
        return np.where(q <= 0.7, 0, 1 + (q - 0.7) / 0.3)[()]


class TwoPeaks(Queries):
    """Unit Gaussians at -50 and 50, too far apart to overlap."""

    def logpdf(self, x):
        return stats.norm.logpdf(np.abs(x), 50) - np.log(2)

    def cdf(self, x):
        return (stats.norm.cdf(x, -50) + stats.norm.cdf(x, 50)) / 2

    def ppf(self, q):
        return np.where(q <= 0.5, stats.norm.ppf(2 * q, -50), stats.norm.ppf(2 * q - 1, 50))[()]


@pytest.mark.parametrize(
    ("law", "mode"),
    [
        (stats.norm(1e9, 3), 1e9),
        (stats.gamma(3), 2),
        (stats.expon(), 0),
        (stats.lognorm(1), np.exp(-1)),
        (stats.pareto(4), 1),
        (stats.uniform(2, 4), 4),
        (stats.norm(0, 1e-100), 0),
    ],
)
def test_summaries_are_scipys(law, mode):
    model = Exact(law)
    assert_allclose(model.mean(), law.mean(), rtol=0, atol=1e-5 * law.std())
    assert_allclose(model.mode(), mode, rtol=0, atol=2e-3 * law.std())
    assert_allclose([model.std(), model.var()], [law.std(), law.var()], rtol=1e-4)
    assert_allclose(model.interval([0.5, 0.9]), law.interval([0.5, 0.9]))
    assert model.median() == law.median() and np.ndim(model.mean()) == 0


@pytest.mark.parametrize("law", [stats.norm(5, 2), stats.expon(), stats.pareto(1.5)])
def test_the_far_tail_keeps_its_digits(law):
    q = np.array([0.5, 1e-6, 1e-10, 1e-20, 1e-100])
    assert_allclose(Exact(law).sf(law.isf(q)), q, rtol=1e-3)
    assert_allclose(Exact(law).isf(q), law.isf(q), rtol=1e-3)
    assert_allclose(Exact(law).isf(1e-30), law.isf(1e-30), rtol=1e-3)
    assert_allclose(Exact(law).sf([-np.inf, np.inf, np.nan]), [1, 0, np.nan])


def test_p_values_of_a_gaussian_are_two_sided_and_stay_in_order_far_out():
    model, x = Exact(stats.norm()), np.array([0, -0.5, 1, -2.5, 4, 6, 7])
    assert_allclose(model.p_value(x[:5]), 2 * stats.norm.sf(np.abs(x[:5])), rtol=5e-3)
    assert_allclose(model.p_value(x[5:]), 2 * stats.norm.sf(x[5:]), rtol=0.2)
    assert np.all(np.diff(model.p_value(np.arange(30))) < 0)
    assert_allclose(model.p_value([np.inf, np.nan]), [0, np.nan])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0.5, 20), st.floats(1.5, 20), st.floats(0.05, 0.99))
def test_a_region_has_its_mass_and_ends_where_the_p_value_says(a, b, level):
    model = Exact(stats.beta(a, b))
    ((low, high),) = model.hdi(level)
    assert model.cdf(high) - model.cdf(low) == pytest.approx(level, abs=1e-3)
    assert model.p_value(high) == pytest.approx(1 - level, abs=2e-3)


def test_regions_split_at_a_gap_and_reach_a_bound():
    assert_allclose(TwoPeaks().hdi(0.95), [[-51.96, -48.04], [48.04, 51.96]], atol=0.03)
    assert_allclose([TwoPeaks().mean(), TwoPeaks().var()], [0, 2501], atol=0.01)
    assert_allclose(Exact(stats.expon()).hdi(0.9), [[0, np.log(10)]], rtol=2e-3)


def test_a_flat_density_has_one_central_region_and_no_anomaly():
    model = Exact(stats.uniform())
    assert_allclose(model.hdi(0.5), [[0.25, 0.75]], atol=1e-3)
    assert model.p_value([0.001, 0.5, 1.5]).tolist() == [1, 1, 0]


def test_a_point_mass_is_exact():
    model = ZeroInflated()
    assert_allclose([model.mean(), model.var()], [0.45, 0.7 - 0.45**2], rtol=1e-6)
    assert model.mode() == model.median() == 0 and model.hdi(0.5).tolist() == [[0, 0]]
    assert_allclose(model.hdi(0.85)[0], [0, 0])
    assert_allclose(np.diff(model.hdi(0.85)[1:]), [[0.5]], atol=0.01)
    assert_allclose(model.p_value(np.array([0, 0.5, 1.5])), [1, 0, 0.3], atol=1e-3)
    assert np.mean(model.rvs(2000, random_state=0) == 0) == pytest.approx(0.7, abs=0.03)


def test_a_table_of_distributions_broadcasts_as_scipy_does(monkeypatch):
    monkeypatch.setattr(queries, "ROWS_AT_ONCE", 2)
    centres = np.array([-3.0, 0, 10])
    model, law = Normals(centres), stats.norm(centres, 2)
    assert_allclose([model.mean(), model.median(), model.mode()], [centres] * 3, atol=0.03)
    assert_allclose(model.std(), law.std(), rtol=1e-3)
    assert_allclose(model.sf([[1], [30]]), law.sf([[1], [30]]), rtol=1e-3)
    assert_allclose(model.isf(1e-20), law.isf(1e-20), rtol=1e-3)
    assert_allclose(np.vstack(model.hdi(0.9)), np.transpose(law.interval(0.9)), atol=0.06)
    assert_allclose(model.p_value(1), 2 * stats.norm.sf(abs(1 - centres) / 2), rtol=0.05)
    assert model.rvs().shape == (3,)
    assert_allclose(model.rvs((4000, 3), random_state=0).mean(axis=0), centres, atol=0.1)
    with pytest.raises(ValueError, match="3 rows of the table"):
        model.rvs(100)


def test_p_values_of_several_variables_follow_chi_squared():
    class Gaussian(Queries):
        n_features_in_ = 4
        logpdf = stats.multivariate_normal(np.zeros(4)).logpdf
        sample = stats.multivariate_normal(np.zeros(4)).rvs

    chances = np.array([0.5, 0.05, 0.01, 1e-3, 1e-5])
    rows = np.sqrt(stats.chi2(4).isf(chances))[:, None] * np.full(4, 0.5)
    assert_allclose(Gaussian().p_value(rows[:3]), chances[:3], rtol=0.1)
    assert_allclose(np.log(Gaussian().p_value(rows)), np.log(chances), rtol=0.1)


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("hdi", 95, "level must be"),
        ("interval", 90, "90 does not"),
        ("isf", -1, "-1 does not"),
        ("rvs", 2.5, "size must be"),
    ],
)
def test_a_bad_argument_is_named(method, value, message):
    with pytest.raises(ValueError, match=message):
        getattr(Exact(stats.norm()), method)(value)


@pytest.mark.filterwarnings("ignore::neuraldensity.data.inputs.DataWarning")
@pytest.mark.parametrize("Model", [NeuralDensity, ParzenWindow])
def test_an_estimators_answers_are_those_of_its_draws(Model):
    rng = np.random.default_rng(0)
    model = Model(support=(0, None)).fit(rng.gamma(8, size=1000) * (rng.random(1000) < 0.6))
    draws = model.rvs(200_000, random_state=0)
    assert_allclose(draws[:5], model.sample(5, random_state=0)[:, 0])
    assert_allclose([model.mean(), model.std()], [draws.mean(), draws.std()], rtol=0.01)
    zero, (low, high) = model.hdi(0.8)[[0, -1]]
    assert zero.tolist() == [0, 0] and 3 < low < high < 12 and model.mode() == 0
    assert np.mean(model.p_value(draws) < 0.05) == pytest.approx(0.05, abs=0.002)
    assert_allclose(model.sf(model.isf([0.1, 1e-12])), [0.1, 1e-12], rtol=0.01)


def test_p_values_are_repeatable_and_follow_a_new_fit():
    points = np.random.default_rng(0).normal(size=(100, 2))
    model = ParzenWindow(0.5).fit(points)
    first = model.p_value(points)
    assert np.array_equal(first, ParzenWindow(0.5).fit(points).p_value(points))
    assert_allclose(model.set_params(bandwidth=5).fit(10 * points).p_value(10 * points), first)
    with pytest.raises(ValueError, match="hdi needs one variable"):
        model.hdi()


def test_an_estimate_that_is_no_density_answers_nothing():
    public = [name for name in vars(Queries) if not name.startswith("_")]
    assert len(public) == 11 and not any(hasattr(KNNDensity(), name) for name in public)
