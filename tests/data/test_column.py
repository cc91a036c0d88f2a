"""The description of a column, on data whose worth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from neuraldensity.data.sample import checked_sample

pytestmark = pytest.mark.filterwarnings("ignore:There is a point mass")

RNG = np.random.default_rng(0)
Z = RNG.normal(size=5000)
AGES = RNG.gamma(9, 4.5, 5000)
GROUPS = np.repeat(RNG.normal(0, 2, 25), 200)


def described(x, weights=None):
    return checked_sample(np.reshape(x, (len(x), -1)), weights, None, ["x", "y"][: np.ndim(x)])


def series(correlation):
    return signal.lfilter([1], [1, -correlation], Z)


WORTH = {
    "independent": (Z, 5000),
    "finely rounded": (Z.round(3), 5000),
    "whole numbers": (AGES.round(), 5000),
    "two rounding steps": (np.where(Z > 0.5, 5 * np.round(AGES / 5), AGES.round()), 5000),
    "single precision": (RNG.normal(size=300_000).astype(np.float32).astype(float), 300_000),
    "two copies": (Z.repeat(2), 5000),
    "shuffled copies": (RNG.permutation(Z[:100].repeat(20)), 100),
    "many copies": (RNG.normal(size=50_000).repeat(4), 50_000),
    "AR(1)": (series(0.8), 5000 * 0.2 / 1.8),
    "rounded AR(1)": (series(0.8).round(), 5000 * 0.2 / 1.8),
    "sorted": (np.sort(Z), 5000),
    "grouped": (Z + GROUPS, 5000),
    "sorted in groups": (np.sort((Z + GROUPS).reshape(25, -1)).ravel(), 5000),
    "sorted by another column": (Z[np.argsort(Z + AGES / 50)], 5000),
}


@pytest.mark.parametrize("kind", WORTH)
def test_the_effective_size(kind):
    x, worth = WORTH[kind]
    assert described(x).n_effective == pytest.approx(worth, rel=0.25)


@given(st.integers(0, 999), st.floats(0, 0.5))
def test_mild_weights_give_about_kishs_size(seed, spread):
    weights = np.random.default_rng(seed).lognormal(0, spread, 500)
    kish = weights.sum() ** 2 / (weights @ weights)
    assert described(Z[:500], weights).n_effective == pytest.approx(kish, rel=0.05)


@pytest.mark.parametrize(
    ("x", "values"),
    [
        (np.where(Z > 1.3, 0, AGES), [0]),
        (np.minimum(AGES, 70), [70]),
        (np.select([Z > 1, Z < -1], [30.0, 50.0], AGES), [30, 50]),
        (np.sign(Z), [-1, 1]),
        (RNG.choice([1.99, 2.5, 9.95, 12, 49, 55], 5000), [1.99, 2.5, 9.95, 12, 49, 55]),
        (Z[:200].repeat(RNG.geometric(0.1, 200)), []),
        (Z[:19].repeat(20), []),
        (np.where(Z > 0, 10 * np.round(AGES / 10), AGES), []),
        (RNG.poisson(1, 5000) * 1.0, []),
    ],
)
def test_point_masses_are_told_from_heaps_copies_and_counts(x, values):
    masses = described(x).columns[0].masses
    assert masses.values.tolist() == values
    assert masses.shares == pytest.approx([np.mean(x == value) for value in values])


@given(st.sampled_from([1, 5, 0.01, 0.25, 2.54, 1 / 60]), st.sampled_from([0, 0.5, 1e6]))
def test_the_recorded_step_is_found(step, origin):
    assert described(origin + step * AGES.round()).columns[0].grid.step == pytest.approx(step)


def test_exact_values_have_no_step_but_prices_that_never_repeat_do():
    assert described(Z).columns[0].grid.step == 0
    assert described((1000 * AGES[:50]).round(2)).columns[0].grid.step == 0.01


def test_copied_rows_merge_and_rounded_ones_do_not():
    table = np.c_[Z, AGES][:300]
    counts = RNG.geometric(0.3, 300)
    merged = described(table.repeat(counts, axis=0)).merged()
    np.testing.assert_array_equal(merged.points, table)
    np.testing.assert_allclose(merged.weights, counts / counts.sum())
    assert len(described(np.c_[3 * Z, AGES].round()).merged().points) > 4500


def test_jitter_undoes_rounding_even_with_the_seed_that_made_the_data():
    hours = np.random.default_rng(0).uniform(0, 24, 5000).round()
    moved = described(hours).jittered(np.random.default_rng(0))[:, 0]
    assert np.abs(moved - hours).max() <= 0.5
    assert np.histogram(moved % 1, 4)[0] == pytest.approx(1250, rel=0.1)
