"""The mean of the sampled logsplines and mixtures, and how far they disagree.

Within a kind the mean is Bayesian model averaging. The two kinds have no common prior, so they are
weighed by how well each predicts a row left out, which a harmonic mean over the chain's models
estimates (Gelfand, Dey and Chang 1992).
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from neuraldensity.data.inputs import child_generators
from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.logsplines import chain as logsplines
from neuraldensity.ensemble.mixtures import chain as mixtures
from neuraldensity.ensemble.schedule import Schedule
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import subdivided

PARTS = 4  # the grid cuts each cell into this many
SIMPSON = np.array([1, 4, 2, 4, 1]) / 12
FLOOR = 0.005  # of one row, spread over all the cells, so that no gap is impossible
LARGEST_RISE = 0.7  # of ln f between two cells' middles, above the higher of them
LARGEST_VARIANCE = 3.0  # beyond this Laplace's method says nothing of a row left out
TEMPERATURE = 2.5  # the advantage is noisy, so the worse kind keeps some share
# The log-odds for logsplines before that is heard. They have units for a bound.
FAVOUR, FAVOUR_AT_A_BOUND = 0.7, 1.5


class Average(NamedTuple):
    grid: Array  # in u
    heights: Array  # the density of u on the grid
    errors: Array  # the relative standard error of its square root


def cell_masses(heights: Array, edges: Array) -> Array:
    """The integral over each cell, of heights along the last axis."""
    last = heights.shape[-1] - PARTS
    means = sum(rule * heights[..., k : last + k : PARTS] for k, rule in enumerate(SIMPSON))
    return means * np.diff(edges)


def average_models(cells: Cells, rng: np.random.Generator) -> Average:
    n, grid = float(cells.counts.sum()), subdivided(cells.edges, PARTS)
    schedule = Schedule.for_size(n)
    first_rng, second_rng = child_generators(rng, 2)
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(mixtures.sample, cells, schedule, grid, second_rng)
        splines = logsplines.sample(cells, schedule, grid, first_rng)
        logs = _without_spikes(splines.logs)
        spline_heights = _normalised(np.exp(logs - logs.max(axis=1, keepdims=True)), cells)
        mixture_heights = _normalised(later.result().heights, cells)

    floor = FLOOR / (n + 1) / (cells.edges[-1] - cells.edges[0])
    variances = np.minimum(splines.variances, LARGEST_VARIANCE)
    spline_score = _left_out_score(cells, spline_heights + floor, variances)
    advantage = spline_score - _left_out_score(cells, mixture_heights + floor, 0.0)
    share = expit(advantage / TEMPERATURE + (FAVOUR_AT_A_BOUND if any(cells.bounded) else FAVOUR))

    mean = share * spline_heights.mean(axis=0) + (1 - share) * mixture_heights.mean(axis=0) + floor
    spline_ratios = spline_heights / mean
    between = share * _spread(spline_ratios) + (1 - share) * _spread(mixture_heights / mean)
    # The logsplines' weights were integrated out, so their doubt is added. A root halves an error.
    within = (spline_ratios[:, PARTS // 2 :: PARTS] * variances).mean(axis=0) / 4
    return Average(grid, mean, np.sqrt(between + share * np.interp(grid, cells.middles, within)))


def _without_spikes(logs: Array) -> Array:
    """The likelihood sees only the cells' middles, so a model could soar between them."""
    middles = np.pad(logs[:, PARTS // 2 :: PARTS], ((0, 0), (1, 1)), "edge")
    ceilings = np.maximum(middles[:, :-1], middles[:, 1:]) + LARGEST_RISE
    return np.minimum(logs, ceilings[:, (np.arange(logs.shape[1]) + PARTS // 2) // PARTS])


def _spread(ratios: Array) -> Array:
    """The variance of the roots of the models' ratios to the mean.

    A slow chain both hides some of it and misplaces the mean, each by about the variance between
    its two halves.
    """
    errors = np.sqrt(ratios) - 1
    first, second = (half.mean(axis=0) for half in np.array_split(errors, 2))
    return np.mean(errors**2, axis=0) + (first - second) ** 2


def _normalised(heights: Array, cells: Cells) -> Array:
    return heights / cell_masses(heights, cells.edges).sum(axis=1, keepdims=True)


def _left_out_score(cells: Cells, heights: Array, variances: Array | float) -> float:
    """The log-likelihood of each row under the models that the other rows would have given."""
    densities = cell_masses(heights, cells.edges) / np.diff(cells.edges)
    densities /= (densities @ cells.exposure)[:, None]
    surprises = np.exp(variances) / densities  # the first factor: what the row did to the weights
    return -float(cells.counts @ np.log(surprises.mean(axis=0)))
