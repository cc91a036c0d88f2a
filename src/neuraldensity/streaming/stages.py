"""Learn a table by streaming its rows many times over, in stages.

The early stages hold some rows out, and after each the weight decay is adjusted by how
overconfident the network is on them. The late stages use every row, and their weights are averaged.
"""

import numpy as np
from tqdm.auto import tqdm

from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.resampling import resample
from neuraldensity.papers.gbpn import Samples
from neuraldensity.streaming import decay
from neuraldensity.streaming.learner import Learner, Settings
from neuraldensity.streaming.scaling import Scaling

N_STAGES = 16
N_TUNING_STAGES = 10
FEWEST_ROWS_TO_TUNE = 30
HOLD_OUT_ONE_IN = 5
HOLD_OUT_AMONG = 10_000  # rows: a fifth of these is enough to judge one number
ROWS_FOR_MEDIANS = 255
LONGEST_SHUFFLE = 2**21  # row numbers held in memory at once

# The usual number of updates grows more slowly than the table, and a large network needs fewer.
UPDATES_FOR_ONE_ROW = 2200
UPDATES_GROWTH = 0.7  # a power of the number of rows
WEIGHTS_THAT_HALVE_UPDATES = 800
# Whatever the network, it gets 20 passes or a million updates, and never under two passes.
AMPLE_PASSES, AMPLE_UPDATES, FEWEST_PASSES = 20, 1e6, 2


def fit(
    learner: Learner,
    settings: Settings,
    samples: Samples,
    row_weights: Array,
    rng: np.random.Generator,
    *,
    n_updates: int | None,
    least_decay: float,
    binary_strings: bool,
    progress: bool,
) -> float:
    """Train a new learner in place, and return the strength of decay that it ended with."""
    settings = settings._replace(memory=np.inf)  # a table does not drift
    row_weights = row_weights / row_weights.max()
    rows = rng.permutation(np.flatnonzero(row_weights))
    shares = row_weights[rows]
    size = shares.sum() ** 2 / (shares**2).sum()  # Kish's effective number of rows
    n_updates = n_updates or _usual_updates(size, len(learner.network.weights))
    if learner.scaling is not None:
        learner.scaling = Scaling.from_rows(samples.inputs[rows[:ROWS_FOR_MEDIANS]])

    n_tuning_stages = N_TUNING_STAGES if least_decay and size >= FEWEST_ROWS_TO_TUNE else 0
    held_places = _held_out(samples.labels[rows[:HOLD_OUT_AMONG]])
    held = samples._replace(
        inputs=samples.inputs[rows[held_places]], labels=samples.labels[rows[held_places]]
    )
    held_weights = shares[held_places] / shares.mean()
    tuning_shares = shares.copy()
    tuning_shares[held_places] = 0

    strength = float(least_decay)
    with tqdm(total=n_updates, unit="sample", disable=not progress) as bar:
        for stage in range(N_STAGES):
            tuning = stage < n_tuning_stages
            relevance = decay.input_relevance(learner.predictor(settings.average))
            learner.decay_rates = decay.rates(learner.network, strength / size, relevance)
            if stage <= n_tuning_stages:  # the average forgets what it learned under another decay
                learner.tally = learner.tally._replace(n_averaged=0)

            stage_length = (n_updates + stage) // N_STAGES  # these sum to n_updates
            for left in range(stage_length, 0, -LONGEST_SHUFFLE):
                count = min(left, LONGEST_SHUFFLE)
                order = rows[resample(tuning_shares if tuning else shares, count, rng)]
                learner.learn(settings, samples, rng.permutation(order), None, bar)

            if tuning:
                scores, truth = _choices(learner, held, settings.average, binary_strings)
                excess = decay.overconfidence(scores, truth, held_weights)
                strength = decay.next_strength(strength, excess, least_decay, held.inputs.shape[1])
    return strength


def _usual_updates(size: float, n_weights: int) -> int:
    usual = UPDATES_FOR_ONE_ROW * size**UPDATES_GROWTH
    usual /= 1 + n_weights / WEIGHTS_THAT_HALVE_UPDATES
    ample = min(AMPLE_PASSES * size, AMPLE_UPDATES)
    return round(max(usual, ample, FEWEST_PASSES * size))


def _held_out(labels: Indices) -> Indices:
    """The places of every fifth row of each class."""
    return np.argsort(labels, kind="stable")[HOLD_OUT_ONE_IN // 2 :: HOLD_OUT_ONE_IN]


def _choices(
    learner: Learner, held: Samples, average: bool, binary_strings: bool
) -> tuple[Array, Indices]:
    """The scores of the alternatives in each choice that the network makes, and the right one."""
    if not binary_strings:
        scores = learner.scores(held.inputs, held.codes, held.generating_function, average)
        return scores, held.labels
    z = learner.outputs(held.inputs, average)  # each bit is a choice between the scores 0 and z
    return np.stack([np.zeros_like(z), z], axis=-1), held.codes[held.labels].astype(np.int64)
