"""One seed's measurements of the Parzen window and the kn-NN estimate."""

import pickle

import numpy as np
from scipy import integrate, signal

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.distributions import exponential, fisher_tippett
from neuraldensity.metrics import ise
from neuraldensity.numerics.windows import WINDOWS

MIXTURE = fisher_tippett()
GRID = np.linspace(*MIXTURE.extent, 2401)
BANDWIDTHS = np.geomspace(0.004, 0.25, 19)


def peaks(density: np.ndarray) -> int:
    """The local maxima that rise at least 1% of the curve's height above their surroundings."""
    return len(signal.find_peaks(density, prominence=density.max() / 100)[0])


def lean(density: np.ndarray) -> float:
    """How much wider the highest peak is on its right than on its left, at 70% of its height."""
    top = density.argmax()
    low = density < 0.7 * density[top]
    return float(low[top:].argmax() / low[top::-1].argmax() - 1)


def papers_estimates(x: np.ndarray) -> tuple[KNNDensity, ParzenWindow, ParzenWindow]:
    """The two estimates of Trentin (2016), Fig. 3, and a cross-validated Parzen window."""
    return KNNDensity(k=2).fit(x), ParzenWindow(1 / np.sqrt(len(x))).fit(x), ParzenWindow().fit(x)


def figure_3(seed: int, n: int) -> dict[str, float]:
    knn, parzen, tuned = papers_estimates(MIXTURE.sample(n, seed))
    wide = np.linspace(-2, 2, 4001)
    return {
        "knn ISE": ise(knn, MIXTURE, over=MIXTURE.extent),
        "parzen ISE": ise(parzen.pdf, MIXTURE, over=MIXTURE.extent),
        "tuned ISE": ise(tuned.pdf, MIXTURE, over=MIXTURE.extent),
        "tuned h": tuned.bandwidth_,
        "knn integral": integrate.trapezoid(knn.pdf(GRID), GRID),
        "parzen integral": integrate.trapezoid(parzen.pdf(wide), wide),
        "knn peaks": peaks(knn.pdf(GRID)),
        "lean kept": lean(parzen.pdf(GRID)) / lean(MIXTURE.pdf(GRID)),
    }


def integral_within(model: KNNDensity, reaches: np.ndarray) -> np.ndarray:
    """The integral of an estimate from -reach to reach."""
    x = np.sinh(np.linspace(0, np.arcsinh(reaches.max()), 20_001))
    running = integrate.cumulative_trapezoid(model.pdf(x) + model.pdf(-x), x, initial=0)
    return np.interp(reaches, x, running)


def errors_by_bandwidth(seed: int, n: int) -> dict[str, np.ndarray]:
    """The ISE of each window when its standard deviation is each of `BANDWIDTHS`."""
    x, truth = MIXTURE.sample(n, seed), MIXTURE.pdf(GRID)
    errors = {}
    for name, window in WINDOWS.items():
        curves = [ParzenWindow(h / window.std(), name).fit(x).pdf(GRID) for h in BANDWIDTHS]
        errors[name] = integrate.trapezoid((np.array(curves) - truth) ** 2, GRID)
    return errors


def limitations(seed: int, n: int) -> dict[str, float]:
    """Slide 8's limitations, on the slides' exponential with their h1 = 0.2."""
    truth, h = exponential(), 0.2 / np.sqrt(n)
    x, grid = truth.sample(n, seed), np.linspace(*truth.extent, 3001)
    model = ParzenWindow(h).fit(x)
    small, large = (ParzenWindow(h).fit(truth.sample(size, seed)) for size in (1000, 10_000))
    same_spread = ParzenWindow(h / WINDOWS["box"].std(), "box").fit(x)
    error = ise(model.pdf, truth)
    return {
        "peaks": peaks(model.pdf(grid)),
        "tuned peaks": peaks(ParzenWindow(support=(0, None)).fit(x).pdf(grid)),
        "overfit": np.mean(model.logpdf(x) - truth.logpdf(x)),
        "bytes a point": (len(pickle.dumps(large)) - len(pickle.dumps(small))) / 9000,
        "box, same h": ise(ParzenWindow(h, "box").fit(x).pdf, truth) / error,
        "box, same spread": ise(same_spread.pdf, truth) / error,
    }
