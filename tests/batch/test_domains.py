import numpy as np
import pytest
from scipy import integrate, stats

from neuraldensity.batch.domains import EnvelopedDomain, PlainDomain
from neuraldensity.data.frame import Frame


def domain(kind, d):
    """z is x, and each variable runs from -1 to 3."""
    ends = np.tile([-1.0, 3.0], (d, 1))
    box = kind(Frame.linear(np.zeros(d), np.ones(d)), ends, ends)
    return box.with_cells(np.random.default_rng(0).normal(0, 0.01, 100)) if d == 1 else box


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize(
    ("kind", "envelope"), [(PlainDomain, np.ones_like), (EnvelopedDomain, stats.norm.pdf)]
)
def test_a_rule_integrates_the_output_times_the_envelope(kind, envelope, d):
    z, weights = domain(kind, d).rule(2**14)
    expected = integrate.quad(lambda z: np.exp(z / 2) * envelope(z), -1, 3)[0] ** d
    assert weights @ np.exp(z.sum(axis=1) / 2) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("z", [-1.0, 0.0, 2.5])
def test_unblur_restores_an_envelope_that_a_window_has_blurred(z):
    blurred, _ = integrate.quad(lambda u: stats.norm.pdf(u) * stats.norm.pdf(z, u, 0.5), -1, 3)
    factor = domain(EnvelopedDomain, 1).unblur(np.array([[z]]), 0.25)
    assert factor * blurred == pytest.approx(stats.norm.pdf(z))
