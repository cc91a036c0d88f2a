import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import datasets
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from neuraldensity import GBPNClassifier, load, mlp
from neuraldensity.streaming import loop

IRIS = datasets.load_iris(return_X_y=True)
WINE = datasets.load_wine(return_X_y=True)
DIVERGENT = {"step_size": 1e200, "bound": None, "weight_decay": 0}
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "Weights are relative, not counts of rows.",
}


def stream(n, seed=0):
    """Two columns; the probability of class 1 is the logistic function of twice the first."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, (rng.random(n) < expit(2 * X[:, 0])).astype(int)


QUERIES = stream(500, 99)[0]


def gap(model, queries=QUERIES, slope=2):
    return abs(model.predict_proba(queries)[:, 1] - expit(slope * QUERIES[:, 0])).mean()


def test_scikit_learn_checks():
    model = GBPNClassifier(16, n_updates=2000)
    check_estimator(model, expected_failed_checks=EXPECTED_FAILURES, on_skip=None)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), GBPNClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"gbpnclassifier__n_updates": [3, 3000]}, cv=2).fit(*IRIS)
    assert search.best_params_ == {"gbpnclassifier__n_updates": 3000}


@pytest.mark.parametrize(
    ("data", "limit"),
    [(IRIS, 0.11), (WINE, 0.09), (datasets.make_circles(300, noise=0.05, random_state=0), 0.15)],
)
def test_defaults_on_raw_tables(data, limit):
    model = GBPNClassifier(random_state=0)
    assert -cross_val_score(model, *data, scoring="neg_log_loss").mean() < limit


def test_defaults_stay_modest_when_labels_are_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2400, 10)), rng.integers(2, size=2400)
    model = GBPNClassifier(random_state=0).fit(X[:400], y[:400])
    assert log_loss(y[400:], model.predict_proba(X[400:])) < 0.75


def test_defaults_on_a_raw_stream():
    rows = np.random.default_rng(0).choice(np.arange(0, 178, 2), 2000)
    model = GBPNClassifier(random_state=0).partial_fit(WINE[0][rows], WINE[1][rows])
    assert model.score(WINE[0][1::2], WINE[1][1::2]) > 0.93


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sets(st.integers(1, 199), max_size=12), st.booleans(), st.booleans())
def test_cutting_a_stream_changes_nothing(cuts, weighted, bare):
    X, y = stream(200)
    weights = np.random.default_rng(1).choice([0, 0.1, 1, 30], 200) if weighted else None
    make = GBPNClassifier.from_paper if bare else GBPNClassifier
    whole, pieces = make(random_state=0).partial_fit(X, y, None, weights), make(random_state=0)
    for rows in np.split(np.arange(200), sorted(cuts)):
        pieces.partial_fit(X[rows], y[rows], [0, 1], weights[rows] if weighted else None)
    np.testing.assert_array_equal(pieces.predict_proba(X), whole.predict_proba(X))


def test_a_stream_takes_constant_memory():
    model = GBPNClassifier(random_state=0).partial_fit(*stream(300))
    size = len(pickle.dumps(model))
    assert len(pickle.dumps(model.partial_fit(*stream(20_000)))) == size


def test_follows_a_change_of_labels_and_then_of_inputs():
    model = GBPNClassifier(random_state=0).partial_fit(*stream(50_000))
    assert gap(model) < 0.03
    X, y = stream(30_000, 1)
    assert gap(model.partial_fit(X[:5000], 1 - y[:5000]), slope=-2) < 0.04
    assert gap(model.partial_fit(50 + 3 * X, y), 50 + 3 * QUERIES) < 0.04


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
class TestHardInputs:
    def learn(self, method, X, y, **weights):
        return getattr(GBPNClassifier(n_updates=20_000, random_state=0), method)(X, y, **weights)

    def test_units_change_nothing(self, method):
        (X, y), scale, shift = stream(1000), np.array([1e-200, 86400]), np.array([0, 1.7e9])
        plain, scaled = self.learn(method, X, y), self.learn(method, X * scale + shift, y)
        expected = plain.predict_proba(QUERIES)
        assert scaled.predict_proba(QUERIES * scale + shift) == pytest.approx(expected, abs=1e-4)

    @pytest.mark.parametrize("row", [0, 1, 2000])
    def test_an_outlier(self, method, row):
        X, y = stream(4000)
        X[row] = 1e30
        model = self.learn(method, X, y)
        assert gap(model) < 0.04
        assert np.isfinite(model.predict_log_proba([[1e300, -1e300]])).all()

    def test_constant_and_rare_columns(self, method):
        X, y = stream(4000)
        X = np.column_stack([X, np.full(4000, 0.1), np.arange(4000) % 500 == 499])
        queries = np.column_stack([QUERIES, np.full(500, 7.0), np.zeros(500)])
        assert gap(self.learn(method, X, y), queries) < 0.04

    def test_weights_shift_the_odds(self, method):
        y = np.random.default_rng(0).integers(2, size=8000)
        model = self.learn(method, np.zeros((8000, 1)), y, sample_weight=np.where(y, 3e6, 1e6))
        assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.75, abs=0.05)

    def test_zero_weight_drops_a_row_and_scale_means_nothing(self, method):
        X, y = stream(300)
        keep = np.arange(300) % 3 > 0
        weighted = self.learn(method, X, y, sample_weight=1e-30 * keep).predict_proba(X)
        assert weighted == pytest.approx(self.learn(method, X[keep], y[keep]).predict_proba(X))

    def test_containers(self, method):
        X, y = stream(60)
        X = np.round(10 * X)
        expected, frozen = self.learn(method, X, y).predict_proba(X), X.copy()
        frozen.flags.writeable = False
        for same in X.tolist(), X.astype(int), np.float32(X), np.asfortranarray(X), frozen:
            assert (self.learn(method, same, pd.Series(y)).predict_proba(same) == expected).all()

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"X": pd.DataFrame({"age": [1, pd.NA, 3, None]})}, "2 in column 'age'"),
            ({"X": np.ma.masked_equal([[1], [2], [3], [4]], 2)}, "1 in column 0"),
            ({"y": ["a", None, "b", "a"]}, "missing"),
            ({"y": [0.5, 1.2, 0.1, 3.3]}, "continuous"),
            ({"y": [1, 1, 1, 1]}, "one class"),
            ({"y": [0, 1]}, "4 rows"),
            ({"y": [[0, 2]] * 4}, "zeros and ones"),
            ({"sample_weight": [1, -1, 1, 1]}, "negative"),
            ({"sample_weight": [1, np.nan, 1, 1]}, "missing"),
            ({"sample_weight": [1, 1]}, "length"),
        ],
    )
    def test_bad_data(self, method, change, message):
        with pytest.raises(ValueError, match=message):
            self.learn(method, **{"X": [[1], [2], [3], [4]], "y": [0, 1, 0, 1], **change})


def test_a_refused_call_leaves_a_stream_as_it_was():
    X, y = stream(50)
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = GBPNClassifier(random_state=0).partial_fit(frame, y)
    for arguments, message in [
        ((np.array([[0, np.inf]]), [0]), "column 'b'"),
        ((X[:2], [0, 7]), "label 7"),
        ((X[:2], [0, None]), "label None"),
        ((X[:1], ["a"]), "label .a."),
        ((X, y, [0, 1, 2]), "first call"),
        ((X[:, :1], y), "expecting 2"),
        ((frame[["b", "a"]], y), "same order"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(*arguments)
    assert model.n_samples_seen_ == 50


@pytest.mark.parametrize(
    "parameters",
    [
        {"step_size": 0},
        {"noise": np.nan},
        {"activation": "relu"},
        {"hidden_layer_sizes": (4, 0)},
        {"codes": [[0], [1], [1]]},
        {"codes": {0: [0], 1: [1]}},
        {"codes": [[0], [1], [2]], "output": "bits"},
        {"initial_weights": [1.0, 2.0]},
    ],
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        GBPNClassifier(**parameters).fit(*IRIS)


def test_binary_strings():
    X, y = stream(3000)
    strings = np.column_stack([y, X[:, 1] > 0, np.zeros(3000)])
    model = GBPNClassifier(n_updates=30_000, random_state=0).fit(X, strings)
    assert abs(model.predict_proba(QUERIES)[:, 0] - expit(2 * QUERIES[:, 0])).mean() < 0.04
    assert (model.predict(X) == strings)[:, 1:].mean() > 0.98


def test_independent_bits_are_renormalised_over_the_class_codes():
    codes = np.array([[0, 0], [0, 1], [1, 1]])
    model = GBPNClassifier.from_paper(codes=codes, n_updates=500, random_state=0).fit(*IRIS)
    ones = expit(mlp.predict(model.network_, IRIS[0]))[:, None]
    product = np.where(codes, ones, 1 - ones).prod(axis=2)
    assert model.predict_proba(IRIS[0]) == pytest.approx(product / product.sum(1, keepdims=True))


def test_codes_of_any_size_by_label():
    names = np.array(["a", "b", "c"])[IRIS[1]]
    codes = {"c": [500, 0], "a": [0, 0], "b": [0, 700]}
    assert (
        GBPNClassifier(codes=codes, random_state=0).fit(IRIS[0], names).score(IRIS[0], names) > 0.95
    )


@pytest.mark.parametrize("seen", [7, 203])
def test_a_loaded_model_carries_on_identically(tmp_path, seen):
    X, y = stream(400)
    X, y = pd.DataFrame(X, columns=["a", "b"]), np.array(["no", "yes"], dtype=object)[y]
    model = GBPNClassifier(random_state=0).partial_fit(X[:seen], y[:seen], ["no", "yes"])
    model.save(tmp_path / "model.npz")
    copies = load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))
    expected = model.partial_fit(X[seen:], y[seen:]).predict_proba(X)
    for copy in copies:
        assert (copy.partial_fit(X[seen:], y[seen:]).predict_proba(X) == expected).all()


def test_set_params_changes_the_rule_in_mid_stream():
    model = GBPNClassifier.from_paper(random_state=0).partial_fit(*stream(100))
    before = model.network_.weights.copy()
    model.set_params(step_size=1e-12).partial_fit(*stream(100))
    assert model.network_.weights == pytest.approx(before, abs=1e-6)


def test_the_bound_holds_under_huge_steps_on_raw_data():
    model = GBPNClassifier.from_paper(step_size=50, n_updates=5000, random_state=0).fit(*WINE)
    assert abs(model.network_.weights).max() < 11


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_first_call_that_diverges_leaves_no_model(method):
    model = GBPNClassifier((8, 8), **DIVERGENT, random_state=0)
    with pytest.raises(ArithmeticError, match="diverged"):
        getattr(model, method)(*stream(1000))
    with pytest.raises(NotFittedError):
        model.predict(QUERIES)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("seen", [7, 200])
def test_a_failed_call_leaves_the_model_as_it_was(method, seen, monkeypatch):
    def learn_and_be_interrupted(network, rule, samples, order, *others):
        assert len(order) < 200_000  # Python sees Ctrl-C only between compiled calls
        compiled_loop(network, rule, samples, order, *others)
        raise KeyboardInterrupt

    X, y = stream(1000)
    model = GBPNClassifier((8, 8), n_updates=10**12, random_state=0)
    untouched = deepcopy(model.partial_fit(X[:seen], y[:seen], [0, 1]))
    call, compiled_loop = getattr(model, method), loop.learn
    with pytest.raises(ValueError, match="3"):
        call(X[:, [0, 1, 1]], y[:3])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "learn", learn_and_be_interrupted)
        call(X, y)
    model.set_params(**DIVERGENT)
    with pytest.raises(ArithmeticError, match="diverged"):
        call(X, y)
    model.set_params(**untouched.get_params())
    expected = untouched.partial_fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(model.partial_fit(X, y).predict_proba(X), expected)


@pytest.mark.parametrize("output", ["softmax", "bits"])
def test_ten_thousand_classes_are_refused(output):
    X, y = stream(30_000)[0], np.arange(30_000) % 10_000
    model = GBPNClassifier(output=output)
    with pytest.raises(ValueError, match="10,000 classes.* at most 5,000"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="10,000 classes"):
        model.partial_fit(X[:1], y[:1], classes=np.unique(y))
    with pytest.raises(ValueError, match="10,000 columns"):
        model.fit(X[:2], np.eye(2, 10_000))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("progress", [False, True])
def test_progress_only_on_request(capsys, method, progress):
    getattr(GBPNClassifier(n_updates=100, progress=progress), method)(*IRIS)
    assert ("100%" in capsys.readouterr().err) == progress
