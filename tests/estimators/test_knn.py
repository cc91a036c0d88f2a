import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from neuraldensity import KNNDensity

UNIT_BALL = {1: 2, 2: np.pi, 3: 4 * np.pi / 3}


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 1000),
    d=st.integers(1, 3),
    k=st.sampled_from([0.01, 1, 2.5, 100]),
    weighted=st.booleans(),
)
def test_it_is_the_weight_in_the_ball_over_its_volume(seed, d, k, weighted):
    rng = np.random.default_rng(seed)
    points, queries = rng.normal(size=(60, d)) * [1, 50, 0.1][:d], 3 * rng.normal(size=(9, d))
    weights = rng.uniform(1, 3, 60) if weighted else np.ones(60)
    model = KNNDensity(k).fit(points, sample_weight=weights)

    def by_sorting(at, skipped):
        distances = cdist(at / model.scale_, points / model.scale_)
        nearest = distances.argsort(axis=1)[:, skipped : skipped + model.n_neighbors_]
        radius = np.take_along_axis(distances, nearest, axis=1)[:, -1]
        volume = UNIT_BALL[d] * radius**d * model.scale_.prod()
        return weights[nearest].sum(axis=1) / weights.sum() / volume

    np.testing.assert_allclose(model.pdf(queries), by_sorting(queries, 0))
    np.testing.assert_allclose(np.exp(model.leave_one_out()), by_sorting(points, 1))
    np.testing.assert_allclose(model.leave_one_out([7, 2]), model.leave_one_out()[[7, 2]])


@pytest.mark.parametrize(("k", "expected"), [(2, 28), (0.01, 1), (100, 199)])
def test_the_number_of_neighbours(k, expected):
    assert KNNDensity(k).fit(np.random.default_rng(0).normal(size=200)).n_neighbors_ == expected


@pytest.mark.parametrize("queries", [[[0], [1], [0.02]], [[0, 0], [1, 0.5], [0.5, 0.05]]])
def test_no_dip_at_a_bound(queries):
    points = np.random.default_rng(0).uniform(size=(20_000, len(queries[0])))
    model = KNNDensity(k=8, support=(0, 1)).fit(points)
    np.testing.assert_allclose(model.pdf(queries), 1, atol=0.1)


def test_rounded_data_gives_no_spikes():
    x = np.round(2 * np.random.default_rng(0).normal(size=5000)) / 2
    grid = np.linspace(-1.5, 1.5, 61)
    np.testing.assert_allclose(KNNDensity(k=4).fit(x).pdf(grid), stats.norm.pdf(grid), atol=0.08)


def test_a_refit_forgets_the_old_tree():
    first, second = np.random.default_rng(0).normal(size=(2, 50, 2))
    model = KNNDensity().fit(first)
    model.pdf(first)
    np.testing.assert_array_equal(model.fit(second).pdf(first), KNNDensity().fit(second).pdf(first))


def test_it_offers_nothing_that_needs_unit_mass():
    assert not any(hasattr(KNNDensity(), name) for name in ("sample", "cdf", "ppf"))


@pytest.mark.parametrize("k", [0, -1, np.nan, np.inf, "2", None])
def test_a_bad_k_is_named(k):
    with pytest.raises(ValueError, match="k must be a positive number"):
        KNNDensity(k).fit([0.0, 1.0, 3.0])
