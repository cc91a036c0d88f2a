"""Train a chain's networks for as long as held-out rows gain, and choose the order of its columns.

Each link has one network for each fold. They train in cycles, each twice as long as the last, in
which the step size falls to zero (Loshchilov and Hutter 2017). A link stops when a cycle no longer
helps, so the time goes to the links that have something to learn.
"""

from typing import NamedTuple

import numpy as np

from neuraldensity.data.inputs import child_generators
from neuraldensity.ensemble.joint.autoregressive import Chain
from neuraldensity.ensemble.joint.folds import Fold
from neuraldensity.ensemble.joint.networks import Learner, Network, Parts, Patterns
from neuraldensity.ensemble.joint.readings import Reading
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.numerics.resampling import resample
from neuraldensity.numerics.threads import Workers

RATE = 0.02  # Adam's step size at the start of a cycle
DECAY = 0.03  # of the weights in each step, as a multiple of its size
FIRST_CYCLE = 60  # steps
LEAST_CYCLES = 3  # some relations show no gain at first
LEAST_GAIN = 0.004  # in mean ln p: a cycle that gains less is the last
WORST_LOG = -20.0  # one wild held-out row must not decide
WIDENINGS = (0.05, 0.1, 0.15, 0.2, 0.3)  # tried on the logarithm of all widths
STEPS_AT_ONCE = 1000  # between looks at Ctrl-C
MOST_PATTERNS = 2_500_000  # for one link, in all its folds: about a second
ORDER_NOISE = 0.05  # in a link's trial score: the table's own order is kept unless it clearly loses


class Space(NamedTuple):
    """What a chain must know of the coordinates."""

    box: Array
    readings: list[Reading]


class Size(NamedTuple):
    hidden: int  # units in each layer
    parts: int
    batch: int

    @classmethod
    def for_rows(cls, rows: int) -> "Size":
        if rows < 3000:
            return cls(32, 8, 32)
        return cls(64, 8, 64 if rows < 30_000 else 128)


class Pupil:
    """One network with its patterns."""

    def __init__(
        self, patterns: Patterns, inputs: int, fold: Fold, size: Size, rng: np.random.Generator
    ) -> None:
        self.patterns, self.fold, self.rng = patterns, fold, rng
        levels = (np.arange(size.parts) + 0.5) / size.parts
        centres = np.quantile(patterns.y[self._rows(1000)], levels)
        self.learner = Learner(Network.random(inputs, size.hidden, centres, rng), size.batch)

    def _rows(self, count: int) -> Indices:
        taught = self.fold.taught
        return self.rng.permutation(taught[resample(self.fold.weights[taught], count, self.rng)])

    def cycle(self, steps: int, rate: float, decay: float, workers: Workers) -> Network:
        batch = self.learner.batch_size
        rates = rate * np.cos(np.arange(steps) / steps * np.pi / 2) ** 2
        rows = self._rows(steps * batch)
        for start in range(0, steps, STEPS_AT_ONCE):
            workers.report()
            stop = start + STEPS_AT_ONCE
            batches = rows[start * batch : stop * batch]
            self.learner.learn(self.patterns, batches, rates[start:stop], decay)
        return self.learner.network.astype(np.float32)

    def held_out_logs(self, network: Network) -> Array:
        inputs, y, low, high = Patterns._make(field[self.fold.held_out] for field in self.patterns)
        parts = Parts.mean_of([network], inputs[:, : network.first.shape[1] - 1].T)
        return parts.logpdf(y[None], low, high)[0]


class Link:
    """The pupils of one link, and the best that they have done together."""

    def __init__(self, pupils: list[Pupil], log_gain: float) -> None:
        self.pupils, self.log_gain = pupils, log_gain
        self.weights = np.concatenate([pupil.fold.held_weights for pupil in pupils])
        self.networks: list[Network] = []
        self.logs = np.empty(0)  # ln p of z at the held-out rows, fold after fold
        self.score, self.learning = -np.inf, True

    def judge(self, networks: list[Network], logs: Array) -> None:
        score = np.average(np.maximum(logs, WORST_LOG), weights=self.weights) + self.log_gain
        if not np.isfinite(score):
            raise FloatingPointError("The fit diverged: a network's likelihood is not finite.")
        self.learning = score > self.score + LEAST_GAIN
        if score > self.score:
            self.networks, self.logs, self.score = networks, logs + self.log_gain, score

    def widen(self) -> None:
        """A lone network is too sure of itself: it has no others to disagree with."""
        (pupil,), (network,) = self.pupils, self.networks
        for log_factor in WIDENINGS:
            last = network.last.copy()
            last[2 * len(last) // 3 :, -1] += log_factor / 2  # a narrow width is exp(2 output)
            wider = network._replace(last=last)
            self.judge([wider], pupil.held_out_logs(wider))


def _links(chain: Chain, wanted: range, folds: list[Fold], rng: np.random.Generator) -> list[Link]:
    size = Size.for_rows(len(folds[0].untied))
    patterns = [chain.patterns(chain.read(fold.recorded), fold.untied) for fold in folds]
    links = []
    for j in wanted:
        each = zip(patterns, folds, child_generators(rng, len(folds)))
        pupils = [Pupil(its[j], 2 * j, fold, size, child) for its, fold, child in each]
        links.append(Link(pupils, np.log(chain.residual[j, j])))
    return links


def _train(links: list[Link], cycles: int, workers: Workers) -> None:
    def run(pupil: Pupil, steps: int) -> tuple[Network, Array]:
        network = pupil.cycle(steps, RATE, DECAY, workers)
        return network, pupil.held_out_logs(network)

    for cycle in range(cycles):
        active = [link for link in links if link.learning or cycle < LEAST_CYCLES]
        steps = FIRST_CYCLE * 2**cycle
        tasks = [[workers.submit(run, pupil, steps) for pupil in link.pupils] for link in active]
        for link, its_tasks in zip(active, tasks):
            networks, logs = zip(*(task.result() for task in its_tasks))
            link.judge(list(networks), np.concatenate(logs))
        workers.report(1)


def _untrained(order: Indices, fold: Fold, space: Space) -> Chain:
    return Chain.untrained(order, fold.untied, fold.weights, space.box, space.readings)


def trial(
    order: Indices,
    wanted: range,
    folds: list[Fold],
    space: Space,
    rng: np.random.Generator,
    workers: Workers,
) -> list[Link]:
    """Some links of the chain in this `order`, briefly trained."""
    links = _links(_untrained(order, folds[0], space), wanted, folds, rng)
    _train(links, LEAST_CYCLES, workers)
    return links


def choose_order(
    folds: list[Fold], space: Space, rng: np.random.Generator, workers: Workers
) -> Indices:
    """An effect is easier to learn from its causes than they from it, so it should come last.

    Tables tend to have it last or first. Elsewhere it is the column that the others explain best.
    """
    d = len(space.box)
    natural = np.arange(d)

    def score(order: Indices, wanted: range) -> float:
        return sum(link.score for link in trial(order, wanted, folds, space, rng, workers))

    orders = [natural, np.roll(natural, -1)]
    if d > 2:
        with_others = [score(np.roll(natural, -j - 1), range(d - 1, d)) for j in range(d)]
        orders.append(np.argsort(with_others))
    scores = np.array([score(order, range(d)) for order in orders])
    scores[0] += ORDER_NOISE * np.sqrt(d)
    return orders[scores.argmax()]


def train_chain(
    order: Indices,
    folds: list[Fold],
    space: Space,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Chain, Array]:
    """The chain, and ln p of each fold's held-out rows under that fold's networks."""
    chain = _untrained(order, folds[0], space)
    links = _links(chain, range(len(order)), folds, rng)
    most_steps = MOST_PATTERNS / len(folds) / links[0].pupils[0].learner.batch_size
    cycles = int(np.log2(most_steps / FIRST_CYCLE + 1))
    workers.start_stage("networks", cycles)
    _train(links, cycles, workers)
    if len(folds) == 1:
        for link in links:
            link.widen()
    trained = chain._replace(links=[link.networks for link in links])
    return trained, np.sum([link.logs for link in links], axis=0)
