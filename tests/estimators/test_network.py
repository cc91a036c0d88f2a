"""What both of Trentin's networks promise."""

import numpy as np
import pytest
from scipy import integrate, stats

from neuraldensity import ParzenNeuralNetwork, SoftConstrainedMLP, mlp
from neuraldensity.data.inputs import DataWarning
from neuraldensity.distributions import Mixture, normal_mixture
from neuraldensity.metrics import l1

pytestmark = pytest.mark.parametrize("Model", [ParzenNeuralNetwork, SoftConstrainedMLP])

TWO_PEAKS = normal_mixture([(0.6, -1, 0.4), (0.4, 1.5, 0.6)])
X = TWO_PEAKS.sample(400, 0)


@pytest.mark.parametrize(
    "truth",
    [
        TWO_PEAKS,
        Mixture([1], [stats.cauchy()]),
        Mixture([1], [stats.lognorm(2)]),
        Mixture([1], [stats.beta(1, 3)]),
        normal_mixture([(0.5, 0, 1), (0.5, 3, 0.01)]),
    ],
)
def test_defaults_find_the_density(Model, truth):
    model = Model(support=truth.support, random_state=0).fit(truth.sample(1000, 1))
    assert l1(model, truth) / 2 < 0.09


@pytest.mark.parametrize(
    "settings",
    [
        {"output": "sigmoid", "hidden": 8},
        {"output": "clipped", "hidden": 8},
        {"hidden": (6, 4)},
        {"envelope": False},
        {"normalize": False},
        {"balance": False},
        {"solver": "online"},
    ],
    ids=str,
)
def test_every_option_gives_a_fair_density(Model, settings):
    model = Model(random_state=0, **settings).fit(X)
    grid = np.linspace(*model.domain_[0], 4001)
    assert integrate.simpson(model.pdf(grid), x=grid) == pytest.approx(1, abs=1e-3)
    assert model.pdf(model.domain_[0] + [-0.1, 0.1]).tolist() == [0, 0]
    assert l1(model, TWO_PEAKS) / 2 < 0.15


def test_the_raw_output_is_the_networks_own(Model):
    model = Model.from_paper(epochs=20, random_state=0).fit(X / 5)
    grid = np.linspace(*model.domain_[0], 2001)
    output = mlp.predict(model.network_, grid[:, None])[:, 0]
    np.testing.assert_allclose(model.raw_output(grid), output)
    assert model.integral_ == pytest.approx(integrate.simpson(output, x=grid))


def test_a_point_mass_keeps_its_share_and_the_rest_its_shape(Model):
    rest = stats.gamma(3)
    with pytest.warns(DataWarning, match="point mass"):
        model = Model(random_state=0).fit(np.r_[np.zeros(900), rest.rvs(600, random_state=0)])
    grid = np.array([0.05, 1, 2, 4, 8])
    np.testing.assert_allclose(model.cdf(grid), 0.6 + 0.4 * rest.cdf(grid), atol=0.02)


def test_weights_move_the_estimate(Model):
    x = stats.norm(0, 2).rvs(3000, random_state=0)
    model = Model(random_state=0).fit(x, sample_weight=stats.norm.pdf(x) / stats.norm.pdf(x, 0, 2))
    assert l1(model, Mixture([1], [stats.norm()])) / 2 < 0.05


def test_two_variables_with_a_bound(Model):
    rng = np.random.default_rng(0)
    a = rng.exponential(size=400)
    points = np.column_stack([a, a + rng.normal(size=400)])
    model = Model(8, support=[(0, None), None], random_state=0).fit(points)
    grid = np.stack(np.meshgrid(np.arange(0.02, 16, 0.04), np.arange(-8, 16, 0.1)), -1)
    grid = grid.reshape(-1, 2)
    mass = model.pdf(grid) * 0.004
    truth = np.exp(-grid[:, 0]) * stats.norm.pdf(grid[:, 1], grid[:, 0]) * 0.004
    assert mass.sum() == pytest.approx(1, abs=0.01)
    assert np.abs(mass - truth).sum() / 2 < 0.15
    draws = model.sample(20_000, random_state=0)
    for corner in [0.4, 0.05], [1.2, 1.05], [3.2, 2.55]:
        share = (draws < corner).all(axis=1).mean()
        assert share == pytest.approx(mass[(grid < corner).all(axis=1)].sum(), abs=0.015)


def test_collinear_columns_keep_their_spread_along_the_line(Model):
    z = np.random.default_rng(0).normal(size=300)
    with pytest.warns(DataWarning, match="collinear"):
        model = Model(4, random_state=0).fit(np.column_stack([z, 2 * z]))
    draws = model.sample(2000, random_state=0)
    assert draws[:, 0].std() == pytest.approx(z.std(), rel=0.1)
    np.testing.assert_allclose(draws[:, 1], 2 * draws[:, 0], atol=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("output", ["exponential", "sigmoid", "clipped"])
@pytest.mark.parametrize("d", [1, 2])
def test_divergence_raises_and_leaves_no_model(Model, output, d):
    model = Model(solver="online", output=output, learning_rate=1e6, epochs=50, random_state=0)
    with pytest.raises(ArithmeticError, match="diverged"):
        model.fit(X.reshape(-1, d))
    assert not hasattr(model, "network_")


def test_snapshots_run_from_the_start_to_the_fitted_weights(Model, capsys):
    model = Model.from_paper(epochs=250, progress=True, random_state=0).fit(X / 5)
    assert model.snapshot_epochs_[[0, -1]].tolist() == [0, 250]
    assert np.abs(model.snapshots_[0, :-1]).max() < 0.5
    np.testing.assert_array_equal(model.snapshots_[-1], model.network_.weights)
    assert "250/250" in capsys.readouterr().err


@pytest.mark.parametrize(
    "bad",
    [{"hidden": 0}, {"hidden": 2.5}, {"output": "relu"}, {"solver": None}, {"epochs": 1.5}]
    + [{"learning_rate": np.nan}, {"smoothness": "1"}, {"hidden": ()}, {"hidden": 10**6}],
    ids=str,
)
def test_a_bad_parameter_is_named(Model, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Model(**bad).fit(X)
