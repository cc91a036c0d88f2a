"""What every density estimator promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from neuraldensity import (
    KNNDensity,
    NeuralDensity,
    ParzenNeuralNetwork,
    ParzenWindow,
    SoftConstrainedMLP,
)

DENSITIES = [
    NeuralDensity(random_state=0),
    ParzenWindow(),
    ParzenNeuralNetwork(random_state=0),
    SoftConstrainedMLP(random_state=0),
]
Z = np.random.default_rng(0).normal(size=300)


def each_of(estimators):
    return pytest.mark.parametrize("template", estimators, ids=lambda each: type(each).__name__)


every_density, every_estimator = each_of(DENSITIES), each_of([*DENSITIES, KNNDensity()])


@st.composite
def columns(draw):
    """A sample of some shape, perhaps rounded, and a support that holds it."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.sampled_from(["normal", "exponential", "standard_cauchy", "lognormal"]))
    x = getattr(rng, shape)(size=draw(st.sampled_from([8, 60, 700])))
    x = x + draw(st.sampled_from([0, 5])) * (rng.random(len(x)) < 0.4)
    x = x.round(draw(st.sampled_from([1, 12])))
    return x, (draw(st.sampled_from([None, np.floor(x.min())])), None)


@every_density
@settings(max_examples=6)
@given(columns())
@pytest.mark.filterwarnings("ignore:There is a point mass")
def test_pdf_cdf_ppf_and_sample_describe_one_distribution(template, column):
    x, support = column
    model = clone(template).set_params(support=support).fit(x)
    levels = np.linspace(0.001, 0.999, 400)
    quantiles = model.ppf(levels)
    np.testing.assert_allclose(model.cdf(quantiles), levels, atol=1e-9)
    # The mass of the pdf, by a quadrature that owes only its cells to the model.
    nodes, weights = np.polynomial.legendre.leggauss(64)
    halves = np.diff(quantiles)[:, None] / 2
    heights = model.pdf((quantiles[:-1, None] + halves * (1 + nodes)).ravel())
    masses = (heights.reshape(-1, 64) * halves * weights).sum(axis=1)
    np.testing.assert_allclose(masses.cumsum(), levels[1:] - levels[0], atol=1e-3)
    assert stats.kstest(model.sample(5000, random_state=0)[:, 0], model.cdf).statistic < 0.03


@every_estimator
@settings(max_examples=4)
@given(st.integers(-12, 12), st.floats(-1e4, 1e4))
def test_a_change_of_units_changes_nothing_else(template, power, shift):
    grid, gain = np.linspace(-4, 4, 801), 1.7 * 10.0**power
    plain, moved = clone(template).fit(Z), clone(template).fit(gain * (Z + shift))
    gaps = gain * moved.pdf(gain * (grid + shift)) - plain.pdf(grid)
    assert np.trapezoid(np.abs(gaps), grid) / 2 < 0.01


@every_estimator
@pytest.mark.filterwarnings("ignore:.*collinear")
def test_scikit_learns_checks(template):
    flat, relative = "a 1-D array is one variable", "weights are relative, and not repeat counts"
    expected = {
        "check_fit1d": flat,
        "check_sample_weight_equivalence_on_dense_data": relative,
    }
    quick = {"hidden": 2} if "hidden" in template.get_params() else {}
    model = clone(template).set_params(**quick)
    results = check_estimator(model, expected_failed_checks=expected, on_skip=None)
    statuses = {each["check_name"]: each["status"] for each in results}
    assert statuses["check_fit1d"] == "xfail" and statuses["check_fit_idempotent"] == "passed"


@every_estimator
def test_it_works_in_a_pipeline_and_a_grid_search(template):
    pipeline = make_pipeline(StandardScaler(), template)
    supports = {f"{pipeline.steps[1][0]}__support": [None, (-9, 9)]}
    search = GridSearchCV(pipeline, supports, cv=2, error_score="raise").fit(7 * Z[:, None])
    assert search.best_score_ / 150 == pytest.approx(stats.norm.logpdf(Z).mean(), abs=0.2)


@every_estimator
@pytest.mark.parametrize("d", [1, 2])
def test_one_seed_gives_one_model_and_leaves_the_global_state_alone(template, d):
    x, before = Z[:120].reshape(-1, d), np.random.get_state()[1].copy()  # noqa: NPY002
    model = clone(template).fit(x)
    with threadpool_limits(1):
        again = clone(template).fit(x)
    for other in again, pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(other.logpdf(x), model.logpdf(x))
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@every_density
def test_queries_keep_their_shape_and_their_missing_values(template):
    model = clone(template).fit(Z)
    assert np.ndim(model.pdf(0.0)) == np.ndim(model.cdf(0.0)) == np.ndim(model.ppf(0.5)) == 0
    assert model.sample(7).shape == (7, 1) and model.pdf([]).shape == (0,)
    np.testing.assert_equal(model.pdf([np.nan, np.inf, -np.inf]), [np.nan, 0, 0])
    np.testing.assert_equal(model.cdf([np.nan, np.inf, -np.inf]), [np.nan, 1, 0])
    assert model.score(Z) == pytest.approx(np.log(model.pdf(Z)).sum())
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.ppf(95)


@every_estimator
def test_a_failed_fit_leaves_the_model_as_it_was(template):
    model = clone(template)
    with pytest.raises(NotFittedError):
        model.pdf(0.0)
    before = model.fit(Z).pdf(Z)
    with pytest.raises(ValueError, match="constant"):
        model.fit(pd.DataFrame({"a": Z, "b": 1.0}))
    np.testing.assert_array_equal(model.pdf(Z), before)
