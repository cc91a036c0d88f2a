"""NeuralDensity's integrated squared error beside its peers', and the coverage of its bands.

The first run takes about ten minutes. The peers' errors are then kept in runs/; delete that
folder after upgrading a peer.
"""

from pathlib import Path

import numpy as np
import peers
from joblib import Memory, Parallel, delayed
from random_densities import random_densities
from reporting import header, row
from scipy.stats import gmean

from neuraldensity import NeuralDensity
from neuraldensity.distributions import BENCHMARK_DENSITIES, MARRON_WAND
from neuraldensity.metrics import ise

SIZES, SEEDS = (200, 2000, 20_000), range(3)
CLASSIC, RANDOM = BENCHMARK_DENSITIES, random_densities()
DENSITIES = CLASSIC | RANDOM
BOUNDED = [name for name in CLASSIC if CLASSIC[name].support != peers.OPEN]


def case(name, n, seed, told):
    truth = DENSITIES[name]
    x = truth.sample(n, np.random.default_rng([list(DENSITIES).index(name), n, seed]))
    return truth, x, truth.support if told else peers.OPEN


def peer_error(peer, *which):
    """NaN where the peer raises."""
    truth, x, support = case(*which)
    try:
        return ise(peers.PEERS[peer](x, support), truth)
    except ValueError:
        return np.nan


def ours(name, n, seed, told):
    """The error, and the share of the mass at which the 90% band holds the truth."""
    truth, x, support = case(name, n, seed, told)
    model = NeuralDensity(support, random_state=seed).fit(x)
    probes = truth.sample(1000, seed)
    (lower, upper), density = model.band(probes), truth.pdf(probes)
    return ise(model.pdf, truth), np.mean((lower <= density) & (density <= upper))


def over_cases(function, names, told, *first):
    """An array of shape (sizes, densities, seeds, ...)."""
    cases = [(name, n, seed, told) for n in SIZES for name in names for seed in SEEDS]
    found = np.array(Parallel(-1)(delayed(function)(*first, *each) for each in cases))
    return found.reshape(len(SIZES), len(names), len(SEEDS), *found.shape[1:])


def peer_errors(names, told):
    kept = Memory(Path(__file__).parents[1] / "runs", verbose=0).cache(peer_error)
    return {peer: over_cases(kept, names, told, peer) for peer in peers.PEERS}


def compare(title, names, told=False):
    """Prints the summary. Returns our error as a multiple of each peer's, for each density."""
    errors, coverage = np.moveaxis(over_cases(ours, names, told), -1, 0)
    header(title, *(f"n = {n:,}" for n in SIZES), "failed fits, left out")
    ratios = {}
    for peer, theirs in peer_errors(names, told).items():
        ratios[peer] = gmean(errors / theirs, axis=2, nan_policy="omit")
        row(peer, *cells(gmean(ratios[peer], axis=1, nan_policy="omit")), np.isnan(theirs).sum())
    kernels = np.nanmax([ratios[peer] for peer in peers.KERNELS], axis=0)
    row("the best kernel peer for each density", *cells(gmean(kernels, axis=1)), "")
    row("GetDist, on our worst density", *cells(ratios["GetDist"].max(axis=1)), "")
    row("coverage of our 90% band, mean", *cells(coverage.mean(axis=(1, 2))), "")
    row("coverage, worst density", *cells(coverage.mean(axis=2).min(axis=1)), "")
    return ratios


def cells(values):
    return [f"{value:.2f}" for value in values]


def main():
    compare("random densities", list(RANDOM))
    ratios = compare("classic densities", list(CLASSIC))
    normal = [name in MARRON_WAND for name in CLASSIC]
    row("mixture, where it is the truth", *cells(gmean(ratios["mixture"][:, normal], axis=1)), "")
    compare("support given", BOUNDED, told=True)


if __name__ == "__main__":
    main()
