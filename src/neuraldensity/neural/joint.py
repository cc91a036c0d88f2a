"""The density of several variables: two kinds of network, blended by held-out likelihood."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from scipy import stats
from scipy.special import softmax
from tqdm.auto import tqdm

from neuraldensity.estimators.sample import SUMMARY_ROWS, Sample
from neuraldensity.frame import Frame
from neuraldensity.mlp import Array
from neuraldensity.neural.conditionals import Conditionals, Split, fit_conditionals
from neuraldensity.neural.mixtures import Bells, fit_bells

MOST_ROWS, MIXTURE_ROWS = 1_000_000, 50_000
SIZES = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60)  # of the mixtures, tried until they get worse
CHUNK = 20_000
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
        with ThreadPoolExecutor(cpu_count()) as pool:
            return np.concatenate(list(pool.map(part, np.array_split(x, len(x) // CHUNK + 1))))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        def part(count: int) -> Array:
            strays, *counts = rng.multinomial(count, self.shares)
            levels = rng.uniform(*self._background_range(), (strays, len(self.scale)))
            members = zip([self.bells, *self.chains], counts, strict=True)
            z = np.vstack([member.sample(count, self.box, rng) for member, count in members])
            x = np.vstack(
                [self.centre + self.scale * BACKGROUND.ppf(levels), self.frame.inverse(z)]
            )
            return rng.permutation(x.clip(*self.support.T))

        return np.vstack([part(min(CHUNK, count - done)) for done in range(0, count, CHUNK)])


def _stack(logs: Array, counts: Array) -> Array:
    """The shares that make held-out rows likeliest, by EM; `logs` has a row for each candidate."""
    likelihoods, shares = softmax(logs, axis=0), np.full(len(logs), 1 / len(logs))
    for _ in range(100):
        shares = shares * (likelihoods @ (counts / (shares @ likelihoods))) / counts.sum()
    return shares


def _mixture_ladder(
    splits: list[Split], box: Array, n: float, rng: np.random.Generator, each: Any
) -> list[tuple[Bells, Array]]:
    """For ever more units: the mean of the mixtures of all splits, and their held-out ln p."""
    restarts = int(np.clip(3000 // len(splits[0].taught), 1, 4))
    counts = n * np.concatenate([split.weights[split.held_out] for split in splits])

    def fit(split: Split, size: int, rng: np.random.Generator) -> Bells:
        rows = split.taught[:MIXTURE_ROWS]
        tries = restarts if size > 1 else 1
        fits = [
            fit_bells(split.z[rows], n * split.weights[rows], size, box, rng) for _ in range(tries)
        ]
        return Bells.blend(fits, np.full(tries, 1 / tries))

    ladder, scores = [], []
    for size in SIZES:
        if (
            size > max(1, len(splits[0].taught) / 5)
            or scores
            and np.argmax(scores) < len(scores) - 2
        ):
            break
        fits = list(each(fit, splits, [size] * len(splits), rng.spawn(len(splits))))
        logs = np.concatenate([fit.logpdf(s.z[s.held_out]) for fit, s in zip(fits, splits)])
        ladder.append((Bells.blend(fits, np.full(len(fits), 1 / len(fits))), logs))
        scores.append(counts @ np.maximum(logs, np.median(logs) - 30))
    return ladder


def fit_joint(sample: Sample, rng: np.random.Generator, progress: bool) -> Joint:
    sample, pilot = sample.thinned(MOST_ROWS), sample.thinned(SUMMARY_ROWS)
    (rows, d), n = sample.points.shape, sample.n_effective
    frame = Frame.gaussian(
        pilot.jittered(rng), np.array(pilot.weights), pilot.n_effective, mix=False
    )
    nothing = Bells(np.empty(0), np.empty((0, d)), np.empty((0, d, d)))
    joint = Joint(frame, sample.support, sample.centre, 2 * sample.scale, np.empty(0), nothing, [])

    # Small data is split five ways, and the models of all five are kept.
    folds = int(np.clip(min(rows, 15_000 // rows, 100_000 // (rows * d)), 1, 5))
    shuffled, held = rng.permutation(rows), min(max(rows // (5 if folds > 1 else 8), 1), 20_000)
    splits, backgrounds = [], []
    for fold in range(folds):
        x, turned = sample.jittered(rng), np.roll(shuffled, -fold * held)
        splits.append(
            Split(frame.forward(x).clip(-100, 100), sample.weights, turned[held:], turned[:held])
        )
        backgrounds.append(
            joint._log_background(x[turned[:held]]) - frame.log_jacobian(x[turned[:held]])
        )

    patterns = int(min(60 * rows + 2000, 2e6 * (rows / 5000) ** 0.42 / (d * folds)))
    spiked, box, chains = np.array([len(found) > 0 for found in sample.atoms]), joint.box, []
    with ThreadPoolExecutor(cpu_count()) as pool:
        ladder = _mixture_ladder(splits, box, n, rng, pool.map)
        for split in tqdm(splits, disable=not progress):
            chains.append(fit_conditionals(split, box, spiked, patterns, rng, pool.map))

    conditional = [chain.logpdf(s.z[s.held_out], box) for chain, s in zip(chains, splits)]
    logs = [np.concatenate(backgrounds), np.concatenate(conditional), *(logs for _, logs in ladder)]
    counts = np.concatenate([split.weights[split.held_out] for split in splits])
    background, chained, *rungs = _stack(np.array(logs), counts)
    kept = np.flatnonzero(np.array(rungs) >= min(0.02, max(rungs)))
    bells = Bells.blend([ladder[i][0] for i in kept], np.take(rungs, kept) + 1e-9)
    chains = chains if chained > 0.02 else []
    shares = np.r_[background + 0.1 / n, sum(rungs) + 1e-9, [chained / folds] * len(chains)]
    return joint._replace(
        shares=shares / shares.sum(), bells=bells.normalised(box, 400_000, rng), chains=chains
    )
