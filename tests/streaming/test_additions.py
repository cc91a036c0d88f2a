import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from neuraldensity import GBPNClassifier
from neuraldensity.streaming import decay
from neuraldensity.streaming.scaling import Scaling, track


@pytest.mark.parametrize("sharpening", [0.9, 1.1])
def test_overconfidence_is_the_shrinking_that_minimises_the_log_loss(sharpening):
    rng = np.random.default_rng(0)
    honest = rng.normal(size=(20_000, 3))
    truth = rng.multinomial(1, softmax(honest, axis=1)).argmax(axis=1)
    scores, rows = sharpening * honest, np.arange(len(truth))
    best = minimize_scalar(lambda f: -log_softmax((1 - f) * scores, axis=1)[rows, truth].sum())
    found = decay.overconfidence(scores, truth, np.ones(len(truth)))
    assert found == pytest.approx(best.x, rel=0.15)


def test_the_average_weighs_step_n_by_n_times_n_plus_one():
    rng = np.random.default_rng(0)
    model, path = GBPNClassifier.from_paper(hidden_layer_sizes=(), average=True), []
    for _ in range(50):
        model.partial_fit(rng.normal(size=(1, 1)), rng.integers(2, size=1), [0, 1])
        path.append(model.network_.weights.copy())
    n = np.arange(1, 51)
    slope, bias = np.average(path, axis=0, weights=n * (n + 1))
    log_p = model.predict_log_proba([[2.0]])[0]
    assert log_p[1] - log_p[0] == pytest.approx(2 * slope + bias)


def test_the_scaling_finds_a_gaussians_mean_and_deviation_despite_a_wild_value():
    rows = np.random.default_rng(0).normal([5, -300], [2, 0.01], size=(5000, 2))
    rows[4000] = 1e30
    scaling = Scaling.from_rows(rows[:15])
    for n_seen, row in enumerate(rows, start=1):
        track(scaling, row, n_seen, np.inf)
    assert (scaling.centre - [5, -300]) / [2, 0.01] == pytest.approx([0, 0], abs=0.06)
    assert scaling.scale == pytest.approx([2, 0.01], rel=0.05)
