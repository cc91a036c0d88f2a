import numpy as np
import pytest
from scipy.special import expit

from neuraldensity.companion.lessons.gbpn import study
from neuraldensity.companion.lessons.gbpn.examples import EXAMPLES


def test_example_1_has_a_logistic_posterior():
    x = np.linspace(-4, 4, 9)[:, None]
    assert EXAMPLES[1].posterior(x) == pytest.approx(expit(x[:, 0]))
    assert EXAMPLES[1].swapped().posterior(x) == pytest.approx(expit(-x[:, 0]))


@pytest.mark.parametrize("source", EXAMPLES.values())
def test_the_measure_agrees_with_an_average_over_samples(source):
    X, y = source.sample(100_000, 0)
    assert source.extent[0] <= X.min() and X.max() <= source.extent[1]
    truth = np.where(y, source.posterior(X), 1 - source.posterior(X))
    average = np.log(truth / np.where(y, 0.3, 0.7)).mean()
    assert source.kullback_leibler(np.log([0.7, 0.3])) == pytest.approx(average, abs=0.01)


def test_small_steps_follow_the_differential_equation():
    times, start = np.array([2.0, 10.0, 60.0]), [-2.0, 2.0]
    ode = study.ode_path(start, times)
    assert ode[-1] == pytest.approx([1, 0], abs=0.01)
    stops = (2000 * times).astype(int)
    path = study.node_path(0, EXAMPLES[1], stops, step_size=0.0005, initial_weights=start, noise=0)
    assert path == pytest.approx(ode, abs=0.06)


def test_scores_and_declining_on_a_worked_case():
    p, y = np.array([[0.9, 0.1], [0.6, 0.4], [0.1, 0.9], [0.1, 0.9]]), np.array([0, 1, 1, 0])
    assert study.declining(p, y, 0.8) == pytest.approx((1 / 4, 1 / 3))
    assert study.scores(p, y) == pytest.approx(
        {
            "accuracy": 0.5,
            "log-loss": -np.log(0.9 * 0.4 * 0.9 * 0.1) / 4,
            "calibration error": (6 * (0.9 - 2 / 3) + 2 * 0.6) / 8,
        }
    )
