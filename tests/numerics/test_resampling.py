import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from neuraldensity.numerics.resampling import resample


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 50), min_size=1).filter(any), st.integers(1, 300), st.booleans())
def test_each_row_comes_as_often_as_its_weight_says(weights, count, random):
    weights = np.array(weights, dtype=float)
    rows = resample(weights, count, np.random.default_rng(0) if random else None)
    counts = np.bincount(rows, minlength=len(weights))
    assert counts.sum() == count and not counts[weights == 0].any()
    assert np.abs(counts - count * weights / weights.sum()).max() < 2


def test_thinning_does_not_fall_in_step_with_alternating_rows():
    rows = resample(np.ones(4000), 2000, np.random.default_rng(0))
    assert abs(np.mean(rows % 2) - 0.5) < 0.05
