import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuraldensity.data.sample import checked_sample
from neuraldensity.ensemble.cells import count_cells
from neuraldensity.ensemble.edges import MOST_CELLS, Ranked, choose_warp


def counted(x, weights=None):
    sample = checked_sample(x[:, None], weights, None, ["x"])
    ranked = Ranked.of(sample.columns[0], sample.support[0])
    warp = choose_warp(ranked, sample.step[0])
    cells = count_cells(sample, ranked, warp, 1.0)
    return cells, warp.inverse(cells.edges)


@given(st.integers(0, 999), st.sampled_from([3, 40, 3000, 150_000]), st.sampled_from([1, 3, 30]))
def test_the_counts_are_a_histogram_of_all_the_rows(seed, n, freedom):
    x = np.random.default_rng(seed).standard_t(freedom, n)
    cells, edges = counted(x)
    assert np.all(np.diff(cells.edges) > 0) and len(edges) <= MOST_CELLS
    if edges[0] < x.min() and x.max() < edges[-1]:
        shares = cells.counts / cells.exposure * np.diff(cells.edges)
        np.testing.assert_allclose(n * shares, np.histogram(x, edges)[0], atol=1e-6)


def test_no_edge_cuts_a_rounding_interval():
    _, edges = counted(np.random.default_rng(0).normal(0, 8, 20_000).round())
    inner = edges[np.abs(edges) < 20]
    assert len(inner) > 30 and inner % 1 == pytest.approx(0.5)


def test_cells_close_in_on_a_narrow_peak():
    rng = np.random.default_rng(0)
    _, edges = counted(np.r_[rng.normal(size=2000), rng.normal(1, 1e-3, 200)])
    assert np.count_nonzero(np.abs(edges - 1) < 2e-3) >= 3


def test_copies_count_once():
    x = np.random.default_rng(0).normal(size=300)
    assert counted(x.repeat(7))[0].counts.sum() == pytest.approx(300)
