"""A last correction, for data with more detail than the networks can hold, such as fifty peaks."""

import numpy as np
from scipy.special import gammaln, logsumexp, softmax

from neuraldensity.numerics.arrays import Array

# A cell's true mass is its fitted mass times a gamma variable of mean one, of one of these shapes.
SHAPES = np.array([1e7, 1000, 100, 10, 1, 0.1])[:, None]
CONVINCING = 15  # the log-likelihood that the correction must gain


def corrections(counts: Array, expected: Array) -> Array:
    """For each cell, a factor on the density and the factor's relative error, by empirical Bayes.

    Empty if the counts agree with the fit, as they nearly always do.
    """
    expected = expected + 1e-9
    logs = gammaln(counts + SHAPES) - gammaln(SHAPES) + SHAPES * np.log(SHAPES)
    logs -= (counts + SHAPES) * np.log(expected + SHAPES)
    logs -= logs[0]
    shares = np.full(SHAPES.shape, 1 / len(SHAPES))
    for _ in range(15):
        belief = softmax(logs + np.log(shares), axis=0)
        shares = belief.mean(axis=1, keepdims=True) + 1e-9
    if logsumexp(logs, b=shares, axis=0).sum() < CONVINCING:
        return np.empty((2, 0), dtype=np.float32)
    means = (counts + SHAPES) / (expected + SHAPES)
    factors = (belief * means).sum(axis=0)
    variances = (belief * (means / (expected + SHAPES) + (means - factors) ** 2)).sum(axis=0)
    return np.array([factors, np.sqrt(variances) / factors], dtype=np.float32)
