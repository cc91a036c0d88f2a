import numpy as np
import pytest
from scipy.special import log_expit, log_softmax

from neuraldensity import GBPNClassifier, mlp
from neuraldensity.numerics.random_signs import add_random_signs
from neuraldensity.papers import gbpn
from neuraldensity.streaming import loop

RULE = gbpn.Rule(0.02, 0.01, 0.3, 1000.0, 10.0, 1.5, 2)
BITS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
CODES = np.array([[1.0, -2.0], [0.5, 0.3], [-1.0, 0.0]])
LOG_P_OF_CLASS_1 = {
    "unit vectors": ({"output": "softmax"}, lambda z: log_softmax(z)[1]),
    "any codes": ({"output": "softmax", "codes": CODES}, lambda z: log_softmax(CODES @ z)[1]),
    "bits": ({"codes": BITS}, lambda z: log_expit(-z[0]) + log_expit(z[1])),
}


@pytest.mark.parametrize("kind", LOG_P_OF_CLASS_1)
@pytest.mark.parametrize(
    ("hidden", "activation"), [((), "logistic"), ((3,), "logistic"), ((3, 2), "arctan")]
)
def test_local_rule_climbs_the_gradient_of_log_p(kind, hidden, activation):
    settings, log_p = LOG_P_OF_CLASS_1[kind]
    model = GBPNClassifier.from_paper(
        hidden_layer_sizes=hidden, activation=activation, noise=0, random_state=0, **settings
    )
    x = np.array([[0.7, -1.2]])
    before = model.partial_fit(x, [0], classes=[0, 1, 2]).network_.weights.copy()
    model.partial_fit(x, [1])

    def at(weights):
        return log_p(mlp.predict(model.network_._replace(weights=weights), x)[0])

    gradient = [(at(before + h) - at(before - h)) / 2e-6 for h in 1e-6 * np.eye(len(before))]
    np.testing.assert_allclose((model.network_.weights - before) / 0.01, gradient, atol=1e-7)


@pytest.mark.parametrize("w", [-10.8, -3.0, 10.0, 10.5])
def test_bounding_step_is_the_slope_of_eq_11(w):
    def h(u):
        return -1.5 * max(abs(u) - 10, 0) ** 4

    slope = (h(w + 1e-6) - h(w - 1e-6)) / 2e-6
    assert gbpn.bounding_step(w, 0.02, RULE) == pytest.approx(0.02 * slope, abs=1e-8)


@pytest.mark.parametrize("w", [18.0, -1e200])
def test_bounding_step_never_overshoots(w):
    assert gbpn.bounding_step(w, 0.02, RULE) == -np.sign(w) * (abs(w) - 10)


def test_noise_falls_to_its_floor():
    levels = [gbpn.noise_level(seen, RULE) for seen in (0, 500, 1000, 10**9)]
    assert levels == pytest.approx([0.3, 0.155, 0.01, 0.01])


def test_kicks_are_uncorrelated_between_weights_and_samples():
    kicks = np.zeros((4000, 130))
    for seen, row in enumerate(kicks):
        add_random_signs(row, 1.0, 5, seen)
    pairs = np.hstack([kicks[1:], kicks[:-1]])
    assert abs(kicks.mean(axis=0)).max() < 0.08
    assert abs(pairs.T @ pairs / len(pairs) - np.eye(260)).max() < 0.08


@pytest.mark.parametrize("period", [1, 16])
def test_weights_with_no_gradient_diffuse_at_rate_sigma_squared(period):
    model = GBPNClassifier.from_paper(
        hidden_layer_sizes=(), initial_weights=0, noise=0.1, period=period, random_state=0
    )
    model.partial_fit(np.zeros((800, 2000)), np.arange(800) % 2)
    assert model.network_.weights[:-1].var() == pytest.approx(0.1**2 * 0.01 * 800, rel=0.1)


def test_from_paper_runs_the_printed_loop_and_the_engine_takes_the_same_steps(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 2)), rng.integers(3, size=300)
    constants = {"bound": 0.5, "initial_noise": 0.3, "cooling_steps": 200, "random_state": 0}
    with monkeypatch.context() as patch:
        patch.delattr(loop, "learn")
        printed = GBPNClassifier.from_paper(**constants).partial_fit(X, y)
        GBPNClassifier.from_paper(n_updates=100).fit(X, y)
    monkeypatch.delattr(gbpn, "learn")
    averaging = GBPNClassifier.from_paper(average=True, **constants).partial_fit(X, y)
    np.testing.assert_allclose(averaging.network_.weights, printed.network_.weights, atol=1e-12)
