"""NeuralDensity's speed and size beside its peers'. Run it on an idle machine."""

import pickle

import numpy as np
import peers
from reporting import duration, header, peak_megabytes, row, seconds
from scipy import stats

from neuraldensity import NeuralDensity
from neuraldensity.distributions import BENCHMARK_DENSITIES, fisher_tippett

TRUTH, MILLION = fisher_tippett(), 10**6
GRID_PEERS = {name: peer for name, peer in peers.KERNELS.items() if name != "SciPy"}


def fit(x):
    return NeuralDensity(random_state=0).fit(x)


def fits():
    header("fit, the 25 densities", "median", "slowest", "largest model")
    for n in 200, 2000, 20_000, 100_000:
        samples = [truth.sample(n, 0) for truth in BENCHMARK_DENSITIES.values()]
        times = [seconds(fit, x, repeat=2) for x in samples]
        size = max(len(pickle.dumps(fit(x))) for x in samples)
        row(f"n = {n:,}", duration(np.median(times)), duration(max(times)), f"{size / 1e3:.0f} kB")
    small, large = TRUTH.sample(2000, 0), TRUTH.sample(10 * MILLION, 0)
    header("fit, Fisher-Tippett", "n = 2,000", "n = 10,000,000 (80 MB)", "extra memory")
    for name, method in ({"ours": fit} | GRID_PEERS).items():
        times = (duration(seconds(method, x, repeat=3)) for x in (small, large))
        row(name, *times, f"{peak_megabytes(method, large):.0f} MB")


def queries():
    x, at = TRUTH.sample(100_000, 0), TRUTH.sample(MILLION, 1)
    levels = np.random.default_rng(0).random(MILLION)
    ours, kde1d, scipy = fit(x), peers.kde1d_model(x), stats.gaussian_kde(x)
    cases = {
        "pdf": (at, {name: peer(x) for name, peer in GRID_PEERS.items()}),
        "cdf": (at, {"Kde1d": kde1d.cdf}),
        "ppf": (levels, {"Kde1d": kde1d.icdf}),
        "sample": (MILLION, {"Kde1d": kde1d.sample, "SciPy": scipy.resample}),
    }
    header("a million points", "ours", "fastest peer", "its time", "times faster")
    for method, (argument, rivals) in cases.items():
        taken = seconds(getattr(ours, method), argument, repeat=5)
        times = {name: seconds(rival, argument, repeat=2) for name, rival in rivals.items()}
        best = min(times, key=times.get)
        row(
            f"`{method}`",
            duration(taken),
            best,
            duration(times[best]),
            f"{times[best] / taken:.1f}",
        )


def several_variables():
    def waves(n, d):
        rng = np.random.default_rng(0)
        z = rng.normal(size=(n, d))
        z[:, 1:] += np.sin(2 * z[:, :-1])
        return z + 3 * (rng.random((n, 1)) < 0.4)

    fit(waves(50, 2))
    header("fit, two wavy clusters", "n = 500", "n = 5,000", "n = 1,000,000")
    for d in 2, 5, 10:
        row(f"d = {d}", *(duration(seconds(fit, waves(n, d))) for n in (500, 5000, MILLION)))


if __name__ == "__main__":
    fit(TRUTH.sample(100, 0))  # compiles
    fits()
    queries()
    several_variables()
