"""A last correction, for data with more detail than the models can hold, such as fifty peaks.

A cell's true mass is its fitted mass times a gamma variable of mean one. The gamma's shape is one
of a few, whose frequencies are learned by EM: the Poisson-gamma model of empirical Bayes (Clayton
and Kaldor 1987).
"""

import numpy as np
from scipy.special import gammaln, softmax

from neuraldensity.numerics.arrays import Array

SHAPES = np.array([1e7, 1000, 100, 10, 1, 0.1])[:, None]  # the first says that the fit is right
ROUNDS = 15
CONVINCING = 100  # the log-likelihood that the correction must gain
TINY = 1e-9  # keeps logarithms finite


def corrections(counts: Array, expected: Array) -> tuple[Array, Array] | None:
    """For each cell, a factor on the density, and the factor's relative error.

    None if the counts agree with the fit, as they nearly always do.
    """
    heard, assumed = counts + SHAPES, expected + TINY + SHAPES
    logs = gammaln(heard) - gammaln(SHAPES) + SHAPES * np.log(SHAPES) - heard * np.log(assumed)
    logs -= logs[0]
    best = logs.max(axis=0)
    likelihoods = np.exp(logs - best)
    frequencies = np.full(len(SHAPES), 1 / len(SHAPES))
    for _ in range(ROUNDS):
        frequencies *= (likelihoods / (frequencies @ likelihoods)).mean(axis=1)
        frequencies += TINY
    if np.sum(best + np.log(frequencies @ likelihoods)) < CONVINCING:
        return None
    belief = softmax(logs + np.log(frequencies)[:, None], axis=0)
    means = heard / assumed
    factors = (belief * means).sum(axis=0)
    variances = (belief * (means / assumed + (means - factors) ** 2)).sum(axis=0)
    return factors, np.sqrt(variances) / factors
