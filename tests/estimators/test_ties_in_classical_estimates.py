"""Heaps, copies, weights, point masses and tails, for the two baselines and Trentin's networks."""

import numpy as np
import pytest
from scipy import signal, stats
from sklearn.base import clone

from neuraldensity import KNNDensity, ParzenNeuralNetwork, ParzenWindow, SoftConstrainedMLP, load

pytestmark = pytest.mark.filterwarnings("ignore:There is a point mass")

NETWORKS = [ParzenNeuralNetwork(random_state=0), SoftConstrainedMLP(random_state=0)]
DENSITIES = [ParzenWindow(), *NETWORKS]
NORMAL, AGES = stats.norm(), stats.gamma(9, scale=4.5)


def each_of(estimators):
    return pytest.mark.parametrize("template", estimators, ids=lambda each: type(each).__name__)


every_network, every_density = each_of(NETWORKS), each_of(DENSITIES)
every_estimator = each_of([*DENSITIES, KNNDensity()])


@pytest.fixture
def model(template):
    return clone(template)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def two_steps(x, rng):
    return np.where(rng.random(x.shape) < 0.3, 5 * np.round(x / 5), x.round())


def distance(pdf, other, truth):
    """The total variation over the bulk of `truth`."""
    grid = np.linspace(*truth.ppf([0.001, 0.995]), 2000)
    return np.trapezoid(np.abs(pdf(grid) - other(grid)), grid) / 2


def assert_follows(model, truth, most):
    """A kn-NN estimate is rough by nature, so its peaks do not count."""
    assert distance(model.pdf, truth.pdf, truth) < most
    if not isinstance(model, KNNDensity):
        heights = model.pdf(np.linspace(*truth.ppf([0.001, 0.995]), 2000))
        peaks, _ = signal.find_peaks(np.pad(heights, 1), prominence=0.05 * heights.max())
        assert len(peaks) == 1


def divergence(model, truth):
    """Kullback-Leibler, from two independent columns of `truth`."""
    points = truth.rvs((2000, 2), random_state=7)
    return np.mean(truth.logpdf(points).sum(axis=1) - model.logpdf(points).clip(-30))


@every_estimator
def test_two_rounding_steps(model, rng):
    model.fit(two_steps(AGES.rvs(5000, rng), rng))
    assert_follows(model, AGES, 0.07 if isinstance(model, KNNDensity) else 0.04)


@every_estimator
def test_heaps_among_exact_values(model, rng):
    wages = stats.lognorm(0.5, scale=15)
    x = wages.rvs(5000, rng)
    model.fit(np.where(rng.random(5000) < 0.4, x.round(), x.round(2)))
    assert_follows(model, wages, 0.08)


@every_estimator
def test_significant_figures(model, rng):
    model.fit([float(f"{value:.2g}") for value in rng.lognormal(size=5000)])
    assert_follows(model, stats.lognorm(1), 0.06)


@every_estimator
def test_price_endings(model, rng):
    model.fit(np.ceil(rng.lognormal(3, 1, 30_000)) - rng.choice([0.01, 0], 30_000))
    assert_follows(model, stats.lognorm(1, 0.5, np.exp(3)), 0.09)
    if hasattr(model, "ppf"):
        assert model.ppf(0.5) == pytest.approx(21, abs=1.5)


@every_estimator
def test_coarse_rounding_leaves_no_stairs(model, rng):
    assert_follows(model.fit(np.round(2 * rng.normal(size=5000)) / 2), NORMAL, 0.06)


@every_estimator
@pytest.mark.parametrize("record", [np.round, np.floor])
def test_whole_hours_are_flat_up_to_a_bound(model, record, rng):
    model.set_params(support=(0, 24)).fit(record(rng.uniform(0, 24, 5000)))
    np.testing.assert_allclose(24 * model.pdf(np.arange(0.25, 23, 0.5)), 1, atol=0.3)


@every_estimator
def test_uneven_weights(model, rng):
    x = rng.normal(0, 0.8, 10_000)
    model.fit(x, sample_weight=NORMAL.pdf(x) / stats.norm.pdf(x, 0, 0.8))
    assert_follows(model, NORMAL, 0.04)


@every_estimator
def test_one_very_heavy_row(model):
    heavy, light = model.fit([8, 8, 12], sample_weight=[1, 2500, 1]).logpdf([8, 12])
    assert -20 < light < heavy


@every_estimator
def test_many_copies(model, rng):
    assert_follows(model.fit(np.repeat(rng.normal(size=50_000), 4)), NORMAL, 0.03)


@every_density
@pytest.mark.parametrize("size", [19, 100])
def test_copies_hardly_move_the_fit(model, size, rng):
    x = rng.normal(size=size)
    once = clone(model).fit(x)
    assert distance(model.fit(np.repeat(x, 20)).pdf, once.pdf, NORMAL) < 0.03


@every_density
def test_uneven_copies_count_as_weights(model, rng):
    x, counts = rng.normal(size=200), rng.geometric(0.1, 200)
    weighted = clone(model).fit(x, sample_weight=counts)
    assert distance(model.fit(np.repeat(x, counts)).pdf, weighted.pdf, NORMAL) < 0.03


@every_estimator
def test_sorted_rows_give_the_shuffled_fit(model, rng):
    x = rng.normal(size=400)
    shuffled = clone(model).fit(x)
    assert distance(model.fit(np.sort(x)).pdf, shuffled.pdf, NORMAL) < 0.01


@every_density
def test_copies_heaps_and_weights_in_a_table(model, rng):
    assert divergence(model.fit(rng.normal(size=(150, 2)).repeat(10, axis=0)), NORMAL) < 0.1
    assert divergence(model.fit(two_steps(AGES.rvs((600, 2), rng), rng)), AGES) < 0.1
    x = rng.normal(0, 0.8, (600, 2))
    weights = np.prod(NORMAL.pdf(x) / stats.norm.pdf(x, 0, 0.8), axis=1)
    assert divergence(model.fit(x, sample_weight=weights), NORMAL) < 0.15


@every_density
def test_a_point_mass_is_exact(model, rng):
    x = np.where(rng.random(1000) < 0.7, 0, rng.lognormal(size=1000))
    share = np.mean(x == 0)
    model.set_params(support=(0, None)).fit(x)
    assert model.cdf(0) == pytest.approx(share) and model.ppf(share / 2) == 0
    assert np.mean(model.sample(20_000, 0) == 0) == pytest.approx(share, abs=0.01)
    assert np.isfinite(model.logpdf(0))


@every_density
@pytest.mark.parametrize("kind", ["floor", "middle", "list"])
def test_point_masses_in_a_column_are_exact(model, kind, rng, tmp_path):
    other, noise = rng.normal(size=(2, 600))
    is_zero = other + noise < 0.5
    column = {
        "floor": np.where(is_zero, 0, rng.lognormal(size=600)),
        "middle": np.where(is_zero, 0, rng.normal(size=600)),
        "list": rng.choice([1.99, 2.5, 9.95, 12, 49], 600),
    }[kind]
    table = np.column_stack([other, column])
    draws = model.fit(table).sample(20_000, 0)
    values, shares = model.point_masses_[1].T
    np.testing.assert_allclose(np.mean(draws[:, 1:] == values, axis=0), shares, atol=0.015)
    assert stats.ks_2samp(draws[:, 1], column).statistic < 0.06
    at_first = draws[draws[:, 1] == values[0], 0]
    assert at_first.mean() == pytest.approx(other[column == values[0]].mean(), abs=0.25)

    model.save(tmp_path / "model.npz")
    logs = model.logpdf(table)
    assert np.isfinite(logs).all()
    np.testing.assert_array_equal(load(tmp_path / "model.npz").logpdf(table), logs)


@every_network
def test_a_table_with_a_point_mass_has_unit_mass(model, rng):
    table = rng.normal(size=(300, 2))
    table[:150, 1] = 0
    model.set_params(hidden=4).fit(table)
    side = np.geomspace(1e-6, 8, 400)
    first, second = np.linspace(-7, 7, 71), np.r_[-side[::-1], side]
    heights = model.pdf(np.stack(np.meshgrid(first, second), -1).reshape(-1, 2)).reshape(800, 71)
    assert np.trapezoid(np.trapezoid(heights, first), second) == pytest.approx(1, abs=0.02)


@every_network
@pytest.mark.parametrize("truth", [stats.lognorm(1), stats.pareto(3), stats.lognorm(4)])
def test_draws_spread_about_as_the_data_does(model, truth):
    samples = [truth.rvs(200, random_state=seed) for seed in range(5)]
    ratios = [model.fit(x).sample(50_000, 0).std() / x.std() for x in samples]
    assert max(ratios) < 2
