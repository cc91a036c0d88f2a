import numpy as np
import pytest
from scipy import stats

from neuraldensity.numerics.tables import Table

LEVELS = np.r_[1e-6, np.linspace(0.001, 0.999, 999), 1 - 1e-6]


@pytest.mark.parametrize(
    "truth", [stats.norm(1e9, 3), stats.cauchy(), stats.expon(0, 1e-9), stats.lognorm(3)]
)
def test_a_table_matches_scipy(truth):
    table = Table.of(truth.logpdf, truth.ppf([1e-13, 0.01, 0.2, 0.5, 0.8, 0.99, 1 - 1e-13]), 1e-3)
    x = truth.ppf(LEVELS)
    assert table.mass == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(table.logpdf(x), truth.logpdf(x), atol=2e-3)
    np.testing.assert_allclose(table.cdf(x), LEVELS, atol=1e-4)
    np.testing.assert_allclose(truth.cdf(table.ppf(LEVELS)), LEVELS, rtol=0.02)


def test_knots_of_wildly_different_sizes_are_all_found():
    knots = np.r_[-np.geomspace(1e200, 1, 500), 0, np.geomspace(1, 1e200, 500)]
    table = Table.of(lambda x: -2 * np.log1p(np.abs(x)), knots)
    np.testing.assert_allclose(
        table.logpdf(knots), -2 * np.log1p(abs(knots)) - np.log(2), atol=1e-3
    )


def test_no_mass_is_an_error():
    with pytest.raises(FloatingPointError, match="no density"):
        Table.of(lambda x: np.full(len(x), -np.inf), np.array([0.0, 1.0]))
