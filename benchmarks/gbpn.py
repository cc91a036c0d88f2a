"""GBPNClassifier beside scikit-learn's MLPClassifier: accuracy and speed, on one thread."""

import warnings

import numpy as np
from reporting import duration, header, row, seconds
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from neuraldensity import GBPNClassifier
from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES
from neuraldensity.companion.lessons.gbpn_mixtures.study import paper_network

IRIS = datasets.load_iris(return_X_y=True)
TABLES = {  # with how often the five folds are repeated
    "iris": (IRIS, 5),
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


def converged_mlp(random_state):
    return make_pipeline(StandardScaler(), MLPClassifier(max_iter=5000, random_state=random_state))


def cross_validate(make, X, y, repeats):
    """Mean log-loss and seconds a fit."""
    rows = []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for seed, (train, test) in enumerate(folds.split(X, y)):
        model = make(random_state=seed)
        took = seconds(model.fit, X[train], y[train])
        p = model.predict_proba(X[test])
        rows.append((log_loss(y[test], p), took))
    return np.mean(rows, axis=0)


def examples():
    header("mean G of ten runs of a million samples", "last weights", "`average=True`")
    for number, source in EXAMPLES.items():
        measures = np.zeros((10, 2))
        for seed, pair in enumerate(measures):
            model = GBPNClassifier.from_paper(average=True, random_state=seed)
            model.set_params(**paper_network(number))
            model.partial_fit(*source.sample(1_000_000, [seed, 1]))
            for column, average in enumerate([False, True]):
                log_p = model.set_params(average=average).predict_log_proba(source.nodes)
                pair[column] = source.kullback_leibler(log_p)
        row(f"Example {number}", *(f"{mean:.4f}" for mean in measures.mean(axis=0)))


def tables():
    header("table", "log-loss", "MLPClassifier's", "fit", "MLPClassifier's")
    for name, (data, repeats) in TABLES.items():
        loss, took = cross_validate(GBPNClassifier, *data, repeats)
        peer_loss, peer_took = cross_validate(converged_mlp, *data, repeats)
        row(name, f"{loss:.3f}", f"{peer_loss:.3f}", duration(took), duration(peer_took))


def updates():
    def report(what, rate, peer_rate):
        row(what, f"{rate:,.0f}", f"{peer_rate:,.0f}", f"{rate / peer_rate:.0f}")

    header("a second", "GBPNClassifier", "MLPClassifier", "ratio")
    rows = np.random.default_rng(0).integers(150, size=2_000_000)
    X, y = StandardScaler().fit_transform(IRIS[0])[rows], IRIS[1][rows]
    peer = MLPClassifier((8,), "logistic", solver="sgd", batch_size=1, momentum=0, max_iter=1)
    peer_rate = 10_000 / seconds(peer.fit, X[:10_000], y[:10_000])
    for name, make in {"Eq. 10": GBPNClassifier.from_paper, "defaults": GBPNClassifier}.items():
        make(n_updates=1).fit(*IRIS)  # compiles
        rate = len(X) / seconds(make(hidden_layer_sizes=(8,)).partial_fit, X, y)
        report(f"updates of a 4-8-3 network, {name}", rate, peer_rate)

    def calls_a_second(model, count):
        model.partial_fit(X[:100], y[:100], classes=[0, 1, 2])
        samples = [(X[i : i + 1], y[i : i + 1]) for i in range(count)]
        return count / seconds(lambda: [model.partial_fit(*sample) for sample in samples])

    rates = calls_a_second(GBPNClassifier(), 50_000), calls_a_second(MLPClassifier(), 2000)
    report("one-sample `partial_fit` calls", *rates)


if __name__ == "__main__":
    GBPNClassifier().fit(*IRIS)  # compiles
    with threadpool_limits(1):
        examples()
        tables()
        warnings.simplefilter("ignore", ConvergenceWarning)  # one pass is all that is timed
        updates()
