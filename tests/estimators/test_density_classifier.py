import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_digits, load_iris
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from neuraldensity import DensityClassifier, ParzenWindow, load

X, y = load_iris(return_X_y=True)


@pytest.mark.parametrize("priors", [None, [0.1, 0.2, 0.7]])
def test_one_diagonal_gaussian_a_class_is_naive_bayes(priors):
    gaussian = GaussianMixture(covariance_type="diag", reg_covar=0, random_state=0)
    model = DensityClassifier(gaussian, priors).fit(X[30:], y[30:])
    expected = GaussianNB(priors=priors, var_smoothing=0).fit(X[30:], y[30:]).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


def test_weights_reach_the_priors_and_the_densities():
    x, labels = np.array([0.0, 1.0, 2.0, 3.5, 9.0]), np.array(["a", "a", "b", "b", "c"])
    weights = np.array([1, 3, 2, 6, 0])
    model = DensityClassifier(ParzenWindow(1.0)).fit(x[:, None], labels, weights)
    terms = weights * stats.norm.pdf(1.7, x)
    assert model.classes_.tolist() == ["a", "b"]
    assert model.predict_proba([[1.7]])[0, 0] == pytest.approx(terms[:2].sum() / terms.sum())


def test_densities_that_underflow_still_decide():
    labels = np.arange(700) % 2
    points = 1e3 * (np.random.default_rng(0).normal(size=(700, 300)) + labels[:, None])
    model = DensityClassifier(ParzenWindow(1e3)).fit(points[:650], labels[:650])
    assert not model.estimators_[0].pdf(points[650:]).any()
    assert model.score(points[650:], labels[650:]) == 1


def test_the_priors_decide_where_every_density_is_zero():
    model = DensityClassifier(ParzenWindow(1.0, "box"), priors=[1, 2, 1]).fit(X, y)
    np.testing.assert_allclose(model.predict_proba([[99] * 4]), [[0.25, 0.5, 0.25]])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_columns_that_are_constant_in_a_class():
    images, digits = load_digits(n_class=4, return_X_y=True)
    model = DensityClassifier().fit(images[::2], digits[::2])
    assert 0 not in model.columns_
    assert model.score(images[1::2], digits[1::2]) > 0.95


def test_grid_search_and_saving(tmp_path):
    grid = {"estimator__bandwidth": [0.3, 30.0]}
    names = np.array(["setosa", "versicolor", "virginica"], dtype=object)[y]
    model = GridSearchCV(DensityClassifier(ParzenWindow()), grid).fit(X, names).best_estimator_
    assert model.estimator.bandwidth == 0.3
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    np.testing.assert_array_equal(loaded.predict_log_proba(X), model.predict_log_proba(X))
    assert loaded.predict(X[:1]).tolist() == ["setosa"]


@pytest.mark.parametrize(
    ("settings", "rows", "message"),
    [
        ({"priors": [1, 1]}, 150, "priors must be 3"),
        ({"priors": [1, -1, 1]}, 150, "non-negative"),
        ({"estimator": GaussianNB()}, 150, "score_samples"),
        ({"estimator": ParzenWindow(support=(0, 6))}, 150, "In class 1: .* outside the support"),
        ({}, 101, "Class 2 has 1 sample"),
    ],
)
def test_a_failed_fit_names_the_cause_and_leaves_no_model(settings, rows, message):
    model = DensityClassifier(**settings)
    with pytest.raises(ValueError, match=message):
        model.fit(X[:rows], y[:rows])
    assert not hasattr(model, "classes_")


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    reason = "Weights are relative, so a weight of two is not a repeated row."
    failures = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(DensityClassifier(), expected_failed_checks=failures)


def zero_in_one_class(seed, spread=2.0, zeros_in_the_other=0.0):
    rng = np.random.default_rng(seed)
    labels = np.arange(600) % 2
    amounts = labels * rng.lognormal(0, spread, 600) * (rng.random(600) >= zeros_in_the_other)
    return np.column_stack([np.ones(600), amounts, rng.normal(size=600)]), labels


@pytest.mark.parametrize("support", [None, [(0, 2), (0, None), None]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_column_that_is_zero_in_one_class_tells_the_classes_apart(support, sign, tmp_path):
    (points, labels), (fresh, truth) = zero_in_one_class(0), zero_in_one_class(1)
    if support and sign < 0:
        support = [(-2, 0), (None, 0), None]
    model = DensityClassifier(ParzenWindow(support=support)).fit(sign * points, labels)
    model.save(tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").score(sign * fresh, truth) > 0.98


def test_a_zero_that_both_classes_have_gets_its_true_odds():
    model = DensityClassifier().fit(*zero_in_one_class(0, spread=0.5, zeros_in_the_other=0.6))
    assert model.predict_proba([[1, 0, 0]])[0, 0] == pytest.approx(1 / 1.6, abs=0.1)


def test_a_bandwidth_for_each_column_outlives_a_constant_column():
    model = DensityClassifier(ParzenWindow([1, 0.2, 0.3])).fit(*zero_in_one_class(0))
    assert model.estimators_[0].bandwidth_.tolist() == [0.2, 0.3]


def test_a_scaler_inside_is_refused_but_a_fixed_function_is_not():
    scaled = make_pipeline(StandardScaler(), ParzenWindow())
    for estimator in [scaled, GridSearchCV(scaled, {})]:
        with pytest.raises(ValueError, match="'standardscaler'.* outside"):
            DensityClassifier(estimator).fit(X, y)
    logged = DensityClassifier(make_pipeline(FunctionTransformer(np.log), ParzenWindow())).fit(X, y)
    expected = DensityClassifier().fit(np.log(X), y).predict_proba(np.log(X))
    np.testing.assert_allclose(logged.predict_proba(X), expected)
