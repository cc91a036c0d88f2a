import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import approx_fprime

from neuraldensity.ensemble.autoregressive import FAR, PARTS, _log_likelihood


def naive(outputs, y, low, high):
    logits, centres, widths = outputs.reshape(3, PARTS)
    parts = stats.logistic(centres, 1e-4 + 2 * special.expit(2 * widths - 2))
    return np.log(special.softmax(logits) @ (parts.pdf(y) / (parts.cdf(high) - parts.cdf(low))))


@pytest.mark.parametrize("ends", [(-FAR, FAR), (-0.5, FAR), (-1.0, 0.8)])
def test_the_likelihood_and_its_slopes_match_scipy_and_finite_differences(ends):
    outputs, slopes = np.random.default_rng(0).normal(0.3, 0.6, 3 * PARTS), np.empty(3 * PARTS)
    found = _log_likelihood(outputs.copy(), 0.3, *ends, slopes)
    assert found == pytest.approx(naive(outputs, 0.3, *ends))
    np.testing.assert_allclose(slopes, approx_fprime(outputs, naive, 1e-7, 0.3, *ends), atol=1e-5)
