"""NeuralDensity on the kinds of column that are no independent draws from a smooth law."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from sklearn.model_selection import GridSearchCV

from neuraldensity import KNNDensity, NeuralDensity, ParzenWindow, load
from neuraldensity.distributions import BENCHMARK_DENSITIES

pytestmark = pytest.mark.filterwarnings("ignore:There is a point mass")

NORMAL, AGES = stats.norm(), stats.gamma(9, scale=4.5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fitted(x, weights=None, support=None):
    return NeuralDensity(support, random_state=0).fit(x, sample_weight=weights)


def peaks(model, grid):
    heights = np.pad(model.pdf(grid), 1)
    return len(signal.find_peaks(heights, prominence=0.02 * heights.max())[0])


def assert_follows(model, truth, most):
    grid = np.linspace(*truth.ppf([1e-4, 0.999]), 4000)
    assert np.trapezoid(np.abs(model.pdf(grid) - truth.pdf(grid)), grid) / 2 < most
    assert peaks(model, grid) == 1


def coverage(model, truth, probes):
    lower, upper = model.band(probes)
    return np.mean((lower <= truth.pdf(probes)) & (truth.pdf(probes) <= upper))


def test_two_rounding_steps(rng):
    x = AGES.rvs(5000, rng)
    assert_follows(
        fitted(np.where(rng.random(5000) < 0.3, 5 * (x / 5).round(), x.round())), AGES, 0.04
    )


def test_heaps_of_many_sizes(rng):
    wages = stats.lognorm(0.6, scale=500)
    x, step = wages.rvs(20_000, rng), rng.choice([0.01, 10, 25, 50, 100], 20_000)
    assert_follows(fitted((step * np.round(x / step) / 1.053).round(2) * 1.053), wages, 0.05)


def test_significant_figures(rng):
    x = [float(f"{value:.2g}") for value in rng.lognormal(size=5000)]
    assert_follows(fitted(x), stats.lognorm(1), 0.04)


def test_price_endings(rng):
    model = fitted(np.ceil(rng.lognormal(3, 1, 30_000)) - rng.choice([0.01, 0], 30_000))
    assert_follows(model, stats.lognorm(1, 0.5, np.exp(3)), 0.04)
    assert model.median() == pytest.approx(21, abs=1)


def test_real_fine_structure_survives_rounding(rng):
    model = fitted(np.round(20 * BENCHMARK_DENSITIES["claw"].sample(5000, rng)) / 20)
    assert peaks(model, np.linspace(-3, 3, 2000)) == 5


def test_uneven_weights(rng):
    x = rng.normal(0, 0.8, 10_000)
    assert_follows(fitted(x, NORMAL.pdf(x) / stats.norm.pdf(x, 0, 0.8)), NORMAL, 0.02)


def test_many_copies(rng):
    assert_follows(fitted(np.repeat(rng.normal(size=50_000), 4)), NORMAL, 0.01)


@pytest.mark.parametrize("size", [19, 200])
def test_copies_are_as_if_given_once_with_weights(size, rng):
    x, counts = rng.normal(size=size), rng.geometric(0.1, size) if size > 19 else np.full(19, 20)
    copied = fitted(np.repeat(x, counts))
    assert not len(copied.point_masses_[0])
    np.testing.assert_allclose(copied.cdf(x), fitted(x, counts).cdf(x), atol=0.03)


def test_a_price_list(rng):
    prices = np.sort(rng.lognormal(3, 1, 30).round(2))
    x = rng.choice(prices, 100_000)
    model = fitted(x)
    assert model.ppf(0.01) == prices[0] and set(model.rvs(5000, 0)) == set(prices)
    np.testing.assert_allclose(model.cdf(prices), np.mean(x[:, None] <= prices, axis=0))
    assert np.isfinite(model.logpdf([prices[0], prices[0] + 0.5])).all()


@pytest.mark.parametrize("repeats", [2, 4])
def test_a_repeated_wild_value_is_the_least_likely(repeats, rng):
    x = np.r_[np.full(repeats, 9999), rng.lognormal(3, 1, 600).round(2)]
    assert np.argmin(fitted(x).logpdf(x)) == 0


def test_a_series_gets_an_honest_band(rng):
    noise = rng.normal(0, np.sqrt(1 - 0.9**2), (16, 3000))
    models = [fitted(x) for x in signal.lfilter([1], [1, -0.9], noise)]
    assert 0.8 < np.mean([coverage(model, NORMAL, noise[0] / 0.436) for model in models]) < 0.98
    assert np.median([model.effective_size_ for model in models]) == pytest.approx(158, rel=0.25)


def test_sorted_and_grouped_rows_give_the_shuffled_result(rng):
    grouped = rng.normal(np.repeat([0, 6, 2], 400))
    shuffled = fitted(rng.permutation(grouped))
    for x in grouped, np.sort(grouped):
        np.testing.assert_allclose(fitted(x).band(grouped), shuffled.band(grouped))


def test_a_point_mass_is_exact(rng, tmp_path):
    x = np.where(rng.random(2000) < 0.7, 0, rng.lognormal(size=2000))
    fitted(x).save(tmp_path / "model.npz")
    model, share = load(tmp_path / "model.npz"), np.mean(x == 0)
    draws = model.rvs(20_000, 0)
    assert np.mean(draws == 0) == pytest.approx(share, abs=0.01) and np.mean(draws < 0) < 0.002
    assert model.cdf(0) - model.cdf(-1e-300) == pytest.approx(share)
    assert model.ppf(0.5) == 0 and np.isfinite(model.logpdf(0))
    assert model.cdf(model.ppf(0.9)) == pytest.approx(0.9)
    assert fitted(x, support=(0, None)).cdf(0) == pytest.approx(share)


@pytest.mark.parametrize("truth", [stats.lognorm(1), stats.pareto(3)])
def test_draws_spread_about_as_the_data_does(truth):
    for seed in range(10):
        x = truth.rvs(200, random_state=seed)
        assert 0.5 < fitted(x).std() / x.std() < 2


def test_a_power_law_keeps_its_index(rng):
    near, far = fitted(stats.pareto(1.5).rvs(20_000, rng)).sf([3, 100])
    assert np.log(near / far) / np.log(100 / 3) == pytest.approx(1.5, abs=0.1)


def test_the_density_is_continuous_up_to_a_bound(rng):
    for _ in range(8):
        at, near = fitted(rng.exponential(size=1000), support=(0, None)).pdf([0, 1e-3])
        assert at == pytest.approx(near, rel=0.05) and at == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("record", [np.round, np.floor])
def test_whole_hours_are_flat_up_to_both_bounds(record, rng):
    model = fitted(record(rng.uniform(0, 24, 5000)), support=(0, 24))
    np.testing.assert_allclose(24 * model.pdf(np.linspace(0, 24, 97)), 1, atol=0.15)


@pytest.mark.parametrize("lowest", [-15, -300])
def test_tiny_p_values_keep_their_mass(lowest, rng):
    x = np.r_[rng.random(1900), 10 ** rng.uniform(lowest, -10, 100)]
    assert fitted(x, support=(0, 1)).cdf([1e-10, 0.5]) == pytest.approx([0.05, 0.525], rel=0.1)


def test_rounded_draws_lie_on_the_recorded_step_inside_the_support(rng):
    x = rng.exponential(size=500).round(1)
    draws = fitted(x, support=(0, None)).sample(2000, 0, rounded=True)
    np.testing.assert_array_equal(draws, draws.round(1))
    assert draws.min() == 0 and draws.mean() == pytest.approx(x.mean(), abs=0.1)


def test_score_takes_weights_in_a_grid_search(rng):
    x, weights = rng.normal(size=(60, 1)), np.tile([0.0, 1.0, 2.0], 20)
    model = ParzenWindow(0.5).fit(x)
    assert model.score(x, sample_weight=weights) == pytest.approx(weights @ model.logpdf(x))
    search = GridSearchCV(ParzenWindow(), {"bandwidth": [0.01, 0.5]}, error_score="raise")
    assert search.fit(x, sample_weight=weights).best_params_ == {"bandwidth": 0.5}


def test_a_fitted_model_shows_itself_in_a_notebook(rng):
    for model in ParzenWindow().fit(rng.normal(size=(30, 2))), KNNDensity().fit(rng.random(30)):
        assert type(model).__name__ in model._repr_html_()


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([2, 3, 7, 30, 400, 5000]),
    power=st.sampled_from([1, 3, 11]),
    decimals=st.sampled_from([0, 1, 3, 15]),
    copies=st.sampled_from([1, 1, 30]),
    spread=st.sampled_from([0, 0, 1, 30]),
    bounded=st.booleans(),
)
def test_any_column_gives_a_distribution(seed, n, power, decimals, copies, spread, bounded):
    rng = np.random.default_rng(seed)
    x = np.r_[0.0, 1.0, np.round(rng.exponential(size=n - 2) ** power, decimals)].repeat(copies)
    weights = rng.lognormal(0, spread, len(x))
    model = fitted(x, weights, (0, None) if bounded else None)
    assert np.isfinite(model.logpdf(x)).all() and np.isfinite(model.band(x)).all()
    quantiles = model.ppf(np.linspace(0, 1, 50))
    assert np.isfinite(quantiles).all() and np.all(np.diff(quantiles) >= 0)
