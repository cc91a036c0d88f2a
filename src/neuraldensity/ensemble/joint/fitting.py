"""From a sample of several variables to its density.

Short trials choose the coordinates and the order of the columns. Then Gaussian mixtures of growing
size and a chain of networks are fitted in each fold. Their shares in the blend are those that make
the held-out rows likeliest.
"""

import numpy as np

from neuraldensity.data.sample import Sample, kish
from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.choice import choose_coordinates
from neuraldensity.ensemble.joint.coordinates import Coordinate
from neuraldensity.ensemble.joint.folds import Fold, make_folds
from neuraldensity.ensemble.joint.gaussian_mixtures import GaussianMixture
from neuraldensity.ensemble.joint.model import Background, Joint
from neuraldensity.ensemble.joint.stacking import (
    LEAST_SHARE,
    SIZES,
    TOKEN_SHARE,
    blended,
    held_weights,
    mixture_ladder,
    stack,
)
from neuraldensity.ensemble.joint.training import choose_order, train_chain
from neuraldensity.ensemble.marginal import Marginal
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import Workers

MOST_ROWS = 1_000_000

BACKGROUND_SCALES, BACKGROUND_FREEDOM = 2.0, 4.0  # broad, but with a finite variance
BACKGROUND_ROWS = 0.1  # its share, in rows, on top of what the held-out ones ask for

TRIAL_FOLDS, TRIAL_TAUGHT, TRIAL_HELD = 2, 2000, 900  # few enough rows for the small networks
FEW_NUMBERS = 3000  # with fewer, EM's result depends on its start, and two are averaged
NORMALISING_DRAWS = 400_000  # find the mixtures' mass inside the support to 0.1%


def _background_logs(background: Background, coordinates: list[Coordinate], fold: Fold) -> Array:
    """ln p(z) at the held-out rows of a fold in the data's units."""
    x = fold.untied[fold.held_out]
    return background.logpdf(x) - change.log_jacobian(coordinates, x)


def _thinness(mixture: GaussianMixture) -> float:
    """A typical component's least variance.

    The background's own share is scaled by it, or it would swamp the variance of a tight relation.
    """
    least = mixture.roots.diagonal(axis1=1, axis2=2).min(axis=1) ** 2
    return min(float(np.exp(np.average(np.log(least), weights=mixture.weights))), 1.0)


def fit_joint(
    sample: Sample, curves: list[Marginal], rng: np.random.Generator, progress: bool
) -> Joint:
    """`curves` are the columns' own distributions."""
    sample = sample.merged().thinned(MOST_ROWS)
    in_x = make_folds(sample, rng)
    trials = [fold.thinned(TRIAL_TAUGHT, TRIAL_HELD) for fold in in_x[:TRIAL_FOLDS]]
    with Workers(progress) as workers:
        workers.start_stage("trials", 0)
        coordinates, space = choose_coordinates(sample, curves, trials, rng, workers)
        trials = [fold.in_coordinates(coordinates, rng) for fold in trials]
        order = choose_order(trials, space, rng, workers)

        folds = [fold.in_coordinates(coordinates, rng) for fold in in_x]
        workers.start_stage("mixtures", len(SIZES))
        starts = 2 if sample.points.size < FEW_NUMBERS else 1
        candidates = mixture_ladder(folds, space.box, starts, rng, workers)
        chain, chain_logs = train_chain(order, folds, space, rng, workers)

    scales = BACKGROUND_SCALES * sample.scale
    background = Background(sample.centre, scales, sample.support, BACKGROUND_FREEDOM)
    background_logs = np.concatenate([_background_logs(background, coordinates, f) for f in in_x])
    logs = np.array([background_logs, *(each.logs for each in candidates), chain_logs])
    found = stack(logs, held_weights(folds))

    # The mixture is always kept: conditionals find their way by it.
    mixture = blended(candidates, found[1:-1]).normalised(space.box, NORMALISING_DRAWS, rng)
    chains = [chain] if found[-1] > LEAST_SHARE else []
    background_share = found[0] + BACKGROUND_ROWS * _thinness(mixture) / kish(sample.weights)
    shares = np.array([background_share, found[1:-1].sum() + TOKEN_SHARE, found[-1]])
    shares = shares[: 2 + len(chains)]
    return Joint(coordinates, background, [mixture], chains, shares / shares.sum())
