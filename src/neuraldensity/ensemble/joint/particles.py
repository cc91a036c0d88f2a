"""Weighted draws of the other columns, for a few rows of given ones, by importance sampling.

Each member of the blend proposes. A Gaussian mixture's conditional is exact, and finds a narrow
target wherever its column lies. A chain follows curves better, but sees only its earlier columns.
Every draw is weighed against the mean of all the proposals (Veach and Guibas 1995).
"""

import numpy as np
from scipy.special import logsumexp, softmax

from neuraldensity.data.inputs import child_generators
from neuraldensity.ensemble.joint.gaussian_mixtures import GaussianMixture, inside
from neuraldensity.ensemble.joint.model import CHUNK, Joint, in_chunks
from neuraldensity.numerics.arrays import Array, Mask

MOST_EFFORT = 8  # times the wanted draws, for a row whose weights stay uneven
FEWEST_EFFECTIVE = 100  # far from the data, weights are flattened until they are worth this many
LOWEST_LOG = -1e5  # where every density has underflowed


def _from_mixture(
    mixture: GaussianMixture, row: Array, free: Mask, count: int, rng: np.random.Generator
) -> Array:
    weights, means, roots = mixture.given(row[None], free)
    z = np.tile(row, (count, 1))
    z[:, free] = GaussianMixture(weights[:, 0], means[..., 0], roots).draws(count, rng)
    return z


def _batch(joint: Joint, row: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draws in z that complete the NaNs of `row`, and the logs of their weights."""
    free = np.isnan(row)
    each = count // (len(joint.mixtures) + len(joint.chains))
    z = np.vstack(
        [_from_mixture(mixture, row, free, each, rng) for mixture in joint.mixtures]
        + [chain.completed(np.tile(row, (each, 1)), rng) for chain in joint.chains]
    )
    z = z[inside(z, joint.box)]
    members, proposals = [], []
    for mixture in joint.mixtures:
        members.append(mixture.logpdf(z))
        evidence = mixture.of_columns(np.flatnonzero(~free)).logpdf(row[None, ~free])
        proposals.append(members[-1] - evidence)
    for chain in joint.chains:
        terms = chain.log_terms(z)
        members.append(terms.sum(axis=0))
        proposals.append(terms[free[chain.order]].sum(axis=0))
    logs = joint.blend(np.full(len(z), -np.inf), members) - logsumexp(proposals, axis=0)
    return z, np.fmax(logs, LOWEST_LOG)


def _effective(logs: Array) -> float:
    return float(1 / np.square(softmax(logs)).sum())


def _for_row(
    joint: Joint, row: Array, wanted: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    draws, logs = [], np.empty(0)
    for _ in range(MOST_EFFORT * -(-wanted // CHUNK)):
        z, more = _batch(joint, row, min(wanted, CHUNK), rng)
        draws.append(z)
        logs = np.r_[logs, more]
        if _effective(logs) >= wanted:
            break
    while _effective(logs) < min(FEWEST_EFFECTIVE, len(logs) / 2):
        logs /= 2
    return np.vstack(draws), softmax(logs)


def particles(
    joint: Joint, rows: Array, wanted: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Completions of each of `rows` in z, worth `wanted` draws. A row's weights sum to one."""
    generators = child_generators(rng, len(rows))

    def complete(one: slice) -> tuple[Array, Array]:
        return _for_row(joint, rows[one.start], wanted, generators[one.start])

    draws, weights = zip(*in_chunks(complete, len(rows), 1))
    return np.vstack(draws), np.concatenate(weights)
