"""Tables as people have them, against the density that they came from."""

import numpy as np
import pytest
from scipy import signal, stats

from neuraldensity import NeuralDensity
from neuraldensity.data.inputs import DataWarning
from neuraldensity.ensemble.joint.stacking import stack

TRUTH = stats.multivariate_normal([40, 0], [[144, 7.2], [7.2, 1]])
NARROWER = stats.multivariate_normal(TRUTH.mean, 0.64 * TRUTH.cov)
ROWS = TRUTH.rvs(5000, random_state=0)
AGE, OTHER = ROWS.T
TO_FIVES = np.random.default_rng(0).random(len(ROWS)) < 0.3
COPIES = np.random.default_rng(0).geometric(0.1, 300)
AWKWARD = {  # the rows, and the total variation to stay under
    "heaps": (np.c_[np.where(TO_FIVES, 5 * np.round(AGE / 5), AGE), OTHER], 0.035),
    "two steps": (np.c_[np.where(TO_FIVES, 5 * np.round(AGE / 5), AGE.round()), OTHER], 0.035),
    "coarse rounding": (np.round(ROWS / [6, 0.5]) * [6, 0.5], 0.04),
    "copies": (ROWS[:300].repeat(20, axis=0), 0.07),
    "uneven copies": (np.random.default_rng(0).permutation(ROWS[:300].repeat(COPIES, 0)), 0.09),
    "sorted": (ROWS[np.argsort(AGE)], 0.03),
    "grouped": (ROWS[np.argsort((AGE + 4 * OTHER) // 8, kind="stable")], 0.03),
    "a fill value": (np.r_[ROWS[:500], [[9.97e36, 0]]], 0.1),
}


def fitted(rows, weights=None, **settings):
    return NeuralDensity(random_state=0, **settings).fit(rows, sample_weight=weights)


def log_ratios(model, truth):
    fresh = truth.rvs(4000, random_state=1)
    return model.logpdf(fresh) - truth.logpdf(fresh)


def total_variation(model, truth):
    return np.maximum(1 - np.exp(log_ratios(model, truth)), 0).mean()


@pytest.mark.parametrize("kind", AWKWARD)
def test_the_way_that_rows_were_recorded_does_not_become_shape(kind):
    rows, limit = AWKWARD[kind]
    assert total_variation(fitted(rows), TRUTH) < limit


def test_uneven_weights_do_not_become_shape():
    rows = NARROWER.rvs(5000, random_state=0)
    assert total_variation(fitted(rows, TRUTH.pdf(rows) / NARROWER.pdf(rows)), TRUTH) < 0.045


def test_the_path_of_a_slow_chain_is_not_learned():
    steps = np.random.default_rng(0).normal(size=(6000, 4))
    chain = signal.lfilter([np.sqrt(1 - 0.99**2)], [1, -0.99], steps, axis=0)[1000:]
    assert -log_ratios(fitted(chain), stats.multivariate_normal(np.zeros(4))).mean() < 0.5


def test_a_tight_relation_stays_tight():
    truth = stats.multivariate_normal(cov=[[1, 1], [1, 1 + 1e-6]])
    model = fitted(truth.rvs(1000, random_state=0))
    assert total_variation(model, truth) < 0.06
    assert model.conditional(0, {1: 0.5}).std() == pytest.approx(1e-3, rel=0.3)


def test_clusters_on_very_different_scales():
    small, large = stats.multivariate_normal([0, 0], 1e-6), stats.multivariate_normal([99, 50], 99)
    model = fitted(np.vstack([each.rvs(500, random_state=0) for each in (small, large)]))
    for cluster in small, large:
        assert log_ratios(model, cluster).mean() > np.log(0.5) - 0.15


@pytest.mark.parametrize("support", [None, [(0, None), None]])
def test_a_point_mass_is_exact_and_follows_the_other_column(support):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=2000)
    amount = np.where(rng.normal(cause) < 0.75, 0, rng.lognormal(cause / 2))
    with pytest.warns(DataWarning, match="point mass at 0"):
        model = fitted(np.c_[amount, cause], support=support)
    share, draws = np.mean(amount == 0), model.sample(20_000, random_state=0)[:, 0]
    assert np.mean(draws == 0) == pytest.approx(share, abs=0.02) and np.mean(draws < 0) < 0.005
    assert model.marginal(0).point_masses_[0] == pytest.approx(np.array([[0, share]]), abs=0.02)
    assert np.isfinite(model.logpdf([0, 0]))

    causes = np.array([-1, 0, 1])
    amounts = model.conditional(0, {1: causes})
    jumps = amounts.cdf(0) - amounts.cdf(-1e-300)
    np.testing.assert_allclose(jumps, stats.norm.cdf(0.75 - causes), atol=0.06)
    assert amounts.median()[0] == 0
    at_zero = model.conditional(1, {0: 0})
    assert at_zero.mean() == pytest.approx(cause[amount == 0].mean(), abs=0.08)


def test_draws_have_tails_like_the_datas():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        rows = np.c_[rng.lognormal(size=200), rng.pareto(3, 200)]
        ratios = fitted(rows).sample(100_000, random_state=0).std(axis=0) / rows.std(axis=0)
        assert np.all((ratios > 0.6) & (ratios < 2))


def test_an_experiment_is_predicted_from_its_settings_wherever_the_response_stands():
    rng = np.random.default_rng(0)
    settings = rng.integers(10, size=(800, 2))
    response = np.sin(settings[:, 0] / 2) * settings[:, 1] + rng.normal(0, 0.1, 800)
    model = fitted(np.c_[response, settings][:600])
    errors = model.conditional(0, settings[600:]).mean() - response[600:]
    assert errors.std() < 0.25  # from settings spread over their steps it would be about 0.6


def test_stacking_finds_the_shares_of_a_mixture():
    x = np.random.default_rng(0).normal(np.repeat([-1, 2], [7000, 3000]))
    logs = stats.norm.logpdf(x, [[-1], [2], [9]])
    np.testing.assert_allclose(stack(logs, np.full(len(x), 1e-4)), [0.7, 0.3, 0], atol=0.015)
