"""Markov chains and importance samples of known densities, beside GetDist."""

import logging

import getdist
import numba
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from reporting import header, row
from scipy import signal, stats

from neuraldensity import NeuralDensity
from neuraldensity.distributions import BENCHMARK_DENSITIES

NAMES = ["gaussian", "skewed", "bimodal", "gamma", "Student t", "Fisher-Tippett"]
SIZES = 1000, 10_000, 100_000, 500_000
STEPS = {"short steps": 0.3, "tuned steps": 2.4, "long steps": 10}  # in standard deviations
PROPOSALS = {"narrow proposal": 0.9, "wide proposal": 3}  # the same, of a Student's t
PROMINENCE = 0.02  # a peak stands out by this share of the greatest height


@numba.njit
def metropolis(grid, logs, start, jumps, thresholds):
    states, state = np.empty(len(jumps)), start
    level = np.interp(state, grid, logs)
    for step, jump in enumerate(jumps):
        proposed = np.interp(state + jump, grid, logs)
        if grid[0] < state + jump < grid[-1] and proposed - level > thresholds[step]:
            state, level = state + jump, proposed
        states[step] = state
    return states


def peaks(heights):
    return len(signal.find_peaks(np.pad(heights, 1), prominence=PROMINENCE * heights.max())[0])


def measure(number, name, kind, n):
    truth, rng = BENCHMARK_DENSITIES[name], np.random.default_rng(number)
    low, high = truth.extent
    grid = np.linspace(1.5 * low - high / 2, 1.5 * high - low / 2, 6000)
    true, pilot, weights = truth.pdf(grid), truth.sample(5000, rng), None
    if kind in STEPS:
        jumps = rng.normal(0, STEPS[kind] * pilot.std(), n)
        x = metropolis(grid, np.log(true + 1e-300), pilot[0], jumps, np.log(rng.random(n)))
    else:
        proposal = stats.t(10, pilot.mean(), PROPOSALS[kind] * pilot.std())
        x = proposal.rvs(n, rng)
        weights = truth.pdf(x) / proposal.pdf(x)
        x, weights = x[weights > 0], weights[weights > 0]

    logging.disable(logging.WARNING)
    getdist.chains.print_load_details = False
    sampler = "mcmc" if kind in STEPS else "uncorrelated"
    peer = getdist.MCSamples(samples=x, weights=weights, names=["x"], sampler=sampler)
    theirs = peer.get1DDensity("x").normalize("integral").Prob(grid)
    model = NeuralDensity(random_state=0).fit(x, sample_weight=weights)
    ours, (lower, upper) = model.pdf(grid), model.band(grid)
    return {
        "kind": kind,
        "n": f"{n:,} rows",
        "log_ratio": np.log(np.sum((ours - true) ** 2) / np.sum((theirs - true) ** 2)),
        "coverage": true @ ((lower <= true) & (true <= upper)) / true.sum(),
        "ours": peaks(ours) > peaks(true),
        "theirs": peaks(theirs) > peaks(true),
    }


def main():
    cases = [(name, kind, n) for n in SIZES for kind in STEPS | PROPOSALS for name in NAMES]
    found = pd.DataFrame(Parallel(-1)(delayed(measure)(i, *case) for i, case in enumerate(cases)))
    header("samples", "fits", "ISE over GetDist's", "90% band covers", "false peak", "GetDist's")
    groups = [*found.groupby("kind", sort=False), *found.groupby("n", sort=False), ("all", found)]
    for name, each in groups:
        ratio, coverage = f"{np.exp(each.log_ratio.mean()):.2f}", f"{each.coverage.mean():.0%}"
        row(name, len(each), ratio, coverage, each.ours.sum(), each.theirs.sum())


if __name__ == "__main__":
    main()
