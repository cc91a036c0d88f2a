"""Integrate columns out, by teaching a small chain to imitate the model's own draws.

A chain has no closed form for this. The pupil keeps the model's coordinates, reads the given
columns, and has links only for the wanted ones. Maximum likelihood on the draws brings it as near
to the true marginal or conditional as it can come (Snelson and Ghahramani 2005). It then answers
for any number of rows at the cost of one small network.
"""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.inputs import child_generators
from neuraldensity.ensemble.joint import coordinates as change
from neuraldensity.ensemble.joint.autoregressive import Chain
from neuraldensity.ensemble.joint.folds import FARTHEST_TAUGHT, Fold
from neuraldensity.ensemble.joint.model import Joint, drawn_in_chunks
from neuraldensity.ensemble.joint.networks import Network
from neuraldensity.ensemble.joint.particles import particles
from neuraldensity.ensemble.joint.readings import Reading
from neuraldensity.ensemble.joint.training import Pupil, Size
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.threads import Workers, one_thread


class Lesson(NamedTuple):
    size: Size
    steps: int
    draws: int


LESSONS = (  # for a link that reads no column, one, and more
    Lesson(Size(hidden=8, parts=24, batch=256), steps=800, draws=150_000),
    Lesson(Size(hidden=48, parts=16, batch=256), steps=4000, draws=500_000),
    Lesson(Size(hidden=64, parts=12, batch=256), steps=16_000, draws=1_000_000),
)
ROW_DRAWS, LEAST_ROW_DRAWS = 15_000, 4000  # effective, for each wanted column: in all, and a row
RATE, DECAY = 0.005, 0.0  # there are too many draws to overfit
TAIL_REACH = 3.0  # in z: out to here, draws with a rare given value are shown more often
SEED = 0  # the same question always gets the same answer


def _lesson(link: int) -> Lesson:
    return LESSONS[min(link, len(LESSONS) - 1)]


def _imitation(joint: Joint, columns: Indices, given: int, z: Array, weights: Array) -> Joint:
    """From draws `z` of `columns`, the first few of which are `given`."""
    rng, z = np.random.default_rng(SEED), z.clip(-FARTHEST_TAUGHT, FARTHEST_TAUGHT)
    readings, order = [Reading()] * len(columns), np.arange(len(columns))
    if joint.chains:  # the wanted columns keep its order, which suits a chain best
        readings = [joint.chains[0].readings[j] for j in columns]
        order[given:] = given + np.argsort(np.argsort(joint.chains[0].order)[columns[given:]])
    fold = Fold(z, z, weights, taught=np.arange(len(z)), held_out=np.arange(0))

    with one_thread(), Workers() as workers:
        chain = Chain.untrained(order, z, weights, joint.box[columns], readings)
        patterns = chain.patterns(chain.read(z), z)

        def teach(link: int, rng: np.random.Generator) -> list[Network]:
            if link < given:
                return []
            size, steps, _ = _lesson(link)
            return [
                Pupil(patterns[link], 2 * link, fold, size, rng).cycle(steps, RATE, DECAY, workers)
            ]

        links = list(workers.map(teach, range(len(order)), child_generators(rng, len(order))))
    return Joint(
        coordinates=[joint.coordinates[j] for j in columns],
        background=joint.background.of_columns(columns),
        mixtures=[],
        chains=[chain._replace(links=links)],
        shares=np.array([joint.shares[0], 1 - joint.shares[0]]),
        given=given,
    )


def project(joint: Joint, given: Indices, wanted: Indices) -> Joint:
    """The density of the `wanted` columns, wherever the model has the `given` ones."""
    columns = np.r_[given, wanted]

    def draw(count: int, rng: np.random.Generator) -> Array:
        return joint.draw_z(count, rng)[:, columns]

    z = drawn_in_chunks(draw, _lesson(len(columns) - 1).draws, np.random.default_rng(SEED))
    # Weights that depend on the given columns alone leave the conditional as it is.
    farthest = np.abs(z[:, : len(given)]).max(axis=1, initial=0)
    weights = np.exp(np.minimum(farthest, TAIL_REACH) ** 2 / 4)  # undoes half of a Gaussian's fall
    return _imitation(joint, columns, len(given), z, weights)


def project_at(joint: Joint, given: Indices, values: Array, wanted: Indices) -> Joint:
    """The same for a few rows of `values` alone, however unlikely. One row need not be read."""
    rows = np.full((len(values), len(joint.coordinates)), np.nan)
    rows[:, given] = change.forward([joint.coordinates[j] for j in given], values)
    count = max(ROW_DRAWS // len(rows), LEAST_ROW_DRAWS) * len(wanted)
    z, weights = particles(joint, rows, count, np.random.default_rng(SEED))
    columns = np.r_[given, wanted] if len(rows) > 1 else wanted
    return _imitation(joint, columns, len(columns) - len(wanted), z[:, columns], weights)
