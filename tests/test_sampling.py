import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from neuraldensity import mlp, sampling

BOX = np.array([[0.0, 2.0]])
DECAY = stats.truncexpon(4, scale=0.5)  # exp(-2x) on the box


def decaying(variables=1):
    weights = np.r_[np.full(variables, -2.0), 3.0]
    return mlp.Network(np.array([variables, 1]), weights, output=mlp.EXPONENTIAL)


def test_alpha_falls_from_one_to_zero():
    shares = [sampling.alpha(t, 100.0, 0.07) for t in (0.0, 50.0, 57.0, 100.0)]
    assert shares == pytest.approx([0.99921, 0.5, 1 / (1 + np.e), 0.00079], abs=1e-5)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(-5, 5), st.floats(0.01, 10), st.floats(1e-6, 1 - 1e-6))
def test_proposal_is_the_logistic_quantile(x, sigma, u):
    expected = stats.logistic.ppf(u, x, sigma)
    assert sampling.logistic_proposal(x, sigma, u) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("variables", [1, 2])
def test_chain_follows_the_output(variables):
    box, rng = np.repeat(BOX, variables, axis=0), np.random.default_rng(0)
    states, _ = sampling.metropolis_hastings(decaying(variables), box, 100_000, 0.3, 100, rng)
    for column in states.T:
        assert stats.kstest(column, DECAY.cdf).statistic < 0.015


def test_acceptance_rate_counts_the_moves():
    rng = np.random.default_rng(1)
    states, rate = sampling.metropolis_hastings(decaying(), BOX, 5000, 9.0, 0, rng)
    assert rate == pytest.approx(np.mean(np.diff(states[:, 0]) != 0), abs=3e-4)
    assert 0 < rate < 0.06


def test_burn_in_forgets_the_uniform_start():
    rng = np.random.default_rng(2)

    def first_states(burn_in):
        chains = (
            sampling.metropolis_hastings(decaying(), BOX, 1, 0.2, burn_in, rng) for _ in range(500)
        )
        return np.mean([states[0, 0] for states, _ in chains])

    assert first_states(200) == pytest.approx(DECAY.mean(), abs=0.06)
    assert first_states(0) > DECAY.mean() + 0.3


@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_mixture_points_follow_equation_5(share):
    rng = np.random.default_rng(3)
    x = sampling.mixture_points(decaying(), BOX, 100_000, share, 0.3, 100, rng)[:, 0]
    assert stats.kstest(x, lambda x: share * x / 2 + (1 - share) * DECAY.cdf(x)).statistic < 0.015
    height = sampling.mixture_density(share, 2.0, DECAY.pdf(0.5))
    assert np.mean(np.abs(x - 0.5) < 0.1) / 0.2 == pytest.approx(height, rel=0.05)
