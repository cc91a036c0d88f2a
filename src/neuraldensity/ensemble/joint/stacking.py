"""Gaussian mixtures of growing size, and the shares in a blend that suit held-out rows best.

Source: Smyth and Wolpert (1999), stacked density estimation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from neuraldensity.data.inputs import child_generators
from neuraldensity.data.sample import kish
from neuraldensity.ensemble.joint.folds import Fold
from neuraldensity.ensemble.joint.gaussian_mixtures import GaussianMixture, fit_gaussian_mixture
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import Workers

SIZES = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60)  # tried in turn,
PATIENCE = 2  # until this many have been worse than the best
ROWS_PER_COMPONENT = 5  # at least
MIXTURE_ROWS = 50_000  # more would add little to sixty components
WILD = 30.0  # a held-out row counts as at most this far below the median ln p
STACKING_ROUNDS = 100
LEAST_SHARE = 0.02  # a member with less is not worth its time in every later query
TOKEN_SHARE = 1e-9  # keeps a logarithm finite


class Candidate(NamedTuple):
    """A mixture, with ln p of each fold's held-out rows under the part fitted in that fold."""

    mixture: GaussianMixture
    logs: Array


def held_weights(folds: list[Fold]) -> Array:
    weights = np.concatenate([fold.held_weights for fold in folds])
    return weights / weights.sum()


def robust_mean(logs: Array, folds: list[Fold]) -> float:
    return float(held_weights(folds) @ np.maximum(logs, np.median(logs) - WILD))


def stack(logs: Array, weights: Array) -> Array:
    """The shares that make held-out rows likeliest, by EM. `logs` has a row for each candidate."""
    likelihoods, shares = softmax(logs, axis=0), np.full(len(logs), 1 / len(logs))
    for _ in range(STACKING_ROUNDS):
        shares = shares * (likelihoods @ (weights / (shares @ likelihoods)))
    return shares


def mixture_ladder(
    folds: list[Fold], box: Array, starts: int, rng: np.random.Generator, workers: Workers
) -> list[Candidate]:
    def fit(fold: Fold, size: int, rng: np.random.Generator) -> Candidate:
        rows = fold.taught[:MIXTURE_ROWS]
        shares = fold.weights[rows] / fold.weights[rows].sum()
        data = fold.untied[rows], kish(shares) * shares
        tries = range(starts if size > 1 else 1)
        fits = [fit_gaussian_mixture(*data, size, box, rng, workers) for _ in tries]
        mixture = GaussianMixture.mean(fits)
        return Candidate(mixture, mixture.logpdf(fold.untied[fold.held_out]))

    candidates, scores = [], []
    for size in SIZES:
        generators = child_generators(rng, len(folds))
        mixtures, logs = zip(*workers.map(fit, folds, [size] * len(folds), generators))
        candidates.append(Candidate(GaussianMixture.mean(list(mixtures)), np.concatenate(logs)))
        scores.append(robust_mean(candidates[-1].logs, folds))
        workers.report(1)
        past_the_best = len(scores) - 1 - np.argmax(scores)
        if past_the_best >= PATIENCE or size * ROWS_PER_COMPONENT > len(folds[0].taught):
            break
    return candidates


def blended(candidates: list[Candidate], shares: Array) -> GaussianMixture:
    kept = np.flatnonzero(shares >= min(LEAST_SHARE, shares.max()))
    return GaussianMixture.mean([candidates[i].mixture for i in kept], shares[kept] + TOKEN_SHARE)
