import numpy as np
import pytest
from scipy import stats

from neuraldensity.distributions import MARRON_WAND, Mixture, exponential, normal_mixture
from neuraldensity.metrics import ise, kullback_leibler, l1

NORMAL = normal_mixture([(1, 0, 1)])


def exact_ise(rows, other_rows):
    weight, mean, deviation = np.array([*rows, *((-w, m, s) for w, m, s in other_rows)]).T
    overlaps = stats.norm.pdf(mean[:, None], mean, np.hypot(deviation[:, None], deviation))
    return weight @ overlaps @ weight


@pytest.mark.parametrize("name", ["double claw", "smooth comb", "outlier"])
def test_ise_matches_the_closed_form_on_spiky_truths(name):
    rows = MARRON_WAND[name]
    blurred = [(w, m, np.hypot(s, 0.05)) for w, m, s in rows]
    measured = ise(normal_mixture(blurred).pdf, normal_mixture(rows))
    assert measured == pytest.approx(exact_ise(rows, blurred), rel=1e-6)


def test_a_narrow_spike_in_the_estimate_is_found():
    measured = ise(stats.norm(7.3, 1e-6), NORMAL)
    assert measured == pytest.approx(exact_ise([(1, 7.3, 1e-6)], [(1, 0, 1)]), rel=1e-6)


def test_heavy_tails():
    cauchy, wider = Mixture([1], [stats.cauchy()]), stats.cauchy(0, 2)
    assert kullback_leibler(wider, cauchy) == pytest.approx(np.log(9 / 8), rel=1e-5)
    assert l1(np.zeros_like, cauchy) == pytest.approx(1, rel=1e-5)


def test_shifted_normal():
    assert l1(stats.norm(1), NORMAL) == pytest.approx(4 * stats.norm.cdf(0.5) - 2, rel=1e-5)
    assert kullback_leibler(stats.norm(1).pdf, NORMAL) == pytest.approx(0.5)


def test_mass_outside_the_support_counts_unless_a_range_is_given():
    truth = exponential()
    assert ise(stats.laplace.pdf, truth) == pytest.approx(1 / 4)
    assert ise(stats.laplace.pdf, truth, over=(0, 1)) == pytest.approx((1 - np.exp(-2)) / 8)
    with pytest.raises(ValueError, match="low < high"):
        ise(stats.laplace.pdf, truth, over=(1, 0))


def test_ruling_out_possible_values_costs_infinity():
    assert kullback_leibler(stats.uniform(-3, 6), NORMAL) == np.inf
