from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuraldensity import mlp
from neuraldensity.companion.lessons.hmm import model as hmm
from neuraldensity.companion.lessons.hmm import study


def path_probability(chain, emissions, path):
    moves = chain.transitions[path[:-1], path[1:]].prod()
    return chain.initial[path[0]] * moves * emissions[np.arange(len(path)), path].prod()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 3), st.integers(1, 5), st.integers(0, 1000), st.booleans())
def test_against_enumeration_of_paths(states, length, seed, left_to_right):
    rng = np.random.default_rng(seed)
    rows = rng.random((states + 1, states))
    if left_to_right:
        rows = np.vstack([np.eye(states)[0], np.triu(rows[1:])])
    rows /= rows.sum(axis=1, keepdims=True)
    chain, emissions = hmm.Chain(rows[0], rows[1:]), rng.random((length, states))
    paths = np.array(list(product(range(states), repeat=length)))
    chances = np.array([path_probability(chain, emissions, path) for path in paths])

    log_likelihood, slopes = hmm.forward_backward(chain, emissions)
    assert log_likelihood == pytest.approx(np.log(chances.sum()))
    occupancy = np.tensordot(chances / chances.sum(), np.eye(states)[paths], 1)
    assert slopes * emissions == pytest.approx(occupancy)
    assert hmm.viterbi(chain, emissions).tolist() == paths[chances.argmax()].tolist()


def test_gradients_against_finite_differences():
    rng = np.random.default_rng(0)
    network = mlp.Network.random((1, 4, 3), rng, output=mlp.AMPLITUDE)
    sequence = study.simulate(30, rng)[1]

    def criteria(weights):
        moved = network._replace(weights=weights)
        integrals = study.WIDTHS @ mlp.predict(moved, study.NODES)
        log_likelihood = hmm.forward_backward(study.CHAIN, mlp.predict(moved, sequence))[0]
        return np.array([log_likelihood, ((integrals - 1) ** 2).sum() / 2])

    w = network.weights
    slopes = np.array([criteria(w + h) - criteria(w - h) for h in 1e-5 * np.eye(len(w))]) / 2e-5
    uphill = hmm.likelihood_gradient(study.CHAIN, network, sequence)[1]
    penalty = hmm.penalty_gradient(network, study.NODES, study.WIDTHS)[1]
    assert np.column_stack([uphill, penalty]) == pytest.approx(slopes, rel=1e-5, abs=1e-6)


def test_long_sequences_do_not_underflow():
    emissions = np.full((20_000, 3), 1e-200)
    log_likelihood, slopes = hmm.forward_backward(study.CHAIN, emissions)
    assert log_likelihood == pytest.approx(20_000 * np.log(1e-200))
    assert np.allclose(slopes * emissions, 1 / 3)
    assert (hmm.viterbi(study.CHAIN, emissions * [1, 2, 1]) == 1).all()


@pytest.mark.parametrize("algorithm", [hmm.forward_backward, hmm.viterbi])
@pytest.mark.parametrize(
    ("emissions", "message"),
    [([[1, 1]], "3 states"), ([[1, -1, 1]], "negative"), ([[1, 1, 1], [0, 0, 0]], "can emit")],
)
def test_bad_emissions(algorithm, emissions, message):
    with pytest.raises(ValueError, match=message):
        algorithm(study.CHAIN, emissions)


def test_only_the_constrained_network_stays_a_density_and_decodes():
    result = study.trial(0, length=1500, steps=400, rho=3.0)
    assert result.integrals["unconstrained"].min() > 10
    assert result.integrals["constrained"] == pytest.approx(1.1, abs=0.05)
    assert result.accuracy["constrained"] > result.accuracy["unconstrained"] + 0.3
