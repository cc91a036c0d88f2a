"""The two Markov chains, against answers that are known without them."""

import numpy as np
import pytest
from scipy import optimize, stats

from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.logsplines import chain as logsplines
from neuraldensity.ensemble.logsplines import units, weights
from neuraldensity.ensemble.mixtures import chain as mixtures
from neuraldensity.ensemble.mixtures import components, moves
from neuraldensity.ensemble.schedule import Schedule

EDGES = np.linspace(-4, 4, 161)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2


def cells_of(counts, bounded=False):
    exposure = np.diff(EDGES) * counts.sum()
    return Cells(EDGES, MIDDLES, exposure, counts, (bounded, bounded), (-4.0, 4.0))


NO_EVIDENCE = cells_of(np.full(len(MIDDLES), 1e-14))


def sizes_without_data(chain):
    return chain.sample(NO_EVIDENCE, Schedule(2000, 20, 400.0), MIDDLES, np.random.default_rng(0))


def test_without_data_the_number_of_hidden_units_follows_its_geometric_prior():
    mean = units.UNIT_ODDS / (1 - units.UNIT_ODDS)
    assert sizes_without_data(logsplines).sizes.mean() == pytest.approx(mean, rel=0.15)


def test_without_data_the_number_of_components_follows_its_geometric_prior():
    mean = 1 / (1 - components.COMPONENT_ODDS)
    assert sizes_without_data(mixtures).sizes.mean() == pytest.approx(mean, rel=0.1)


def test_the_weights_and_their_evidence_are_those_of_a_poisson_regression():
    counts = np.histogram(stats.laplace.rvs(size=5000, random_state=0), EDGES)[0].astype(float)
    cells, shape = cells_of(counts), (5, len(MIDDLES))
    design, fit, scratch = (
        kind.empty(*shape) for kind in (weights.Design, weights.Fit, weights.Scratch)
    )
    design.units["kind"] = units.CONSTANT, units.LINEAR, units.SQUARE, units.RAMP, units.LOW_EDGE
    design.units["is_on"], design.units["spread"], design.units["width"] = 1, 2.0, 0.5
    design.units["centre"][3:] = 0.1, -4.5
    for row in range(5):
        weights.activate(cells, design, row)
    evidence = weights.refit(cells, design, fit, 5, -np.inf, scratch)

    t = (MIDDLES - 0.1) / 0.5
    ramp = np.where(t > 1, t, np.maximum(t + 1, 0) ** 2 / 4)
    x = np.c_[MIDDLES[:, None] ** [0, 1, 2], ramp, np.log((MIDDLES + 5) / 5)]

    def cost(w):
        return cells.exposure @ np.exp(x @ w) - counts @ x @ w + w @ w / 8

    best = optimize.minimize(cost, fit.weights)
    precision = x.T * (cells.exposure * np.exp(x @ best.x)) @ x + np.eye(5) / 4
    penalty = np.linalg.slogdet(4 * precision)[1] / 2
    assert cost(fit.weights) == pytest.approx(best.fun, abs=0.05)
    assert evidence.laplace == pytest.approx(-best.fun - penalty, abs=0.1)

    variances = np.empty(len(MIDDLES))
    weights.fill_variances(design, fit, 5, scratch, np.empty(shape), variances)
    np.testing.assert_allclose(variances, np.diag(x @ np.linalg.solve(precision, x.T)), rtol=0.05)


@pytest.mark.parametrize("shape", range(len(components.SHAPES)))
def test_every_shape_of_bell_has_one_area_and_about_one_mean_and_deviation(shape):
    u, height = np.linspace(-20, 20, 4001), np.zeros(4001)
    bell = np.array([(shape, 1.0, 0.8, 1.0)], components.COMPONENT)[0]
    components.fill_outputs(bell, u, height)
    mass = height * 0.01 / np.sqrt(2 * np.pi)
    assert mass.min() >= 0 and mass.sum() == pytest.approx(1, abs=1e-6)
    assert (mass @ u, np.sqrt(mass @ (u - 1) ** 2)) == pytest.approx((1, 0.8), abs=0.1)


def test_a_split_undoes_a_merge():
    rows = np.zeros(moves.ROWS, components.COMPONENT)
    rows[:2] = [(0, -1.0, 0.4, 1.0), (0, 2.0, 0.9, 3.0)]
    split = moves._combine(rows[0], rows[1], rows[2])
    assert (rows[2]["centre"], rows[2]["weight"]) == pytest.approx((1.25, 4))
    prior = components.Prior(-4.0, 4.0, 0.0, 1.0, np.ones(len(components.SHAPES)))
    moves._divide(prior, rows, 2, split, np.random.default_rng(0))
    again = rows[[moves.FIRST_NEW, moves.SECOND_NEW]]
    np.testing.assert_allclose(again.tolist(), rows[:2].tolist())
