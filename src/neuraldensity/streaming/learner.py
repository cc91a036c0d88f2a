"""A network, and all that it carries from one sample to the next."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.numerics.arrays import Array, Indices
from neuraldensity.papers import gbpn
from neuraldensity.papers.gbpn import Rule, Samples
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.parts import restore_network, store_network
from neuraldensity.streaming import decay, loop
from neuraldensity.streaming.scaling import Scaling, scale_rows

WARM_UP = 15  # a stream's first rows, which start its scaling from medians
STREAM_SIZE = 50_000  # a stream's weights decay like those of a fit to this many rows
# Python sees Ctrl-C only between compiled calls, so each is kept to a fraction of a second.
WORK_PER_CALL = 50_000_000  # samples times weights
OVERHEAD_PER_SAMPLE = 200  # as a number of weights


class Settings(NamedTuple):
    """What may change between calls: the paper's constants, and those of the running average."""

    rule: Rule
    period: int
    memory: float
    average: bool


@dataclass
class Learner:
    network: mlp.Network
    seed: int  # of the kicks
    average: Array  # of the weights
    decay_rates: Array
    scaling: Scaling | None  # None if inputs are used as they come
    first_rows: Array  # kept until the warm-up ends
    tally: loop.Tally

    @classmethod
    def new(
        cls, network: mlp.Network, seed: int, weight_decay: float, standardize: bool
    ) -> "Learner":
        no_rows = np.empty((0, network.sizes[0]))
        scaling = Scaling.from_rows(np.zeros((1, network.sizes[0]))) if standardize else None
        rates = decay.rates(network, weight_decay / STREAM_SIZE)
        return cls(network, seed, network.weights.copy(), rates, scaling, no_rows, loop.Tally())

    def copy(self) -> "Learner":
        """A learner that can go on learning, and leave this one as it is."""
        sizes, weights, unit, smoothness, output = self.network
        return Learner(
            mlp.Network(sizes, weights.copy(), unit, smoothness, output),
            self.seed,
            self.average.copy(),
            self.decay_rates,
            self.scaling and self.scaling.copy(),
            self.first_rows,
            self.tally,
        )

    def stream(
        self,
        settings: Settings,
        samples: Samples,
        order: Indices,
        row_weights: Array | None,
        bar: tqdm | None,
    ) -> None:
        """Like `learn`, for a stream, whose first rows also start the scaling."""
        while self.scaling is not None and self.tally.n_seen < WARM_UP and len(order):
            self.first_rows = np.vstack([self.first_rows, samples.inputs[order[0]]])
            self.scaling = Scaling.from_rows(self.first_rows)
            self.learn(settings, samples, order[:1], row_weights, bar)
            order = order[1:]
            if self.tally.n_seen == WARM_UP:
                self.first_rows = self.first_rows[:0].copy()
        self.learn(settings, samples, order, row_weights, bar)

    def learn(
        self,
        settings: Settings,
        samples: Samples,
        order: Indices,
        row_weights: Array | None,
        bar: tqdm | None,
    ) -> None:
        """Learn from the samples in `order`, or raise `ArithmeticError` if the weights diverge."""
        weights = self.network.weights
        as_printed = row_weights is None and self._adds_nothing(settings)
        per_call = 1 + WORK_PER_CALL // (OVERHEAD_PER_SAMPLE + len(weights))
        for start in range(0, len(order), per_call):
            part = order[start : start + per_call]
            if as_printed:
                self._learn_as_printed(settings.rule, samples, part)
            else:
                self._learn_with_additions(settings, samples, part, row_weights)
            if not math.isfinite(np.vdot(weights, weights)):
                raise ArithmeticError(
                    "Learning diverged, so the model is as it was before this call. "
                    "Lower step_size, or keep standardize=True."
                )
            if bar is not None:
                bar.update(len(part))

    def predictor(self, average: bool) -> mlp.Network:
        return self.network._replace(weights=self.average) if average else self.network

    def scores(self, points: Array, codes: Array, generating_function: int, average: bool) -> Array:
        """ln P of each class up to a constant, code . z. Independent bits renormalise to it."""
        z = self.outputs(points, average)
        return z if generating_function == gbpn.UNIT_CODES else z @ codes.T

    def outputs(self, points: Array, average: bool) -> Array:
        """The network's outputs z."""
        if self.scaling is not None:
            points = scale_rows(self.scaling, points)
        return mlp.predict(self.predictor(average), points)

    def stored(self) -> Stored:
        return {
            "network": store_network(self.network),
            "seed": self.seed,
            "average": self.average,
            "decay": self.decay_rates,
            "scaling": self.scaling and self.scaling.stored(),
            "first_rows": self.first_rows,
            "seen": self.tally.n_seen,
            "swept": self.tally.n_swept,
            "averaged": self.tally.n_averaged,
            "mean_row_weight": self.tally.mean_row_weight,
        }

    @classmethod
    def from_stored(cls, stored: Stored) -> "Learner":
        return cls(
            restore_network(stored["network"]),
            stored["seed"],
            stored["average"],
            stored["decay"],
            stored["scaling"] and Scaling.from_stored(stored["scaling"]),
            stored["first_rows"],
            loop.Tally(
                stored["seen"], stored["swept"], stored["averaged"], stored["mean_row_weight"]
            ),
        )

    def _adds_nothing(self, settings: Settings) -> bool:
        return (
            self.scaling is None
            and settings.period == 1
            and not settings.average
            and self.tally.mean_row_weight == 1
            and not np.count_nonzero(self.decay_rates)
        )

    def _learn_as_printed(self, rule: Rule, samples: Samples, order: Indices) -> None:
        gbpn.learn(self.network, rule, samples, order, self.seed, self.tally.n_seen)
        n_seen = self.tally.n_seen + len(order)
        self.tally = loop.Tally(n_seen=n_seen, n_swept=n_seen)
        self.average[:] = self.network.weights  # where it starts, should it be switched on

    def _learn_with_additions(
        self, settings: Settings, samples: Samples, order: Indices, row_weights: Array | None
    ) -> None:
        counts = loop.learn(
            self.network,
            settings.rule,
            samples,
            order,
            self.seed,
            self.tally,
            row_weights,
            self.scaling,
            self.decay_rates,
            self.average,
            settings.period,
            settings.memory,
        )
        self.tally = loop.Tally._make(counts)
