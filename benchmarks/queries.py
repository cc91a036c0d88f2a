"""Are p-values and regions right, and how long does each question take?

python benchmarks/queries.py [thresholds] [regions] [times]
"""

import io
import pickle
import sys

import getdist
import numpy as np
from matplotlib.figure import Figure
from reporting import duration, header, row, seconds
from scipy import stats

from neuraldensity import NeuralDensity, ParzenWindow
from neuraldensity.distributions import BENCHMARK_DENSITIES

FRESH = 40_000  # draws from the truth
THRESHOLDS = np.array([0.01, 0.05])
LEVELS = np.array([0.68, 0.95])
BEND, THICKNESS = 0.5, 0.4  # of the banana

getdist.chains.print_load_details = False


def banana(n, rng):
    x = rng.normal(size=n)
    return np.column_stack([x, BEND * x**2 + THICKNESS * rng.normal(size=n)])


def banana_logpdf(points):
    x, y = points.T
    return -(x**2 + ((y - BEND * x**2) / THICKNESS) ** 2) / 2


def correlated(n, rng, d):
    return rng.normal(size=(n, d)) + rng.normal(size=(n, 1))


TABLES = {
    "banana, 2 variables": banana,
    "lognormal, 3": lambda n, rng: np.exp(correlated(n, rng, 3) / 2),
    "Student's t, 4": lambda n, rng: stats.multivariate_t(np.zeros(4), df=4).rvs(n, rng),
    "two clusters, 8": lambda n, rng: correlated(n, rng, 8) + 5 * (rng.random((n, 1)) < 0.3),
}


def flagged(draw, n, seed):
    rng = np.random.default_rng(seed)
    model = NeuralDensity(random_state=seed).fit(draw(n, rng))
    return np.mean(model.p_value(draw(FRESH, rng))[:, None] < THRESHOLDS, axis=0)


def thresholds():
    header("truth", "rows", "flagged at 1%", "flagged at 5%")
    for n in (1000, 10_000):
        truths = enumerate(BENCHMARK_DENSITIES.values())
        shares = np.array([flagged(truth.sample, n, seed) for seed, truth in truths])
        right = np.sum(np.abs(shares / THRESHOLDS - 1) <= 0.25, axis=0)
        cells = (f"{m:.2%}, {k} within a quarter" for m, k in zip(shares.mean(axis=0), right))
        row(f"mean of {len(shares)} densities", n, *cells)
        for seed, (name, draw) in enumerate(TABLES.items()):
            row(name, n, *(f"{share:.2%}" for share in flagged(draw, n, seed)))


def metropolis(n, rng):
    chain, here = np.empty((n, 2)), banana(1, rng)[0]
    for t, (step, chance) in enumerate(zip(rng.normal(size=(n, 2)), np.log(rng.random(n)))):
        if chance < banana_logpdf(here + step) - banana_logpdf(here):
            here = here + step
        chain[t] = here
    return chain


def our_regions(chain, points):
    return NeuralDensity(random_state=0).fit(chain).p_value(points)[:, None] >= 1 - LEVELS


def getdist_regions(chain, points):
    """With GetDist's own correction for a chain's correlation."""
    settings = {"use_effective_samples_2D": True}
    samples = getdist.MCSamples(samples=chain, names=["x", "y"], settings=settings)
    density = samples.get2DDensity("x", "y")
    return density.Prob(*points.T)[:, None] >= density.getContourLevels(LEVELS)


def regions(chains=4):
    """The error is the true mass that lies in just one of the region and the true region."""
    header("steps", "method", "mass in 68%", "mass in 95%", "error of 68%", "error of 95%")
    points = banana(FRESH, np.random.default_rng(100))
    true = -2 * banana_logpdf(points)[:, None] <= stats.chi2(2).ppf(LEVELS)
    for n in (5000, 50_000):
        runs = [metropolis(n, np.random.default_rng(seed)) for seed in range(chains)]
        for name, method in {"NeuralDensity": our_regions, "GetDist": getdist_regions}.items():
            inside = np.array([method(chain, points) for chain in runs])
            masses = [f"{m.mean():.1%} ({m.min():.1%} to {m.max():.1%})" for m in inside.mean(1).T]
            row(n, name, *masses, *(f"{error:.1%}" for error in (inside != true).mean(axis=(0, 1))))


def render(model):
    model.plot((figure := Figure()).subplots())
    figure.savefig(io.BytesIO())


def times():
    """The first call on a model, which prepares what later calls reuse, and a later one."""
    rng = np.random.default_rng(0)
    many = rng.random(1_000_000)
    curve = {
        "mean, std, mode": lambda model: (model.mean(), model.std(), model.mode()),
        "hdi": lambda model: model.hdi(0.95),
        "interval": lambda model: model.interval(0.9),
        "sf of 1e6": lambda model: model.sf(many),
        "isf of 1e6": lambda model: model.isf(many),
        "isf(1e-20)": lambda model: model.isf(1e-20),
        "rvs of 1e6": lambda model: model.rvs(len(many), 0),
        "p_value of 1e6": lambda model: model.p_value(many),
        "plot": render,
    }
    header("model", "question", "first call", "later")
    for Model, n, d in [
        (NeuralDensity, 200, 1),
        (NeuralDensity, 1_000_000, 1),
        (ParzenWindow, 100_000, 1),
        (NeuralDensity, 500, 2),
        (NeuralDensity, 10_000, 6),
    ]:
        model, new = Model().fit(correlated(n, rng, d)), correlated(10_000, rng, d)
        table = {"p_value of 1e4": lambda model, new=new: model.p_value(new), "plot": render}
        for name, question in (curve if d == 1 else table).items():
            fresh = pickle.loads(pickle.dumps(model))  # without what earlier questions prepared
            first, later = seconds(question, fresh), seconds(question, fresh)
            row(f"{Model.__name__}, {n:,} x {d}", name, duration(first), duration(later))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (thresholds, regions, times)}
    for name in sys.argv[1:] or parts:
        parts[name]()
