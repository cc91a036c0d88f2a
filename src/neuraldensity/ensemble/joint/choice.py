"""Choose each column's coordinate: a gentle bend, or scores that follow its own curve.

Scores hold shapes that no smooth model learns, but they bend a straight relation between columns.
So a column gets them only if a trial mixture misses its shape, and only if held-out rows then gain.
"""

import numpy as np
from scipy.special import logsumexp

from neuraldensity.data.frame import Frame
from neuraldensity.data.sample import SUMMARY_ROWS, Sample
from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.coordinates import Bend, Coordinate, Scores
from neuraldensity.ensemble.joint.folds import Fold
from neuraldensity.ensemble.joint.gaussian_mixtures import GaussianMixture
from neuraldensity.ensemble.joint.readings import Reading
from neuraldensity.ensemble.joint.stacking import (
    blended,
    held_weights,
    mixture_ladder,
    robust_mean,
    stack,
)
from neuraldensity.ensemble.joint.training import Space, trial
from neuraldensity.ensemble.marginal import Marginal
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import Workers

REACH_ROWS, LEAST_REACH = (
    0.2,
    1e-3,
)  # a coordinate goes straight where so many rows, or mass, remain
MISFIT_DRAWS, MISFIT_BINS = 20_000, 100
MISFIT = 0.01  # the Kullback-Leibler divergence from a column's own curve that is let pass
CURVE_OPTIMISM = 4.0  # in ln p of all rows: a column's own curve has seen the held-out ones


def _tail(curve: Marginal) -> float:
    return min(REACH_ROWS / curve.n_effective, LEAST_REACH)


def _bends(sample: Sample, curves: list[Marginal], rng: np.random.Generator) -> list[Bend]:
    pilot = sample.thinned(SUMMARY_ROWS)
    frame = Frame.gaussian(pilot.jittered(rng), pilot.weights.copy(), pilot.n_effective, mix=False)
    reaches = np.array([curve.ppf(np.array([_tail(curve), 1 - _tail(curve)])) for curve in curves])
    return list(
        map(Bend, frame.centre, frame.knee, frame.shift, frame.matrix.diagonal(), *reaches.T)
    )


def _misfit(curve: Marginal, draws: Array) -> float:
    """The divergence of the draws' histogram from the curve, on bins of equal mass."""
    counts, _ = np.histogram(curve.cdf(draws), MISFIT_BINS, range=(0, 1))
    heights = (counts + 0.5) / np.mean(counts + 0.5)  # half a draw, so that no bin is empty
    return float(-np.log(heights).mean())


def _tried(
    coordinates: list[Coordinate],
    space: Space,
    folds: list[Fold],
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[float, GaussianMixture]:
    """The held-out ln p of a quick blend, in the data's units, and the blend's mixture."""
    d, in_z = len(coordinates), [fold.in_coordinates(coordinates, rng) for fold in folds]
    candidates = mixture_ladder(in_z, space.box, 1, rng, workers)
    links = trial(np.arange(d), range(d), in_z, space, rng, workers)
    logs = np.array([*(each.logs for each in candidates), sum(link.logs for link in links)])
    shares = stack(logs, held_weights(folds))
    held_out = np.vstack([fold.untied[fold.held_out] for fold in folds])
    blend = logsumexp(logs, axis=0, b=shares[:, None]) + change.log_jacobian(coordinates, held_out)
    return robust_mean(blend, folds), blended(candidates, shares[:-1])


def choose_coordinates(
    sample: Sample,
    curves: list[Marginal],
    folds: list[Fold],
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[list[Coordinate], Space]:
    """`folds` are in the data's units. A point mass always needs scores, to stay exact."""
    bends = _bends(sample, curves, rng)

    def space(coordinates: list[Coordinate]) -> Space:
        readings = list(map(Reading.of, sample.columns, coordinates, bends))
        return Space(change.box_of(coordinates, sample.support), readings)

    gentle: list[Coordinate] = [
        Scores.of(curve, _tail(curve)) if len(curve.masses.values) else bend
        for curve, bend in zip(curves, bends)
    ]
    score, mixture = _tried(gentle, space(gentle), folds, rng, workers)
    draws = change.inverse(gentle, mixture.sample(MISFIT_DRAWS, space(gentle).box, rng))
    scored, needed_gain = list(gentle), 0.0
    for j, curve in enumerate(curves):
        optimism = CURVE_OPTIMISM / curve.n_effective
        if isinstance(gentle[j], Bend) and _misfit(curve, draws[:, j]) > MISFIT + optimism:
            scored[j] = Scores.of(curve, _tail(curve))
            needed_gain += optimism
    if needed_gain and _tried(scored, space(scored), folds, rng, workers)[0] > score + needed_gain:
        return scored, space(scored)
    return gentle, space(gentle)
