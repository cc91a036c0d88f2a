"""Marginals and conditionals, against sums of the joint density over a grid."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from neuraldensity import NeuralDensity, load

A = np.linspace(0.02, 7.98, 200)
B = np.linspace(-3.5, 3.5, 101)
C = np.linspace(-4, 9, 101)
GRIDS = {"a": A, "b": B, "c": C}


def table(count, seed):
    rng = np.random.default_rng(seed)
    a = rng.gamma(3, 0.6, count)
    b = np.sin(2 * a) + rng.normal(0, 0.3, count)
    return pd.DataFrame({"a": a, "b": b, "c": a + b**2 + rng.normal(0, 0.4, count)})


@pytest.fixture(scope="module")
def model():
    return NeuralDensity([(0, None), None, None], random_state=0).fit(table(3100, 0))


def summed(model, wanted, **given):
    """The joint density on the grids of the `wanted` columns, with a sum of one."""
    axes = [np.atleast_1d(given.get(name, grid)) for name, grid in GRIDS.items()]
    axes = [axis if name in wanted else axis[::2] for name, axis in zip(GRIDS, axes)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    density = model.pdf(points.reshape(-1, 3)).reshape(points.shape[:-1])
    return np.einsum(f"abc->{wanted}", density) / density.sum()


def distance(density, wanted, expected):
    """Total variation. `density` is not scaled, so that a wrong mass shows too."""
    cell = np.prod([np.diff(GRIDS[name][:2]) for name in wanted])
    return np.abs(density.ravel() * cell - expected.ravel()).sum() / 2


def pairs(wanted):
    axes = np.meshgrid(*(GRIDS[name] for name in wanted), indexing="ij")
    return np.stack(axes, axis=-1).reshape(-1, 2)


def test_marginals_agree_with_the_joint(model):
    expected = summed(model, "ca")
    assert distance(model.marginal(["c", "a"]).pdf(pairs("ca")), "ca", expected) < 0.03
    assert distance(model.marginal("c").pdf(C), "c", expected.sum(axis=1)) < 0.015
    assert distance(model.marginal(0).pdf(A), "a", expected.sum(axis=0)) < 0.015


def test_all_the_columns_in_another_order_are_exact(model):
    rows, order = table(20, 1), ["c", "a", "b"]
    np.testing.assert_allclose(model.marginal(order).logpdf(rows[order]), model.logpdf(rows), 1e-5)


@pytest.mark.parametrize(
    ("wanted", "given", "limit"),
    [
        ("a", {"b": 0.5, "c": 2.0}, 0.003),
        ("c", {"a": 1.0, "b": 0.8}, 0.003),
        ("a", {"c": 3.0}, 0.03),
        ("c", {"a": 4.5}, 0.03),
        ("ba", {"c": 2.0}, 0.03),
    ],
)
def test_conditionals_agree_with_the_joint(model, wanted, given, limit):
    found = model.conditional(list(wanted), given)
    density = found.pdf(GRIDS[wanted] if len(wanted) == 1 else pairs(wanted))
    assert distance(density, wanted, summed(model, wanted, **given)) < limit


@pytest.mark.parametrize("rows", [3, 200])
def test_a_table_agrees_with_the_joint_where_a_column_is_integrated_out(model, rows):
    values = np.linspace(1, 4, rows)
    densities = model.conditional("b", {"c": values}).pdf(B[:, None])
    for row in 0, rows // 2, -1:
        assert distance(densities[:, row], "b", summed(model, "b", c=values[row])) < 0.03


def test_a_table_broadcasts_and_predicts(model):
    rows = table(600, 1)
    found = model.conditional("c", given=rows)
    truth = stats.norm(rows.a + rows.b**2, 0.4)
    assert found.logpdf(rows.c).mean() > truth.logpdf(rows.c).mean() - 0.05
    assert np.abs(found.mean() - truth.mean()).mean() < 0.06
    low, high = found.interval(0.9)
    assert np.mean((low < rows.c) & (rows.c < high)) == pytest.approx(0.9, abs=0.04)
    levels = np.array([[1e-6], [0.3], [0.99]])
    np.testing.assert_allclose(found.cdf(found.ppf(levels)), np.tile(levels, 600), rtol=1e-6)
    assert found.sample(4).shape == (4, 600, 1)

    one = model.conditional("c", given=rows.iloc[7])
    assert one.ppf(0.3) == pytest.approx(found.ppf(0.3)[7], abs=1e-4)
    assert (one.mean(), one.std()) == pytest.approx((found.mean()[7], found.std()[7]), rel=2e-3)
    assert one.hdi(0.9) == pytest.approx(found.hdi(0.9)[7], abs=0.03)
    from_array = model.conditional(2, given=rows[["a", "b"]].to_numpy())
    np.testing.assert_array_equal(from_array.median(), found.median())
    with pytest.raises(ValueError, match="600 given rows"):
        found.ppf([0.05, 0.95])


def test_several_columns_for_each_row_of_a_table(model):
    found = model.conditional(["b", "c"], {"a": [0.8, 2.4]})
    densities = found.pdf(pairs("bc")[:, None])
    assert distance(densities[:, 1], "bc", summed(model, "bc", a=2.4)) < 0.04
    draws = found.sample(1000, random_state=0)
    np.testing.assert_allclose(draws[..., 0].mean(axis=0), np.sin([1.6, 4.8]), atol=0.1)
    assert np.mean(found.p_value(draws) < 0.1) == pytest.approx(0.1, abs=0.03)


def test_queries_off_the_support_and_far_away(model):
    found = model.conditional("a", {"b": 0.5, "c": 2.0})
    np.testing.assert_array_equal(found.logpdf([-1, np.inf, np.nan]), [-np.inf, -np.inf, np.nan])
    np.testing.assert_array_equal(found.cdf([-np.inf, -1, np.inf, np.nan]), [0, 0, 1, np.nan])
    assert np.isfinite(found.logpdf([0, 1e9])).all() and found.ppf(0) == pytest.approx(0, abs=1e-9)
    for given in {"b": 1e9, "c": -1e30}, {"c": 1e9}:
        assert np.isfinite(model.conditional("a", given).interval(0.9)).all()


def test_a_marginal_has_a_band_that_covers_the_truth():
    x, covered = np.linspace(0.5, 4, 50), []
    truth = stats.gamma(3, scale=0.6).pdf(x)
    for seed in range(5):
        model = NeuralDensity(random_state=0).fit(table(200, seed)[["b", "a"]])
        lower, upper = model.marginal("a").band(x, 0.9)
        covered.append((lower <= truth) & (truth <= upper))
        assert np.median((upper - lower) / truth) < 0.6
    assert np.mean(covered) > 0.8


def test_results_can_be_saved(model, tmp_path):
    rows = table(5, 1)[["c", "b"]]
    for result in model.marginal(["c", "b"]), model.conditional(["c", "b"], {"a": 1.0}):
        result.save(tmp_path / "model.npz")
        np.testing.assert_array_equal(load(tmp_path / "model.npz").pdf(rows), result.pdf(rows))


@pytest.mark.parametrize("name", ["NeuralDensity-2", "NeuralDensity-named-columns"])
def test_models_of_the_first_release_answer_too(name):
    model = load(Path(__file__).parents[1] / "saved" / "format-1" / f"{name}.npz")
    draws, levels = model.sample(100_000, random_state=0), np.array([0.1, 0.5, 0.9])
    shares = model.marginal(0).cdf(np.quantile(draws[:, 0], levels))
    np.testing.assert_allclose(shares, levels, atol=0.01)
    low, middle, high = np.quantile(draws[:, 1], [0.67, 0.7, 0.73])
    near = draws[(low < draws[:, 1]) & (draws[:, 1] < high), 0]
    shares = model.conditional(0, {1: middle}).cdf(np.quantile(near, levels))
    np.testing.assert_allclose(shares, levels, atol=0.03)


@pytest.mark.parametrize(
    ("wanted", "given", "cause"),
    [
        ("z", {"a": 1}, "no column 'z'.*'a', 'b', 'c'"),
        ("c", {3: 1}, "no column 3"),
        ("c", pd.DataFrame({"a": [1], "z": [2]}), "no column 'z'"),
        ("c", {"a": -1}, "column 'a' lie outside the support"),
        ("c", {"a": [1, np.nan]}, "'a' has 1 missing"),
        ("c", {"a": None}, "'a' has 1 missing"),
        ("c", {"a": "large"}, "'a' must hold numbers"),
        ("c", {"a": [1, 2], "b": [1, 2, 3]}, "equally long"),
        ("c", {"a": []}, "no rows"),
        ("c", {"a": 1, 0: 2}, "'a' is given twice"),
        ("c", {"c": 1}, "'c' is both asked for and given"),
        ("c", {}, "use marginal"),
        ("c", np.ones((4, 3)), "all the 2 other columns"),
        (["b", 1], {"a": 1}, "'b' is named twice"),
        ([], {"a": 1}, "at least one"),
    ],
)
def test_a_bad_question_is_named(model, wanted, given, cause):
    with pytest.raises(ValueError, match=cause):
        model.conditional(wanted, given)
