"""The density of several variables: autoregressive mixture-density networks and Gaussian mixtures.

Their shares, and that of a broad background, make held-out rows likeliest (Smyth and Wolpert 1999).
"""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import softmax

from neuraldensity.data.frame import Frame
from neuraldensity.data.sample import SUMMARY_ROWS, Sample
from neuraldensity.ensemble.autoregressive import CHECKS, Conditionals, Split, fit_conditionals
from neuraldensity.ensemble.gaussian_mixtures import Bells, fit_gaussian_mixture
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.threads import Workers
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.parts import restore_frame, restore_network, store_frame, store_network

MOST_ROWS, MIXTURE_ROWS = 1_000_000, 50_000
SIZES = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60)  # of the mixtures, tried until they get worse
CHUNK = 5000  # rows, for one thread at a time
BACKGROUND = stats.t(4)


class Joint(NamedTuple):
    """A blend of a broad background, which gives tails, with the bells and the conditionals."""

    frame: Frame
    support: Array
    centre: Array  # this and the next place the background
    scale: Array
    shares: Array  # of the background, the bells, and then each chain of conditionals
    bells: Bells
    chains: list[Conditionals]

    def stored(self) -> Stored:
        bells = self.bells
        return {
            "frame": store_frame(self.frame),
            "shares": self.shares,
            "background": {"centre": self.centre, "scale": self.scale},
            "mixture": {"weights": bells.weights, "means": bells.means, "roots": bells.roots},
            "chains": [
                {
                    "order": chain.order,
                    "residual": chain.residual,
                    "networks": [store_network(network) for network in chain.networks],
                }
                for chain in self.chains
            ],
        }

    @classmethod
    def from_stored(cls, stored: Stored, support: Array) -> "Joint":
        background, mixture = stored["background"], stored["mixture"]
        chains = [
            Conditionals(each["order"], each["residual"], [*map(restore_network, each["networks"])])
            for each in stored["chains"]
        ]
        return cls(
            restore_frame(stored["frame"]),
            support,
            background["centre"],
            background["scale"],
            stored["shares"],
            Bells(mixture["weights"], mixture["means"], mixture["roots"]),
            chains,
        )

    @property
    def box(self) -> Array:
        ends = np.where(np.isfinite(self.support.T), self.support.T, self.centre)
        return np.where(np.isfinite(self.support), self.frame.forward(ends).T, self.support)

    def _background_range(self) -> Array:
        return BACKGROUND.cdf((self.support.T - self.centre) / self.scale)

    def _log_background(self, x: Array) -> Array:
        masses = np.diff(self._background_range(), axis=0) * self.scale
        falls = np.log(np.hypot(1, (x - self.centre) / (2 * self.scale))).sum(axis=1)
        return np.log(BACKGROUND.pdf(0) / masses).sum() - 5 * falls

    def logpdf(self, x: Array) -> Array:
        def part(x: Array) -> Array:
            z, box = self.frame.forward(x).clip(-1e4, 1e4), self.box
            logs = np.array([self.bells.logpdf(z), *(c.logpdf(z, box) for c in self.chains)])
            logs = np.vstack([self._log_background(x), logs + self.frame.log_jacobian(x)])
            return np.logaddexp.reduce(logs + np.log(self.shares)[:, None], axis=0)

        if len(x) <= CHUNK:
            return part(x)
        with Workers() as workers:
            return np.concatenate(list(workers.map(part, np.array_split(x, len(x) // CHUNK + 1))))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        lowest, highest = self._background_range()
        members: list[Bells | Conditionals] = [self.bells, *self.chains]

        def part(count: int, rng: np.random.Generator) -> Array:
            strays, *counts = rng.multinomial(count, self.shares)
            levels = rng.uniform(lowest, highest, (strays, len(self.scale)))
            z = np.vstack(
                [member.sample(count, self.box, rng) for member, count in zip(members, counts)]
            )
            x = np.vstack(
                [self.centre + self.scale * BACKGROUND.ppf(levels), self.frame.inverse(z)]
            )
            return rng.permutation(x.clip(*self.support.T))

        sizes = [min(CHUNK, count - done) for done in range(0, count, CHUNK)]
        with Workers() as workers:
            return np.vstack(list(workers.map(part, sizes, rng.spawn(len(sizes)))))


def _stack(logs: Array, counts: Array) -> Array:
    """The shares that make held-out rows likeliest, by EM; `logs` has a row for each candidate."""
    likelihoods, shares = softmax(logs, axis=0), np.full(len(logs), 1 / len(logs))
    for _ in range(100):
        shares = shares * (likelihoods @ (counts / (shares @ likelihoods))) / counts.sum()
    return shares


def _mixture_ladder(
    splits: list[Split], box: Array, n: float, rng: np.random.Generator, workers: Workers
) -> list[tuple[Bells, Array]]:
    """For ever more units: the mean of the mixtures of all splits, and their held-out ln p."""
    taught = len(splits[0].taught)
    restarts = int(np.clip(6000 // (taught * len(box)), 1, 4))
    counts = n * np.concatenate([split.weights[split.held_out] for split in splits])

    def fit(split: Split, size: int, rng: np.random.Generator) -> Bells:
        rows = split.taught[:MIXTURE_ROWS]
        data, tries = (split.z[rows], n * split.weights[rows]), restarts if size > 1 else 1
        return Bells.mean(
            [fit_gaussian_mixture(*data, size, box, rng, workers) for _ in range(tries)]
        )

    ladder = []
    scores: list[float] = []
    workers.start_stage("mixtures", len(SIZES))
    for size in SIZES:
        if size > max(1, taught / 5) or scores and np.argmax(scores) < len(scores) - 2:
            break
        fits = list(workers.map(fit, splits, [size] * len(splits), rng.spawn(len(splits))))
        logs = np.concatenate([fit.logpdf(s.z[s.held_out]) for fit, s in zip(fits, splits)])
        ladder.append((Bells.mean(fits), logs))
        scores.append(counts @ np.maximum(logs, np.median(logs) - 30))
        workers.report(1)
    return ladder


def _splits(sample: Sample, joint: Joint, rng: np.random.Generator) -> tuple[list[Split], Array]:
    """Small data is split five ways. Also returns the background's ln p of the held-out z."""
    (rows, d), frame = sample.points.shape, joint.frame
    folds = int(np.clip(min(rows, 15_000 // rows, 100_000 // (rows * d)), 1, 5))
    shuffled, held = rng.permutation(rows), min(max(rows // (5 if folds > 1 else 8), 1), 20_000)
    splits, backgrounds = [], []
    for fold in range(folds):
        held_out, taught = np.split(np.roll(shuffled, -fold * held), [held])
        x = sample.jittered(rng)
        splits.append(Split(frame.forward(x).clip(-100, 100), sample.weights, taught, held_out))
        backgrounds.append(joint._log_background(x[held_out]) - frame.log_jacobian(x[held_out]))
    return splits, np.concatenate(backgrounds)


def fit_joint(sample: Sample, rng: np.random.Generator, progress: bool) -> Joint:
    sample, pilot = sample.thinned(MOST_ROWS), sample.thinned(SUMMARY_ROWS)
    (rows, d), n = sample.points.shape, sample.n_effective
    frame = Frame.gaussian(pilot.jittered(rng), pilot.weights.copy(), pilot.n_effective, mix=False)
    nothing = Bells(np.empty(0), np.empty((0, d)), np.empty((0, d, d)))
    joint = Joint(frame, sample.support, sample.centre, 2 * sample.scale, np.empty(0), nothing, [])
    splits, background_logs = _splits(sample, joint, rng)

    budget = 2e6 * (rows / 5000) ** 0.33 / (d * len(splits))
    patterns = int(min(60 * rows + 2000, budget, 1.25e6))  # for each network
    spiked, box = np.array([len(each.masses.values) > 0 for each in sample.columns]), joint.box
    with Workers(progress) as workers:
        ladder = _mixture_ladder(splits, box, n, rng, workers)
        workers.start_stage("conditionals", len(splits) * d * CHECKS)
        chains = [fit_conditionals(split, box, spiked, patterns, rng, workers) for split in splits]

    chain_logs = [chain.logpdf(s.z[s.held_out], box) for chain, s in zip(chains, splits)]
    logs = [background_logs, np.concatenate(chain_logs), *(logs for _, logs in ladder)]
    counts = np.concatenate([split.weights[split.held_out] for split in splits])
    background, chained, *rungs = _stack(np.array(logs), counts)
    kept = np.flatnonzero(np.array(rungs) >= min(0.02, max(rungs)))
    bells = Bells.mean([ladder[i][0] for i in kept], np.take(rungs, kept) + 1e-9)
    chains = chains if chained > 0.02 else []
    shares = np.r_[background + 0.1 / n, sum(rungs) + 1e-9, [chained / len(splits)] * len(chains)]
    bells = bells.normalised(box, 400_000, rng)
    return joint._replace(shares=shares / shares.sum(), bells=bells, chains=chains)
