import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from neuraldensity.data.frame import Frame


def fit(x):
    return Frame.gaussian(x, np.full(len(x), 1 / len(x)), len(x), mix=True)


def skewed(seed):
    z = np.random.default_rng(seed).normal(size=(500, 2))
    return np.column_stack([np.exp(2 * z[:, 0]), z.sum(axis=1)])


def test_it_whitens_inverts_and_knows_its_jacobian():
    x = skewed(0)
    frame = fit(x)
    z = frame.forward(x)
    np.testing.assert_allclose(z.T @ z / 500, np.eye(2), atol=1e-6)
    assert abs(stats.skew(z[:, 0])) < 1
    np.testing.assert_allclose(frame.inverse(z), x, rtol=1e-8, atol=1e-10)
    slopes = optimize.approx_fprime(x[0], lambda point: frame.forward(point[None])[0])
    assert frame.log_jacobian(x[:1]) == pytest.approx(np.linalg.slogdet(slopes)[1], abs=1e-5)


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 100), st.integers(-12, 12))
def test_units_do_not_matter(seed, power):
    x = skewed(seed)
    moved = (x + 3) * [10.0**power, 10.0**-power]
    np.testing.assert_allclose(fit(moved).forward(moved), fit(x).forward(x), atol=1e-6)


def test_a_linear_relation_between_skewed_columns_survives():
    a, b, noise = np.random.default_rng(0).exponential(size=(3, 500))
    x = np.column_stack([a, b, a + b + noise / 1000])
    assert abs(np.corrcoef(fit(x).forward(x)[:, 2], noise)[0, 1]) > 0.99
