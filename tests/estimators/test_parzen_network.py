import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine

from neuraldensity import DensityClassifier, ParzenNeuralNetwork
from neuraldensity.distributions import exponential
from neuraldensity.estimators import parzen_network
from neuraldensity.metrics import ise

X = exponential().sample(300, 1)


@pytest.mark.parametrize("weights", [None, 1 + 1e-12 * X], ids=["as printed", "weighted"])
def test_the_slides_targets_leave_the_point_out(monkeypatch, weights):
    seen = []
    monkeypatch.setattr(parzen_network, "backpropagate", lambda *given: seen.append(given[1]))
    model = ParzenNeuralNetwork.from_paper(bandwidth=0.1, support=(0, None), epochs=1)
    model.fit(X, sample_weight=weights)
    points, targets, _ = seen[0]
    np.testing.assert_allclose(np.sort(points[:, 0]), np.sort(X))
    sums = stats.norm.pdf(points, X, 0.1).sum(axis=1) - stats.norm.pdf(0, 0, 0.1)
    np.testing.assert_allclose(targets, sums / 299, atol=1e-9)


@pytest.mark.parametrize("output", ["sigmoid", "clipped"])
def test_both_of_the_slides_outputs_learn(output):
    settings = {"bandwidth": 0.03, "support": (0, None), "epochs": 700, "random_state": 0}
    model = ParzenNeuralNetwork.from_paper(output=output, **settings).fit(X)
    assert ise(model.raw_output, exponential(), over=(0, 6)) < 0.025


@pytest.mark.parametrize("window", ["gaussian", "box", "epanechnikov"])
def test_no_dip_at_a_bound(window):
    model = ParzenNeuralNetwork(window=window, support=(0, None), random_state=0)
    assert model.fit(exponential().sample(3000, 2)).pdf(0.0) == pytest.approx(1, abs=0.2)


def test_a_bandwidth_is_in_the_datas_units():
    x = np.random.default_rng(0).normal(0, 100, 2000)
    model = ParzenNeuralNetwork(bandwidth=100, random_state=0).fit(x)
    assert model.raw_output(0.0) == pytest.approx(stats.norm.pdf(0, 0, 100 * 2**0.5), rel=0.05)


def test_many_variables_give_the_log_targets_and_no_density():
    x = np.random.default_rng(0).normal(size=(400, 300))
    model = ParzenNeuralNetwork(bandwidth=3, random_state=0).fit(x)
    logs = -cdist(x, x, "sqeuclidean") / 18 - 150 * np.log(18 * np.pi)
    np.fill_diagonal(logs, -np.inf)
    targets = special.logsumexp(logs, axis=1) - np.log(399)
    assert np.std(model.logpdf(x) - targets) < 0.3 * targets.std()
    assert model.logpdf(x).mean() == pytest.approx(targets.mean(), abs=0.1)
    assert np.isfinite(model.logpdf(1000 * x)).all()
    assert not hasattr(model, "sample")


def test_many_variables_give_estimates_that_compare_off_their_own_data():
    X, y = load_wine(return_X_y=True)
    classifier = DensityClassifier(ParzenNeuralNetwork(random_state=0)).fit(X[::2], y[::2])
    assert classifier.score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("variables", [1, 20])
def test_windows_that_hold_nothing_are_an_error(variables):
    x = np.random.default_rng(0).normal(size=(50, variables))
    with pytest.raises(ValueError, match="bandwidth"):
        ParzenNeuralNetwork(bandwidth=1e-9, window="box").fit(x)
