import numpy as np
import pytest

from neuraldensity.ensemble.corrections import corrections

EXPECTED = np.geomspace(0.01, 1e4, 300)


def test_chance_alone_brings_no_correction():
    samples = np.random.default_rng(0).poisson(EXPECTED, (30, 300))
    assert not any(corrections(counts, EXPECTED) for counts in samples)


def test_one_missed_peak_is_restored_and_the_rest_left_alone():
    counts = np.random.default_rng(0).poisson(EXPECTED * np.where(np.arange(300) == 220, 3, 1))
    factors, _ = corrections(counts, EXPECTED)
    assert factors[220] == pytest.approx(3, rel=0.1)
    assert np.abs(np.delete(factors, 220) - 1).mean() < 0.01
