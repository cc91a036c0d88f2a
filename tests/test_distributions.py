import numpy as np
import pytest
from scipy import integrate, stats

from neuraldensity.distributions import (
    BENCHMARK_DENSITIES,
    MARRON_WAND,
    Mixture,
    exponential,
    fisher_tippett,
)


def test_fisher_tippett_is_equation_8():
    x = np.linspace(-0.5, 0.7, 50)[:, None]
    weights, scales = np.array([0.3, 0.45, 0.25]), np.array([0.06, 0.07, 0.05])
    z = (x - [-0.3, 0.0, 0.35]) / scales
    expected = (weights / scales * np.exp(-z) * np.exp(-np.exp(-z))).sum(axis=1)
    np.testing.assert_allclose(fisher_tippett().pdf(x[:, 0]), expected)
    np.testing.assert_allclose(fisher_tippett().logpdf(x[:, 0]), np.log(expected))


def test_marron_wand_weights_sum_to_one_as_written():
    assert (len(MARRON_WAND), len(BENCHMARK_DENSITIES)) == (15, 25)
    for rows in MARRON_WAND.values():
        assert sum(row[0] for row in rows) == pytest.approx(1)


@pytest.mark.parametrize("name", BENCHMARK_DENSITIES)
def test_pdf_cdf_and_draws_agree(name):
    truth = BENCHMARK_DENSITIES[name]
    x = np.linspace(*truth.extent, 5001)
    mass = integrate.simpson(truth.pdf(x), x=x)
    assert mass > 0.98
    assert mass == pytest.approx(truth.cdf(x[-1]) - truth.cdf(x[0]), abs=1e-5)
    assert stats.kstest(truth.sample(4000, 0)[:2000], truth.cdf).pvalue > 1e-3


def test_support_spans_the_components_that_have_weight():
    assert exponential().support == (0, np.inf)
    assert Mixture([2, 0], [stats.uniform(), stats.norm()]).support == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": (1, 1)}, "2 weights for 3"),
        ({"weights": (0, 0, 0)}, "not all zero"),
        ({"weights": (1, -1, 1)}, "non-negative"),
        ({"scales": (1, 0, 1)}, "invalid parameters"),
    ],
)
def test_bad_parameters_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        fisher_tippett(**arguments)
