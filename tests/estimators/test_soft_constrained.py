import numpy as np
import pytest

from neuraldensity import SoftConstrainedMLP
from neuraldensity.distributions import fisher_tippett
from neuraldensity.metrics import ise

TRUTH = fisher_tippett()
X = TRUTH.sample(200, 7).clip(*TRUTH.extent)


def test_the_papers_criterion_uses_leave_one_out_neighbours():
    settings = {"epochs": 1, "learning_rate": 1e-15, "integration": "quadrature"}
    model = SoftConstrainedMLP.from_paper(support=TRUTH.extent, random_state=0, **settings).fit(X)
    targets = (28 / 200) / (2 * np.sort(np.abs(X[:, None] - X))[:, 28])
    expected = np.mean((targets - model.pdf(X)) ** 2) / 2 + 0.01 * (1 - model.integral_) ** 2 / 2
    assert model.learning_curve_ == pytest.approx([expected])
    assert model.integral_curve_ == pytest.approx([model.integral_])


def test_the_repaired_run_learns_the_mixture():
    repairs = {"integration": "quadrature", "rho": 0.1, "amplitude": 4, "learning_rate": 1e-3}
    model = SoftConstrainedMLP.from_paper(epochs=8000, random_state=0, **repairs).fit(X)
    assert ise(model, TRUTH) < 0.13
    assert model.integral_ == pytest.approx(1, abs=0.05)


def test_tracking_the_integral_keeps_a_firm_constraint_stable():
    def swing(track):
        model = SoftConstrainedMLP(solver="online", epochs=30, rho=5, track_integral=track)
        return np.abs(model.set_params(random_state=0).fit(X).integral_curve_ - 1).max()

    assert swing(True) < 0.05 < 0.5 < swing(False)


def test_batch_training_itself_brings_the_integral_to_one():
    model = SoftConstrainedMLP(random_state=0).fit(X)
    assert model.integral_curve_[-1] == pytest.approx(1, abs=0.02)
    assert model.learning_curve_[-1] < model.learning_curve_[0]
    assert abs(SoftConstrainedMLP(rho=0, random_state=0).fit(X).integral_ - 1) > 0.02


def test_more_than_ten_variables_are_refused():
    with pytest.raises(ValueError, match="at most 10"):
        SoftConstrainedMLP().fit(np.random.default_rng(0).normal(size=(50, 11)))


@pytest.mark.parametrize("bad", [{"k": 0}, {"rho": -1}, {"integration": "x"}, {"burn_in": -1}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        SoftConstrainedMLP(**bad).fit(X)
