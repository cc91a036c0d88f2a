"""Weight decay, which is a Gaussian prior on the weights, and how held-out rows set its strength.

Each weight shrinks by the fraction b * rate at every sample. A prior of strength s on a table of n
rows gives rates near s / n. Biases do not decay.
"""

import numpy as np
from scipy.special import softmax

from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array, Indices

LATER_LAYERS = 0.3  # their rate, over the first layer's: it is the first that fits noise
RELEVANCE_FLOOR = 0.5  # so that an unused column decays three times as fast as an average one
NO_USE = 1e-12  # keeps relevance defined while all weights are zero

RESPONSE = 4.0  # the change in ln(strength) for each unit of overconfidence
LOG_CHANGE_LIMITS = (-0.3, 0.7)  # in one stage, the strength loses a quarter or doubles at most
DAMPING = 50.0  # curvature added to the Newton step, so that a few held-out rows move it little
LEAST_HEADROOM = 3.0  # the factor by which the strength may always grow


def rates(network: Network, typical: float, relevance: Array | float = 1.0) -> Array:
    """Each weight's rate of decay, which is highest for the inputs of least `relevance`."""
    result = network._replace(weights=np.zeros_like(network.weights))
    first, *later = result.layers()
    first[:-1] = typical * (1 + RELEVANCE_FLOOR) / (relevance + RELEVANCE_FLOOR)
    for layer in later:
        layer[:-1] = LATER_LAYERS * typical
    return result.weights


def input_relevance(network: Network) -> Array:
    """The mean square of each input's weights, over that of all inputs. Shape (inputs, 1)."""
    use = (network.layers()[0][:-1] ** 2).mean(axis=1, keepdims=True) + NO_USE
    return use / use.mean()


def overconfidence(scores: Array, truth: Indices, weights: Array) -> float:
    """The fraction by which the scores should shrink: one Newton step on their log-loss.

    `scores` has rows on its first axis and classes on its last.
    """
    probabilities = softmax(scores, axis=-1)
    gaps = scores - (probabilities * scores).sum(axis=-1, keepdims=True)
    slope = -weights @ np.take_along_axis(gaps, truth[..., None], axis=-1)[..., 0]
    curvature = weights @ (probabilities * gaps**2).sum(axis=-1)
    return float(slope.sum() / (curvature.sum() + DAMPING))


def next_strength(strength: float, excess: float, least: float, n_columns: int) -> float:
    """A stronger prior after a stage whose overconfidence was `excess`, or a weaker if negative."""
    # Few columns overfit little, and a strong decay would only straighten their boundaries.
    greatest = least * max(LEAST_HEADROOM, (n_columns / 2) ** 3)
    wanted = strength * np.exp(np.clip(RESPONSE * excess, *LOG_CHANGE_LIMITS))
    return float(np.clip(wanted, least, greatest))
