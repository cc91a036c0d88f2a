"""The inputs that break density estimators, tried on all of ours."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone

from neuraldensity import (
    KNNDensity,
    NeuralDensity,
    ParzenNeuralNetwork,
    ParzenWindow,
    SoftConstrainedMLP,
)
from neuraldensity.data.inputs import DataWarning
from neuraldensity.distributions import Mixture
from neuraldensity.metrics import l1

RNG = np.random.default_rng(0)
Z, OTHER = RNG.normal(size=(2, 500))
GRID = np.linspace(-4, 4, 801)
AWKWARD = {  # the data, its density, and the total variation that an estimate must stay under
    "an outlier": (np.r_[Z, 1e6], stats.norm(), 0.08),
    "a fill value": (np.r_[Z, 9.97e36], stats.norm(), 0.08),
    "Cauchy": (RNG.standard_cauchy(500), stats.cauchy(), 0.1),
    "lognormal": (RNG.lognormal(0, 2, 500), stats.lognorm(2), 0.1),
    "rounded": (np.round(2 * RNG.normal(size=5000)) / 2, stats.norm(), 0.05),
    "ages": (RNG.gamma(9, 5, 5000).round().astype(int), stats.gamma(9, scale=5), 0.05),
}
ONE_WIDTH = {"Cauchy": 0.12, "lognormal": 0.26}  # no one window suits both a peak and a heavy tail


@pytest.fixture(
    params=[NeuralDensity, ParzenWindow, KNNDensity, ParzenNeuralNetwork, SoftConstrainedMLP]
)
def model(request):
    model = request.param()
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def distance(first, second):
    return np.trapezoid(np.abs(first - second), GRID) / 2


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_columns_give_an_estimate(model, kind):
    x, truth, bound = AWKWARD[kind]
    assert np.isfinite(model.fit(x).logpdf(x)).all()
    if hasattr(model, "cdf"):
        limit = ONE_WIDTH.get(kind, bound) if isinstance(model, ParzenWindow) else bound
        assert l1(model.pdf, Mixture([1], [truth])) / 2 < limit


def test_rounding_makes_no_comb(model):
    model.fit(AWKWARD["rounded"][0])
    on_grid = np.arange(-1.5, 1.6, 0.5)
    assert model.pdf(on_grid).sum() == pytest.approx(model.pdf(on_grid + 0.25).sum(), rel=0.1)


def test_columns_in_different_units(model):
    x, units = np.c_[Z, OTHER][:100], np.array([1e-6, 1e6])
    plain = clone(model).fit(x).logpdf(x)
    assert np.abs(model.fit(x * units).logpdf(x * units) - plain).mean() < 0.02


def test_a_point_mass_is_named_and_the_rest_keeps_its_shape(model):
    rest = stats.gamma(3)
    with pytest.warns(DataWarning, match="point mass at 0 "):
        model.fit(np.r_[np.zeros(1200), rest.rvs(800, random_state=0)])
    at = np.array([1.5, 3, 5])
    np.testing.assert_allclose(model.pdf(at), 0.4 * rest.pdf(at), rtol=0.3)


def test_a_bound_cuts_the_density_off_without_a_dip(model):
    model.set_params(support=(0, None)).fit(stats.expon.rvs(size=3000, random_state=0))
    assert model.pdf(-1e-9) == 0
    assert model.pdf(0.0) == pytest.approx(1, abs=0.25)
    with pytest.raises(ValueError, match=r"2 of the values .* outside the support .* -1\.0"):
        model.fit([3, -1, 2, -4])


@pytest.mark.parametrize("model", [NeuralDensity, ParzenWindow], indirect=True)
def test_far_queries_are_finite_and_fall(model):
    logs = model.fit(Z).logpdf([5, 10, 50, 1e4, 1e30])
    assert np.isfinite(logs).all() and (np.diff(logs) < 0).all()


def test_weights_are_relative_and_zero_drops_a_row(model):
    weights = 1000 * stats.uniform.rvs(1, 4, size=500, random_state=0)
    expected = clone(model).fit(Z, sample_weight=weights).pdf(GRID)
    model.fit(np.r_[Z, 50], sample_weight=np.r_[weights / 7000, 0])
    assert distance(model.pdf(GRID), expected) < 0.005


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1, 1], "negative"),
        ([1, np.nan, 1], "NaN"),
        ([0, 0, 0], "all zero"),
        ([1, 1], "length"),
    ],
)
def test_bad_weights_are_named(model, weights, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit([1.0, 2.0, 4.0], sample_weight=weights)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([0.1] * 50, "column 0 is constant"),
        ([3.0], "column 0 is constant"),
        (pd.DataFrame({"a": Z, "b": 2}), "column 'b' is constant"),
        ([1, np.nan, 3, np.inf], "2 in column 0"),
        ([1, None, 3], "1 in column 0"),
        ([1, pd.NA, 3], "1 in column 0"),
        (pd.DataFrame({"a": [1, 2, 4], "b": pd.array([1, None, 3])}), "1 in column 'b'"),
        (np.ma.masked_equal([1, 2, 3], 2), "1 in column 0"),
        (pd.date_range("2020", periods=9), "Dates"),
    ],
)
def test_data_without_a_density_is_refused_by_name(model, data, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(data)


@pytest.mark.parametrize("x", [np.c_[Z, 2 * Z][:60], Z[:12].reshape(3, 4)], ids=["line", "wide"])
def test_collinear_columns_warn_and_stay_finite(model, x):
    with pytest.warns(DataWarning, match="collinear"):
        assert np.isfinite(model.fit(x).logpdf(x)).all()


def test_three_hundred_columns_work_or_are_refused(model):
    x = stats.norm.rvs(size=(400, 300), random_state=0)
    if model.max_features:
        with pytest.raises(ValueError, match=f"at most {model.max_features} variables.*transpose"):
            model.fit(x)
    else:
        assert np.isfinite(model.fit(x).logpdf(x[:20] + 0.1)).all()


def test_every_container_gives_the_same_result(model):
    x = np.round(1000 * Z[:100])
    frozen, expected = x.copy(), clone(model).fit(x).pdf(x)
    frozen.flags.writeable = False
    kinds = [list(x), tuple(x), x.astype(int), x.astype(np.float32), frozen, x.repeat(2)[::2]]
    for data in [*kinds, pd.Series(x), pd.DataFrame({"a": x})]:
        np.testing.assert_array_equal(model.fit(data).pdf(data), expected)
    np.testing.assert_array_equal(x, frozen)


def test_wrong_shapes_are_named(model):
    frame = pd.DataFrame({"a": Z[:30], "b": OTHER[:30]})
    model.fit(frame)
    with pytest.raises(ValueError, match="same order"):
        model.pdf(frame[["b", "a"]])
    with pytest.raises(ValueError, match="transpose"):
        model.pdf(frame.to_numpy().T)
