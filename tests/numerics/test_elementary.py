import numpy as np

from neuraldensity.numerics.elementary import exp, log


def test_exp_is_accurate_over_its_whole_range():
    x = np.linspace(-707, 709, 5001)
    np.testing.assert_allclose([exp(value) for value in x], np.exp(x), rtol=1e-12)
    extremes = [exp(value) for value in (-np.inf, -800.0, 800.0, np.inf, np.nan)]
    np.testing.assert_equal(extremes, [0, 0, np.inf, np.inf, np.nan])


def test_log_is_accurate_over_its_whole_range():
    x = np.geomspace(1e-300, 1e300, 5001)
    np.testing.assert_allclose([log(value) for value in x], np.log(x), atol=1e-11)
