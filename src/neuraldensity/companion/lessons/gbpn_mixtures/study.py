"""Runs of the paper's algorithm on sources whose true class probabilities are known."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_expit

from neuraldensity import mlp
from neuraldensity.companion.lessons.gbpn_mixtures.examples import EXAMPLES, LabelledMixture
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.random_signs import add_random_signs
from neuraldensity.papers import gbpn

Parameters = dict[str, Any]  # of GBPNClassifier.from_paper

LOCAL: Parameters = {"noise": 0.0, "bound": None}
RULES: dict[str, Parameters] = {"global rule": {}, "local rule": LOCAL}
ONE_NODE: Parameters = {"hidden_layer_sizes": ()}
LOW_GROUND = 0.1  # a true probability below this counts as low


class Run(NamedTuple):
    """The final model, and the weights and the measure G at each checkpoint."""

    model: GBPNClassifier
    weights: Array
    measure: Array


def checkpoints(n: int, count: int = 50) -> Indices:
    """Sample counts from 10 to `n`, evenly spaced on a logarithmic axis."""
    return np.unique(np.geomspace(10, n, count).round().astype(int))


def paper_network(example: int) -> Parameters:
    """A single node for Example 1, and four hidden units for the others."""
    return ONE_NODE if example == 1 else {}


def follow(
    model: GBPNClassifier, X: Array, y: Indices, stops: Iterable[int]
) -> Iterator[GBPNClassifier]:
    """Stream the data through `model`, and yield it at each of the sample counts."""
    model.partial_fit(X[:1], y[:1], classes=[0, 1])
    seen = 1
    for stop in stops:
        yield model.partial_fit(X[seen:stop], y[seen:stop])
        seen = stop


def network_measure(network: mlp.Network, source: LabelledMixture) -> float:
    """G, for a network with one output bit."""
    return source.kullback_leibler(log_expit(mlp.predict(network, source.nodes) * [-1, 1]))


def record(
    model: GBPNClassifier, source: LabelledMixture, X: Array, y: Indices, stops: Indices
) -> Run:
    weights, measures = [], []
    for _ in follow(model, X, y, stops):
        weights.append(model.network_.weights.copy())
        measures.append(network_measure(model.network_, source))
    return Run(model, np.array(weights), np.array(measures))


def compare(
    seed: int,
    source: LabelledMixture,
    stops: Indices,
    rules: Mapping[str, Parameters] = RULES,
    **shared: Any,
) -> dict[str, Run]:
    """A run of each rule, on the same samples and from the same start."""
    X, y = source.sample(stops[-1], [seed, 1])
    models = {
        name: GBPNClassifier.from_paper(random_state=seed, **(shared | terms))
        for name, terms in rules.items()
    }
    return {name: record(model, source, X, y, stops) for name, model in models.items()}


def run(seed: int, source: LabelledMixture, stops: Indices, **parameters: Any) -> Run:
    """One run of the paper's algorithm."""
    return compare(seed, source, stops, {"only": parameters})["only"]


def four_examples(seed: int, stops: Indices) -> dict[int, dict[str, Run]]:
    return {k: compare(seed, source, stops, **paper_network(k)) for k, source in EXAMPLES.items()}


def node_path(seed: int, source: LabelledMixture, stops: Indices, **parameters: Any) -> Array:
    """The slope and bias of a single node at each checkpoint."""
    model = GBPNClassifier.from_paper(random_state=seed, **ONE_NODE, **parameters)
    X, y = source.sample(stops[-1], [seed, 1])
    return np.array([each.network_.weights.copy() for each in follow(model, X, y, stops)])


def after_a_swap(seed: int, source: LabelledMixture, stops: Indices) -> dict[str, Array]:
    """For each rule, G at each checkpoint, then at each again after the classes change places."""
    swapped = source.swapped()
    X, y = swapped.sample(stops[-1], [seed, 2])
    return {
        name: np.append(before.measure, record(before.model, swapped, X, y, stops).measure)
        for name, before in compare(seed, source, stops).items()
    }


def with_a_bad_teacher(seed: int, source: LabelledMixture, n: int, share_wrong: float) -> float:
    """The excess error on true labels, after learning from labels of which some are flipped."""
    X, y = source.sample(n, [seed, 1])
    wrong = np.random.default_rng([seed, 2]).random(n) < share_wrong
    model = GBPNClassifier.from_paper(random_state=seed).partial_fit(X, np.where(wrong, 1 - y, y))
    return source.excess_error(model)


def samples_needed(measures: Array, stops: Indices, level: float) -> Array:
    """For each run's row of G, the first checkpoint at which it is below `level`, or NaN."""
    below = measures < level
    return np.where(below.any(axis=1), stops[below.argmax(axis=1)], np.nan)


def low_ground_ratios(model: GBPNClassifier, source: LabelledMixture) -> Array:
    """The mean error where Q is low, over the mean elsewhere: of P, and of ln P."""
    truth = source.posterior(source.nodes)
    log_p, low = model.predict_log_proba(source.nodes)[:, 1], truth < LOW_GROUND
    errors = abs(np.array([np.exp(log_p) - truth, log_p - np.log(truth)]))
    return errors[:, low].mean(axis=1) / errors[:, ~low].mean(axis=1)


def package_signs(seed: int, n_steps: int, n_weights: int) -> Array:
    """The signs of the kicks that `papers.gbpn.learn` draws from `seed`, a row for each step."""
    signs = np.zeros((n_steps, n_weights))
    for step, row in enumerate(signs, start=1):
        add_random_signs(row, 1.0, seed, step)
    return signs


def package_weights(
    start: Array, x: Array, y: Indices, seed: int, eta: float, sigma: float, w_max: float
) -> Array:
    """Where `papers.gbpn.learn` takes the lesson's network from the weights `start`."""
    n_hidden = len(start) // 3
    network = mlp.Network(np.array([1, n_hidden, 1]), start.copy())
    rule = gbpn.Rule(eta, sigma, sigma, 1.0, float(w_max), 1.0, 2)
    samples = gbpn.Samples(x.reshape(-1, 1).copy(), y.copy(), np.array([[0.0], [1.0]]), gbpn.BITS)
    gbpn.learn(network, rule, samples, np.arange(len(x)), seed, 0)
    return network.weights
