"""The sample as a method that sees only points and weights should see it."""

from dataclasses import replace

import numpy as np

from neuraldensity.data.sample import Sample

MOST_EVENED = 0.1  # of the weight


def without_copies(sample: Sample) -> Sample:
    """Copied rows merged, and a size that ignores the order of the rows.

    A series is less sure of where its mass lies, but its neighbours are as close as a shuffled
    sample's, so smoothing it more would only add bias.
    """
    return in_any_order(sample).merged()


def in_any_order(sample: Sample) -> Sample:
    serial_factor = max(column.serial_factor for column in sample.columns)
    return replace(sample, n_effective=sample.n_effective * serial_factor)


def evened_at_bounds(sample: Sample) -> Sample:
    """A rounded value on a bound has only half a step, so it must not weigh a whole one.

    It does if values were cut short, as whole hours are. Within that doubt it is made as dense as
    the next value, unless it is so heavy that the estimate's shares would change.
    """
    for j, side in np.argwhere(np.isfinite(sample.support) & (sample.step[:, None] > 0)):
        tally, bound = sample.columns[j].tally, sample.support[j, side]
        end, inner = (-1, -2) if side else (0, 1)
        if tally.values[end] == bound and tally.weights[end] < MOST_EVENED:
            factor = np.clip(tally.weights[inner] / 2 / tally.weights[end], 1 / 2, 1)
            weights = sample.weights * np.where(sample.points[:, j] == bound, factor, 1)
            sample = replace(sample, weights=weights / weights.sum(), weighted=True)
    return sample


def untied(sample: Sample) -> Sample:
    """The same rows, with each tied value spread over the stretch that it stands for."""
    return replace(sample, points=sample.jittered(np.random.default_rng(0)))
