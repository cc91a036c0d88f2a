"""The batch solver: train networks from smooth to sharp, and keep or average the likeliest.

Each is trained by Levenberg-Marquardt on the method's own squared error, and scored by Akaike's
criterion: the log-likelihood of the data, less the number of weights that the data decided.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special
from tqdm.auto import tqdm

from neuraldensity import mlp
from neuraldensity.baselines.neighbours import Neighbours
from neuraldensity.batch import starts
from neuraldensity.batch.least_squares import Residuals, averaged, levenberg_marquardt
from neuraldensity.batch.training_data import TrainingData
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array


class Plan(NamedTuple):
    """How to look for a network."""

    sharpness: tuple[float, ...]  # the hidden units' first slopes: one network is trained for each
    freedom: float  # how far a hidden unit may move, as a share of that slope
    spread: float  # the prior standard deviation of a weight past the first layer
    penalty: float  # the log-likelihood that each effective weight costs
    k: float  # sets kn for the rough estimate that starts the network and balances the errors
    most_rows: float  # more rows than this are worth no more, as the patterns are too few to tell


ONE_VARIABLE = Plan(
    sharpness=(0.5, 1, 2, 3, 4.5, 7, 10, 16, 28, 50),
    freedom=0.3,
    spread=10,
    penalty=1,
    k=1,
    most_rows=np.inf,
)
# Among several variables a unit must also find its direction, and neighbours are far apart.
SEVERAL_VARIABLES = Plan(
    sharpness=(0.5, 2, 4, 8, 16), freedom=0.5, spread=2.5, penalty=0.6, k=0.5, most_rows=10_000
)

# A network has UNITS n^GROWTH hidden units: 19 for 200 rows, and 73 for a million.
UNITS = 8
GROWTH = 0.16
STEEPEST = 2  # times the inverse of the rounding step: a steeper unit could learn the steps
STEPS = 30  # of Levenberg-Marquardt, which mostly stops sooner
LEAST_GAIN = 0.02  # in units of one row's squared error: a step that gains less is the last
SCORE_POINTS = 2**14  # for the integral that normalises a network's likelihood
FLOOR = 1e-3  # of the rough estimate, under the likelihood: no stray point may decide the score
TINY = 1e-300  # guards a division by zero

# The start also follows the rough estimate at probes off the data, or it could soar there.
PROBES = 256
PROBE_WEIGHT = 4e-4  # together they weigh a tenth as much as the data
LOG_RATIO_RANGE = (-50, 20)  # far out, the rough estimate over the envelope means nothing

# Scores are noisy, so the best few networks are averaged, more evenly than their scores say.
MOST_AVERAGED = 4
TEMPERATURE = 3
LEAST_SHARE = 0.02  # a network with less would add units and change nothing


class Candidate(NamedTuple):
    score: float
    path: list[Network]  # the network after each step


class Result(NamedTuple):
    network: Network
    best_path: list[Network]


def search(
    data: TrainingData,
    patterns: Patterns,
    criterion: Callable[[Patterns], Residuals],
    architecture: starts.Architecture,
    balance: bool,
    progress: bool,
    rng: np.random.Generator,
) -> Result:
    """Fit `patterns`, which begin with the data's rows and may go on with other points."""
    plan = ONE_VARIABLE if data.d == 1 else SEVERAL_VARIABLES
    neighbours = data.neighbours(data.usable_k(plan.k))
    if balance:  # a target's noise grows with its size, so weigh relative errors
        rough = np.exp(neighbours.logpdf(patterns.points))
        patterns = patterns._replace(weights=patterns.weights * (rough.max() / rough) ** 2)
    trainer = _Trainer(data, neighbours, criterion(patterns), architecture, plan)
    sharpnesses = tqdm(plan.sharpness, unit="network", disable=not progress)
    candidates = [trainer.candidate(sharpness, rng) for sharpness in sharpnesses]
    candidates.sort(key=lambda candidate: -candidate.score)

    best_path = candidates[0].path
    if architecture.hidden is None and architecture.output == mlp.EXPONENTIAL:
        return Result(_average(candidates[:MOST_AVERAGED]), best_path)
    return Result(best_path[-1], best_path)


class _Trainer:
    """What the candidates of one search share."""

    def __init__(
        self,
        data: TrainingData,
        neighbours: Neighbours,
        residuals: Residuals,
        architecture: starts.Architecture,
        plan: Plan,
    ) -> None:
        self.residuals, self.architecture, self.plan = residuals, architecture, plan
        self.n = min(data.in_z.n_effective, plan.most_rows)
        self.z, self.row_weights = data.z, data.row_weights
        self.steepest = STEEPEST / (data.steps_in_z() + TINY)
        self.envelope = np.exp(data.domain.log_envelope(self.z))
        self.nodes, self.node_weights = data.domain.rule(SCORE_POINTS)

        off_the_data = self.nodes[:: max(len(self.nodes) // PROBES, 1)]
        self.probes = np.vstack([self.z, off_the_data])
        self.probe_weights = np.append(self.row_weights, np.full(len(off_the_data), PROBE_WEIGHT))
        logs = neighbours.logpdf(self.probes)
        self.rough = np.exp(logs[: len(self.z)])
        self.log_ratios = (logs - data.domain.log_envelope(self.probes)).clip(*LOG_RATIO_RANGE)

    def candidate(self, sharpness: float, rng: np.random.Generator) -> Candidate:
        n, plan = self.n, self.plan
        network, slopes = self._start(sharpness, rng)
        mean, precision = starts.gaussian_prior(network, plan.freedom * slopes, plan.spread)
        path, weights_used = levenberg_marquardt(
            network, self.residuals, precision / n, mean, STEPS, LEAST_GAIN / n
        )
        return Candidate(self._log_likelihood(path[-1]) - plan.penalty * weights_used, path)

    def _start(self, sharpness: float, rng: np.random.Generator) -> tuple[Network, Array]:
        d = self.z.shape[1]
        network = self.architecture.random(d, round(UNITS * self.n**GROWTH), rng)
        starts.flatten(network, 1 / self.node_weights.sum())
        # Units are sharp where points are close. The root keeps those in a tail from going flat.
        closeness = np.maximum(self.rough, np.sqrt(self.rough)) ** (1 / d)
        slopes = network.smoothness * np.minimum(sharpness * closeness, self.steepest)
        unit_slopes = starts.place_units(network, self.z, slopes, rng)
        if network.output == mlp.EXPONENTIAL:
            weights = self.n * self.probe_weights
            starts.solve_last_layer(
                network, self.probes, self.log_ratios, weights, self.plan.spread
            )
        return network, unit_slopes

    def _log_likelihood(self, network: Network) -> float:
        integral = self.node_weights @ mlp.predict(network, self.nodes)[:, 0]
        density = self.envelope * mlp.predict(network, self.z)[:, 0] / (integral + TINY)
        return float(self.n * self.row_weights @ np.log(density + FLOOR * self.rough))


def _average(candidates: list[Candidate]) -> Network:
    """The candidates, best first, as one wide network."""
    shares = special.softmax([candidate.score / TEMPERATURE for candidate in candidates])
    shares = shares[shares > LEAST_SHARE]
    finals = [candidate.path[-1] for candidate in candidates[: len(shares)]]
    return averaged(finals, shares / shares.sum())
