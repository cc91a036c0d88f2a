import os
import pickle
import signal
import threading

import numpy as np
import pytest
from scipy import stats

from neuraldensity import NeuralDensity
from neuraldensity.distributions import Mixture, normal_mixture
from neuraldensity.metrics import ise, l1

TWO_PEAKS = Mixture([2, 1], [stats.gumbel_r(), stats.laplace(5, 0.3)])


def fitted(x, **settings):
    return NeuralDensity(random_state=0, **settings).fit(x)


def test_it_has_a_fraction_of_scipys_error():
    x = TWO_PEAKS.sample(2000, 0)
    assert ise(fitted(x), TWO_PEAKS) < ise(stats.gaussian_kde(x), TWO_PEAKS) / 5


def test_bands_cover_about_as_often_as_they_say():
    probes, covered = TWO_PEAKS.sample(300, 99), {0.5: [], 0.9: []}
    for seed in range(100):
        model = fitted(TWO_PEAKS.sample(1000, seed))
        for level, shares in covered.items():
            lower, upper = model.band(probes, level)
            shares.append((lower <= TWO_PEAKS.pdf(probes)) & (TWO_PEAKS.pdf(probes) <= upper))
    for level, shares in covered.items():
        assert np.mean(shares) == pytest.approx(level, abs=0.08)
    with pytest.raises(ValueError, match="level"):
        model.band(probes, 90)


@pytest.mark.parametrize("truth", [stats.gamma(0.5), stats.weibull_min(1.5), stats.beta(1, 3)])
def test_the_mass_next_to_a_bound_is_right(truth):
    model = fitted(truth.rvs(20_000, random_state=0), support=truth.support())
    assert model.cdf(truth.ppf([0.01, 0.05])) == pytest.approx([0.01, 0.05], rel=0.15)


def test_more_peaks_than_the_models_can_hold_are_kept():
    truth = normal_mixture([(1, i, 0.15) for i in range(70)])
    model = fitted(truth.sample(100_000, 0))
    assert l1(model.pdf, truth) / 2 < 0.07


def test_a_model_keeps_no_data():
    model = fitted(TWO_PEAKS.sample(200_000, 0))
    model.pdf(0.0)
    assert len(pickle.dumps(model)) < 50_000


def test_copies_of_each_row_change_nothing():
    x = TWO_PEAKS.sample(300, 0)
    np.testing.assert_allclose(fitted(x.repeat(20)).cdf(x), fitted(x).cdf(x), atol=0.01)


def test_values_over_many_orders_of_magnitude_keep_their_mass():
    rng = np.random.default_rng(0)
    p_values = np.r_[rng.random(3000), 10 ** rng.uniform(-100, -2, 600)]
    at = np.array([1e-20, 1e-6, 0.01, 0.5])
    shares = (p_values[:, None] < at).mean(axis=0)
    np.testing.assert_allclose(fitted(p_values, support=(0, 1)).cdf(at), shares, atol=0.015)


def test_a_tiny_sample_with_a_wild_value():
    model = fitted(np.r_[stats.norm.rvs(size=12, random_state=0), 1e12])
    assert model.cdf(100.0) == pytest.approx(12 / 13, abs=0.01)


def test_two_variables_with_a_bound():
    rng = np.random.default_rng(0)
    a = rng.exponential(size=500)
    model = fitted(np.c_[a, np.sin(2 * a) + rng.normal(0, 0.3, 500)], support=[(0, None), None])
    grid = np.stack(np.meshgrid(np.arange(0.025, 10, 0.05), np.arange(-3.95, 4, 0.1)), -1)
    x, y = (grid := grid.reshape(-1, 2)).T
    mass, truth = model.pdf(grid) / 200, np.exp(-x) * stats.norm.pdf(y, np.sin(2 * x), 0.3) / 200
    assert mass.sum() == pytest.approx(1, abs=0.01)
    assert np.abs(mass - truth).sum() / 2 < 0.13
    draws = model.sample(40_000, random_state=0)
    for corner in [0.2, 0.1], [1.0, 0.7], [2.5, -0.2]:
        share = (draws < corner).all(axis=1).mean()
        assert share == pytest.approx(mass[(grid < corner).all(axis=1)].sum(), abs=0.01)
    assert np.isfinite(model.logpdf([1e6, -1e6])).all()
    with pytest.raises(ValueError, match="one variable"):
        model.band([0.0])


def test_ten_variables_have_unit_mass(capsys):
    truth = stats.multivariate_normal(np.zeros(10), 0.5 + np.eye(10) / 2)
    model = fitted(truth.rvs(300, random_state=0), progress=True)
    assert "networks" in capsys.readouterr().err
    # If draws follow the pdf and it has unit mass, the mean of truth / pdf over them is one.
    draws = model.sample(20_000, random_state=0)
    assert np.exp(truth.logpdf(draws) - model.logpdf(draws)).mean() == pytest.approx(1, abs=0.02)


def test_ctrl_c_leaves_no_model_and_no_thread():
    model, threads = NeuralDensity(), threading.active_count()
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.fit(stats.norm.rvs(size=(50_000, 6), random_state=0))
    timer.join()
    assert not hasattr(model, "model_")
    assert sum(not thread.daemon for thread in threading.enumerate()) <= threads
