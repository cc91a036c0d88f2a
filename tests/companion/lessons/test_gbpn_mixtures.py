import numpy as np
import pytest
from scipy.special import expit

from neuraldensity.companion.lessons.gbpn_mixtures import study, theory
from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES, TRAP, TRAPPED_WEIGHTS
from neuraldensity.companion.lessons.gbpn_mixtures.explorers import rules_explorer
from neuraldensity.mlp import Network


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
    ode = theory.ode_path(start, times)
    assert ode[-1] == pytest.approx([1, 0], abs=0.01)
    stops = (2000 * times).astype(int)
    path = study.node_path(0, EXAMPLES[1], stops, step_size=0.0005, initial_weights=start, noise=0)
    assert path == pytest.approx(ode, abs=0.06)


def test_the_trap_has_the_two_minima_that_the_notebook_quotes():
    land = theory.landscape(TRAP)
    left, right = land.heights[land.places < 0], land.heights[land.places > 0]
    assert (left.min(), right.min()) == pytest.approx((0.104, 0.186), abs=0.002)
    assert land.heights.max() - right.min() == pytest.approx(0.03, abs=0.01)
    trapped = Network(np.array([1, 1, 1]), np.array(TRAPPED_WEIGHTS))
    assert study.network_measure(trapped, TRAP) == pytest.approx(0.186, abs=0.001)


def test_the_invariant_density_is_gaussian_for_small_kicks():
    slopes, density = theory.invariant_slope_density(0.01)
    curvature = theory.slope_gradient_variance()  # Fisher's information is both
    variance = np.trapezoid((slopes - 1) ** 2 * density, slopes)
    assert variance == pytest.approx(0.01**2 / (2 * curvature), rel=0.01)


def test_the_explorers_axes_hold_its_curves_at_the_sliders_ends():
    explorer = rules_explorer()
    _, measures = explorer.fig.axes
    for example, step, noise, bound in (1, 1.0, 1.0, 20), (1, 0.001, 0.0, 1), (4, 1.0, 1.0, 20):
        explorer.update(example=example, seen=10, step=step, noise=noise, bound=bound)
        low, high = measures.get_ylim()
        for line in measures.lines[:2]:
            assert 0 < low < min(line.get_ydata()) and max(line.get_ydata()) < high
