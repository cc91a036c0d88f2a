"""The measurements behind notebook 04, against closed forms, and its runs that diverge."""

import numpy as np
import pytest
from scipy import stats

from neuraldensity import SoftConstrainedMLP
from neuraldensity.companion import style
from neuraldensity.companion.lessons.soft_constrained import explorers, figures, runs, study
from neuraldensity.companion.lessons.soft_constrained.runs import GRID, TRUTH
from neuraldensity.papers.soft_constrained import Settings

DIVERGING = {"epochs": 120, "learning_rate": 1e3}


def two_peaks(left, right):
    """Triangles where the first two peaks are, with these half-widths."""
    return sum(np.interp(GRID, [top - left, top, top + right], [0, 1, 0]) for top in (-0.3, 0.0))


def test_the_lean_is_the_ratio_of_the_widths_less_one():
    assert study.lean(two_peaks(0.1, 0.1)) == pytest.approx(0, abs=0.05)
    assert study.lean(two_peaks(0.1, 0.15)) == pytest.approx(0.5, abs=0.05)


def test_a_missing_peak_has_no_lean():
    assert np.isnan(study.lean(stats.norm(0, 0.1).pdf(GRID)))


def test_the_error_ignores_scale_and_is_the_integrated_square():
    assert runs.error(3 * TRUTH.pdf(GRID)) == pytest.approx(0, abs=1e-6)
    flat = runs.area(TRUTH.pdf(GRID) ** 2) - 1 / runs.VOLUME
    assert runs.error(np.ones(len(GRID))) == pytest.approx(flat, abs=1e-3)


def test_a_run_has_the_estimators_printed_settings():
    run, model = runs.paper_run(runs.sample(50, 0), 0, epochs=1), SoftConstrainedMLP.from_paper()
    for name in ("learning_rate", "rho", "n_points", "theta", "sigma", "burn_in"):
        assert getattr(run.settings, name) == getattr(model, name)
    first = run.networks[0]
    assert (first.sizes[1], first.smoothness) == (model.hidden, model.smoothness)
    assert first.weights[-1] == model.amplitude


def test_eq_4_is_too_large_by_the_closed_form_and_the_weights_mend_it():
    network = runs.paper_run(runs.sample(200, 0), 0, rho=0.1, **explorers.QUICK_RUN).networks[-1]
    factor = runs.VOLUME * runs.area(runs.rescaled(runs.output_of(network)) ** 2)
    assert factor > 1.2
    settings = Settings(sigma=0.2)
    ratios = [study.integral_estimates(seed, network, 0.5, settings) for seed in range(200)]
    assert np.mean(ratios, axis=0) == pytest.approx([(1 + factor) / 2, 1], abs=0.02)


@pytest.mark.filterwarnings("error")
def test_a_diverged_run_is_counted_and_drawn():
    run = runs.paper_run(runs.sample(50, 0), 0, **DIVERGING)
    assert run.diverged
    style.render(figures.case(run, "wild"))
    style.render(figures.estimates({"wild": run.output(), "truth": TRUTH.pdf(GRID)}))
    explorers.epoch_explorer({"wild": run})

    results = study.measure({"wild": DIVERGING}, [0], n=50)
    assert study.summary(results["ISE"].unstack("method")).loc["wild", "diverged"] == 1
    assert np.isnan(results["integral"]).all()


@pytest.mark.filterwarnings("error")
def test_a_diverged_run_on_two_variables_is_counted_and_drawn():
    found = study.plane_estimates(0, 50, {"wild": DIVERGING, "tame": {"epochs": 2}})
    assert study.plane_error(found["wild"]) == np.inf
    assert study.plane_error(found["tame"]) < np.inf
    style.render(figures.plane(found))
