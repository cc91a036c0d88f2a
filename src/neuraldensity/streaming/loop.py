"""The paper's loop with the defaults' additions: scaled inputs, weighted rows, decay and averaging.

Each sample takes the paper's local step. Whatever else touches every weight is done once a period,
for all the samples since: this is called a sweep.
"""

import math
from typing import NamedTuple

import numpy as np

from neuraldensity.mlp import Network, forward, workspace
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.compilation import compiled, inlined
from neuraldensity.papers.gbpn import Rule, Samples, global_step, local_step
from neuraldensity.streaming.forgetting import newest_share
from neuraldensity.streaming.scaling import Scaling, scale_row, track

INPUT_MEMORY = 4.0  # over the average's memory: the inputs' statistics must drift more slowly
HEAVIEST_STEP = 4.0  # in steps of b: a heavier row takes several safe steps, not one wild one
EARLY_PERIOD = 1 / 16  # of the samples seen: a young stream is swept more often


class Tally(NamedTuple):
    """What a learner has counted."""

    n_seen: int = 0
    n_swept: int = 0  # samples seen at the last sweep
    n_averaged: int = 0  # samples since the average of the weights was started
    mean_row_weight: float = 1.0


@compiled
def learn(
    network: Network,
    rule: Rule,
    samples: Samples,
    order: Indices,
    seed: int,
    tally: Tally,
    row_weights: Array | None,
    scaling: Scaling | None,
    decay_rates: Array,
    average: Array,
    period: int,
    memory: float,
) -> tuple[int, int, int, float]:
    """Learn from the samples in `order`, in place, and return the fields of the new tally."""
    n_seen, n_swept, n_averaged, mean_row_weight = tally
    input_memory = INPUT_MEMORY * memory
    values, deltas = workspace(network), workspace(network)
    scaled, scores = np.zeros(samples.inputs.shape[1]), np.zeros(len(samples.codes))
    for n in order:
        n_seen += 1
        if scaling is not None:
            track(scaling, samples.inputs[n], n_seen, input_memory)
            scale_row(scaling, samples.inputs[n], scaled)

        row_weight = 1.0 if row_weights is None else row_weights[n]
        relative_weight = 1.0
        if n_seen == 1:
            mean_row_weight = row_weight
        elif row_weight != mean_row_weight:
            mean_row_weight += (row_weight - mean_row_weight) / min(n_seen, input_memory)
            relative_weight = row_weight / mean_row_weight
        n_steps = math.ceil(relative_weight / HEAVIEST_STEP)
        for _ in range(n_steps):
            forward(network, samples.inputs[n] if scaling is None else scaled, values)
            step = rule.step * relative_weight / n_steps
            local_step(network, samples, n, step, values, deltas, scores)

        n_waiting = n_seen - n_swept
        if n_waiting >= min(period, EARLY_PERIOD * n_seen):
            n_swept = n_seen
            n_averaged += n_waiting
            summed_step = n_waiting * rule.step
            global_step(network.weights, summed_step, rule, seed, n_seen)
            share = min(n_waiting * newest_share(n_averaged, memory), 1.0)
            _decay_and_average(network.weights, summed_step, decay_rates, average, share)
    return n_seen, n_swept, n_averaged, mean_row_weight


@inlined
def _decay_and_average(
    weights: Array, step: float, decay_rates: Array, average: Array, share: float
) -> None:
    for j in range(len(weights)):
        weights[j] *= max(1 - step * decay_rates[j], 0.0)
        average[j] += share * (weights[j] - average[j])
