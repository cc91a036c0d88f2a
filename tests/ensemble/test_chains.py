"""The two Markov chains, against answers that are known without them."""

from itertools import islice

import numpy as np
import pytest
from scipy import optimize, stats

from neuraldensity.ensemble import logsplines as ramps
from neuraldensity.ensemble import mixtures as bells
from neuraldensity.ensemble.cells import Cells

EDGES = np.linspace(-4, 4, 81)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2


def cells_of(counts):
    return Cells(EDGES, MIDDLES, np.diff(EDGES) * counts.sum(), counts, (False, False))


NO_EVIDENCE = cells_of(np.full(80, 1e-14))


def test_without_data_the_number_of_ramps_follows_its_geometric_prior():
    chain = ramps.networks(NO_EVIDENCE, 1000, 0, np.random.default_rng(0))
    hidden = np.array([len(units) - ramps.DIRECT for units, _ in islice(chain, 1000)])
    assert hidden.mean() == pytest.approx(ramps.UNIT_ODDS / (1 - ramps.UNIT_ODDS), rel=0.2)


def test_without_data_the_number_of_bells_follows_its_geometric_prior():
    chain = bells.networks(NO_EVIDENCE, 200, np.random.default_rng(0))
    counts = np.array([len(units) for units in islice(chain, 2000)])
    assert counts.mean() == pytest.approx(1 / (1 - bells.UNIT_ODDS), rel=0.15)


def test_a_ramp_networks_weights_are_the_poisson_regressions():
    counts = np.histogram(stats.laplace.rvs(size=20_000, random_state=0), EDGES)[0].astype(float)
    cells = cells_of(counts)
    units, _ = next(ramps.networks(cells, 400, 20, np.random.default_rng(0)))
    centres, widths = units[ramps.DIRECT :, :2].T
    t = np.sign(centres) * (MIDDLES[:, None] - centres) / widths
    x = np.c_[MIDDLES[:, None] ** [0, 1, 2], np.where(t > 1, t, np.maximum(t + 1, 0) ** 2 / 4)]

    def cost(w):
        return cells.exposure @ np.exp(x @ w) - counts @ x @ w

    # The prior holds each weight back from the best by about half a unit of log-likelihood.
    weights = units[:, ramps.WEIGHT]
    assert cost(weights) - optimize.minimize(cost, weights).fun < len(weights)


@pytest.mark.parametrize("shape", range(len(bells.SHAPE_COUNTS)))
def test_every_shape_of_bell_has_one_area_and_about_one_mean_and_deviation(shape):
    u, height = np.linspace(-20, 20, 4001), np.zeros((1, 4001))
    bells.outputs(np.array([[1.0, 0.8, 1.0, shape]]), np.array([0, 1]), u, height, np.empty(4001))
    mass = height[0] * 0.01 / np.sqrt(2 * np.pi)
    assert mass.sum() == pytest.approx(1, abs=1e-6)
    assert (mass @ u, np.sqrt(mass @ (u - 1) ** 2)) == pytest.approx((1, 0.8), abs=0.12)
