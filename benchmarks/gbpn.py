"""GBPNClassifier beside scikit-learn's MLPClassifier: accuracy and speed, on one thread."""

import warnings

import numpy as np
from reporting import header, row, seconds
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from neuraldensity import GBPNClassifier
from neuraldensity.companion.lessons.gbpn.examples import EXAMPLES
from neuraldensity.companion.lessons.gbpn.study import averaged_measure, paper_network, run

IRIS = datasets.load_iris(return_X_y=True)
TABLES = {  # with how often the five folds are repeated
    "wine": (datasets.load_wine(return_X_y=True), 5),
    "breast cancer": (datasets.load_breast_cancer(return_X_y=True), 3),
    "digits": (datasets.load_digits(return_X_y=True), 3),
    "moons": (datasets.make_moons(1000, noise=0.25, random_state=0), 2),
    "circles": (datasets.make_circles(1000, noise=0.15, factor=0.5, random_state=0), 2),
    "30 columns, 6 informative": (
        datasets.make_classification(800, 30, n_informative=6, n_classes=3, random_state=0),
        1,
    ),
    "nested shells": (datasets.make_gaussian_quantiles(n_samples=800, random_state=0), 1),
}


def report(what, target, measured, met):
    row(what, target, measured, "yes" if met else "no")


def converged_mlp(random_state):
    return make_pipeline(StandardScaler(), MLPClassifier(max_iter=5000, random_state=random_state))


def cross_validate(make, X, y, repeats):
    """Mean accuracy, log-loss and seconds a fit."""
    rows = []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for seed, (train, test) in enumerate(folds.split(X, y)):
        model = make(random_state=seed)
        took = seconds(model.fit, X[train], y[train])
        p = model.predict_proba(X[test])
        rows.append((accuracy_score(y[test], p.argmax(axis=1)), log_loss(y[test], p), took))
    return np.mean(rows, axis=0)


def examples():
    stops = np.array([1_000_000])
    for number, source in EXAMPLES.items():
        runs = [run(seed, source, stops, **paper_network(number)) for seed in range(10)]
        for weights, mean in {
            "last weights": np.mean([each.measure for each in runs]),
            "`average=True`": np.mean([averaged_measure(each.model, source) for each in runs]),
        }.items():
            what = f"Example {number}, mean G of ten runs of a million samples, {weights}"
            report(what, "at most 0.006", f"{mean:.4f}", mean <= 0.006)


def tables():
    accuracy, loss, _ = cross_validate(GBPNClassifier, *IRIS, 5)
    report("Iris, accuracy, 5 x 5 folds", "at least 0.96", f"{accuracy:.3f}", accuracy >= 0.96)
    report("Iris, log-loss, 5 x 5 folds", "at most 0.09", f"{loss:.3f}", loss <= 0.09)
    for name, (data, repeats) in TABLES.items():
        _, loss, took = cross_validate(GBPNClassifier, *data, repeats)
        _, peer_loss, peer_took = cross_validate(converged_mlp, *data, repeats)
        target = f"at most MLPClassifier's {peer_loss:.3f}"
        report(f"{name}, log-loss", target, f"{loss:.3f}", loss <= peer_loss)
        target = f"at most 0.25 of MLPClassifier's {1000 * peer_took:.0f} ms"
        measured = f"{took / peer_took:.2f} ({1000 * took:.0f} ms)"
        report(f"{name}, fit time", target, measured, took <= peer_took / 4)


def updates():
    rows = np.random.default_rng(0).integers(150, size=2_000_000)
    X, y = StandardScaler().fit_transform(IRIS[0])[rows], IRIS[1][rows]
    peer = MLPClassifier((8,), "logistic", solver="sgd", batch_size=1, momentum=0, max_iter=1)
    peer_rate = 10_000 / seconds(peer.fit, X[:10_000], y[:10_000])
    for name, make in {"Eq. 10": GBPNClassifier.from_paper, "defaults": GBPNClassifier}.items():
        rate = len(X) / seconds(make(hidden_layer_sizes=(8,)).partial_fit, X, y)
        target = f"500 times MLPClassifier's {peer_rate:,.0f}; about 4 million"
        measured = f"{rate / peer_rate:.0f} times ({rate / 1e6:.1f} million)"
        report(f"updates a second, 4-8-3, {name}", target, measured, rate >= 500 * peer_rate)

    def calls_a_second(model, count):
        model.partial_fit(X[:100], y[:100], classes=[0, 1, 2])
        samples = [(X[i : i + 1], y[i : i + 1]) for i in range(count)]
        return count / seconds(lambda: [model.partial_fit(*sample) for sample in samples])

    rate, peer_rate = (
        calls_a_second(GBPNClassifier(), 50_000),
        calls_a_second(MLPClassifier(), 2000),
    )
    target = f"20 times MLPClassifier's {peer_rate:,.0f}"
    measured = f"{rate / peer_rate:.0f} times ({rate:,.0f})"
    report("one-sample partial_fit calls a second", target, measured, rate >= 20 * peer_rate)


if __name__ == "__main__":
    GBPNClassifier().fit(*IRIS)  # compiles
    header("what", "target", "measured", "met")
    with threadpool_limits(1):
        examples()
        tables()
        warnings.simplefilter("ignore", ConvergenceWarning)  # one pass is all that is timed
        updates()
