import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from neuraldensity import ParzenWindow
from neuraldensity.distributions import BENCHMARK_DENSITIES, Mixture
from neuraldensity.metrics import ise, l1

LOG_WINDOWS = {
    "gaussian": lambda u: -(u**2) / 2 - np.log(2 * np.pi) / 2,
    "box": lambda u: np.log((np.abs(u) < 0.5) * 1.0),
    "epanechnikov": lambda u: np.log(np.maximum(1.5 - 6 * u**2, 0)),
}
NORMAL = BENCHMARK_DENSITIES["gaussian"]


def direct_sum(queries, points, weights, h, window, bounds=()):
    signs = [(1, 0), *((-1, 2 * end) for end in bounds)]
    images = [
        np.array(choice)[:, 0] * points + np.array(choice)[:, 1]
        for choice in itertools.product(signs, repeat=points.shape[1])
    ]
    with np.errstate(divide="ignore"):
        logs = LOG_WINDOWS[window]((queries[:, None] - np.vstack(images)) / h) - np.log(h)
    shares = np.tile(weights / weights.sum(), len(images))
    return special.logsumexp(logs.sum(axis=2), b=shares, axis=1)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 1000),
    n=st.sampled_from([5, 128, 129, 700]),
    d=st.sampled_from([1, 1, 2, 4]),
    h=st.sampled_from([0.003, 0.1, 2.0]),
    window=st.sampled_from(list(LOG_WINDOWS)),
    bounded=st.booleans(),
)
def test_logpdf_and_leave_one_out_are_the_direct_sum(seed, n, d, h, window, bounded):
    rng = np.random.default_rng(seed)
    points, weights = rng.exponential(size=(n, d)), rng.lognormal(size=n)
    queries = rng.exponential(size=(20, d)) * np.geomspace(0.1, 100, 20)[:, None]
    model = ParzenWindow(h, window, (0, None) if bounded else None).fit(points, None, weights)
    given = (h, window, [0] * bounded)
    expected = direct_sum(queries, points, weights, *given)
    np.testing.assert_allclose(model.logpdf(queries), expected, rtol=1e-8, atol=1e-8)
    rows = [n - 1, 0, points[:, 0].argmax()]
    expected = [
        direct_sum(points[[i]], np.delete(points, i, 0), np.delete(weights, i), *given)[0]
        for i in rows
    ]
    np.testing.assert_allclose(model.leave_one_out(rows), expected, rtol=1e-7, atol=1e-7)


def test_it_agrees_with_scipy():
    x, grid = NORMAL.sample(3000, 0), np.linspace(-5, 5, 200)
    peer = stats.gaussian_kde(x)
    model = ParzenWindow(np.sqrt(peer.covariance.item())).fit(x)
    np.testing.assert_allclose(model.pdf(grid), peer(grid), rtol=1e-9)
    assert model.cdf(0.7) == pytest.approx(peer.integrate_box_1d(-np.inf, 0.7), abs=1e-5)


@pytest.mark.parametrize("d", [300, 1100])
def test_many_columns(d):
    points, queries = np.split(np.random.default_rng(0).uniform(size=(40, d)), 2)
    with pytest.warns(UserWarning, match="collinear"):
        model = ParzenWindow(0.05).fit(points)
        wide = ParzenWindow(1e3, support=(0, 1)).fit(points)
    expected = direct_sum(queries, points, np.ones(20), 0.05, "gaussian")
    np.testing.assert_allclose(model.logpdf(queries), expected)
    np.testing.assert_allclose(wide.logpdf(queries), 0, atol=1e-3)


@pytest.mark.parametrize("window", LOG_WINDOWS)
@pytest.mark.parametrize("h", [0.2, 5.0])
def test_draws_follow_a_density_of_unit_mass_between_two_bounds(window, h):
    points = np.random.default_rng(0).beta(1, 3, (30, 2))
    model = ParzenWindow([h, h / 2], window, (0, 1)).fit(points, None, 1 + points[:, 0])
    axis = (np.arange(200) + 0.5) / 200
    density = model.pdf(list(itertools.product(axis, axis))).reshape(200, 200)
    assert density.mean() == pytest.approx(1, abs=2e-3)
    counts, *_ = np.histogram2d(*model.sample(40_000, 0).T, bins=4, range=[(0, 1)] * 2)
    expected = density.reshape(4, 50, 4, 50).mean(axis=(1, 3)) / 16
    np.testing.assert_allclose(counts / 40_000, expected, atol=0.008)


@pytest.mark.parametrize("window", LOG_WINDOWS)
def test_cdf_is_the_mean_of_the_windows_cdfs(window):
    x, grid = np.r_[NORMAL.sample(50, 0), 1e4], np.linspace(-3, 3, 50)
    shape = {"gaussian": stats.norm, "box": stats.beta(1, 1, -0.5)}.get(window)
    expected = (shape or stats.beta(2, 2, -0.5)).cdf((grid[:, None] - x) / 0.1).mean(axis=1)
    np.testing.assert_allclose(ParzenWindow(0.1, window).fit(x).cdf(grid), expected, atol=1e-4)


def test_a_fill_value_does_not_swallow_the_cdf():
    x = np.r_[NORMAL.sample(500, 0), 9.97e36]
    assert ParzenWindow().fit(x).cdf(0) == pytest.approx(np.mean(x < 0), abs=0.02)


def test_no_dip_at_a_bound():
    x = BENCHMARK_DENSITIES["exponential"].sample(5000, 0)
    assert ParzenWindow(support=(0, None)).fit(x).pdf(0) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("name", "n"), [("gaussian", 500), ("claw", 2000), ("lognormal", 500)])
def test_cross_validation_comes_close_to_the_best_bandwidth(name, n):
    truth, ratios = BENCHMARK_DENSITIES[name], []
    for seed in range(3):
        x = truth.sample(n, seed)
        best = min(ise(ParzenWindow(h).fit(x).pdf, truth) for h in np.geomspace(0.03, 0.5, 8))
        ratios.append(ise(ParzenWindow().fit(x).pdf, truth) / best)
    assert np.median(ratios) < 1.5


@pytest.mark.parametrize(("n", "d"), [(200_000, 1), (20_000, 2), (1000, 5)])
def test_the_bandwidth_is_near_the_normal_rule_on_normal_data(n, d):
    points = np.random.default_rng(0).normal(size=(n, d))
    points[0] = 1e6
    rule = (4 / (d + 2) / n) ** (1 / (d + 4))
    np.testing.assert_allclose(ParzenWindow().fit(points).bandwidth_, rule, rtol=0.35)


@pytest.mark.parametrize("window", LOG_WINDOWS)
@pytest.mark.parametrize(
    ("x", "truth", "most"),
    [
        (np.round(2 * NORMAL.sample(5000, 0)) / 2, NORMAL, 0.06),
        (np.repeat(NORMAL.sample(500, 0), 3), NORMAL, 0.08),
        (np.r_[NORMAL.sample(500, 0), 1e6], NORMAL, 0.08),
        (stats.cauchy.rvs(size=500, random_state=0), Mixture([1], [stats.cauchy()]), 0.13),
    ],
    ids=["rounded", "copied rows", "outlier", "heavy tails"],
)
def test_awkward_data_does_not_mislead_cross_validation(x, truth, most, window):
    assert l1(ParzenWindow(window=window).fit(x).pdf, truth) / 2 < most


@pytest.mark.parametrize("d", [1, 2])
def test_a_box_of_whole_steps_is_flat_on_a_full_grid(d):
    points = np.array(list(itertools.product(np.arange(30) / 10, repeat=d)))
    inner = points[((points > 0.5) & (points < 2.5)).all(axis=1)]
    np.testing.assert_allclose(ParzenWindow(0.6, "box").fit(points).pdf(inner), 1 / 3**d)


def test_a_point_mass_leaves_the_bandwidth_to_the_rest():
    rest = BENCHMARK_DENSITIES["gamma"].sample(400, 0)
    with pytest.warns(UserWarning, match="point mass"):
        model = ParzenWindow().fit(np.r_[np.zeros(600), rest])
    assert model.bandwidth_ == pytest.approx(ParzenWindow().fit(rest).bandwidth_, rel=0.1)


def test_leave_one_out_counts_the_rows_of_a_point_mass():
    x = np.where(np.arange(300) % 3, BENCHMARK_DENSITIES["gamma"].sample(300, 0), 0)
    weights = np.arange(300) > 0
    with pytest.warns(UserWarning, match="point mass"):
        model = ParzenWindow(0.5).fit(x, sample_weight=weights)
    others = np.delete(x[x > 0], 2)  # the fourth row that has any weight is x[4]
    expected = [model.pdf(0.0), 200 / 299 * stats.norm.pdf(x[4], others, 0.5).mean()]
    np.testing.assert_allclose(np.exp(model.leave_one_out([2, 3])), expected)


def test_no_array_of_all_pairs_is_made():
    points = np.random.default_rng(0).normal(size=(4000, 2))
    model = ParzenWindow(0.3).fit(points)
    model.pdf(points[:1])
    tracemalloc.start()
    model.pdf(points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * points.nbytes


@pytest.mark.parametrize("bandwidth", [0, -1, np.nan, np.inf, "scott", [1, 2]])
def test_a_bad_bandwidth_is_named(bandwidth):
    with pytest.raises(ValueError, match="bandwidth must be"):
        ParzenWindow(bandwidth).fit([0.0, 1.0, 3.0])


def test_a_bad_window_is_named():
    with pytest.raises(ValueError, match="window must be one of 'gaussian'"):
        ParzenWindow(window="tophat").fit([0.0, 1.0, 3.0])
