"""One seed's measurements of the Parzen window and the kn-NN estimate."""

import numpy as np
from scipy import integrate, signal

from neuraldensity import KNNDensity, ParzenWindow
from neuraldensity.distributions import exponential, fisher_tippett
from neuraldensity.metrics import ise

MIXTURE = fisher_tippett()
GRID = np.linspace(*MIXTURE.extent, 2401)
BANDWIDTHS = np.geomspace(0.004, 0.25, 19)
DEVIATIONS = {"gaussian": 1, "box": 12**-0.5, "epanechnikov": 20**-0.5}  # of each window at h = 1


def peaks(density: np.ndarray) -> int:
    """The local maxima that rise at least 1% of the curve's height above their surroundings."""
    return len(signal.find_peaks(density, prominence=density.max() / 100)[0])


def lean(density: np.ndarray) -> float:
    """How much wider the highest peak is on its right than on its left, at 70% of its height."""
    top = density.argmax()
    low = density < 0.7 * density[top]
    return float(low[top:].argmax() / low[top::-1].argmax() - 1)


def figure_3(seed: int, n: int) -> dict[str, float]:
    """The two estimates of Trentin (2016), Fig. 3, and a cross-validated Parzen window."""
    x = MIXTURE.sample(n, seed)
    knn = KNNDensity(k=2).fit(x)
    parzen, tuned = ParzenWindow(1 / np.sqrt(n)).fit(x), ParzenWindow().fit(x)
    true_lean = lean(MIXTURE.pdf(GRID))
    return {
        "kn-NN": ise(knn.pdf, MIXTURE, over=MIXTURE.extent),
        "paper's Parzen": ise(parzen.pdf, MIXTURE, over=MIXTURE.extent),
        "tuned Parzen": ise(tuned.pdf, MIXTURE, over=MIXTURE.extent),
        "kn-NN peaks": peaks(knn.pdf(GRID)),
        "lean kept": lean(parzen.pdf(GRID)) / true_lean,
        "lean kept, tuned": lean(tuned.pdf(GRID)) / true_lean,
    }


def errors_by_bandwidth(seed: int, n: int) -> dict[str, np.ndarray]:
    """The ISE of each window when its standard deviation is each of `BANDWIDTHS`."""
    x, truth = MIXTURE.sample(n, seed), MIXTURE.pdf(GRID)
    errors = {}
    for name, deviation in DEVIATIONS.items():
        curves = [ParzenWindow(h / deviation, name).fit(x).pdf(GRID) for h in BANDWIDTHS]
        errors[name] = integrate.trapezoid((np.array(curves) - truth) ** 2, GRID)
    return errors


def cost_of_missing(errors: np.ndarray, factor: float) -> float:
    """By what multiple the error grows when h misses the best by `factor`, in the milder way."""
    best = BANDWIDTHS[errors.argmin()]
    return np.interp([best / factor, best * factor], BANDWIDTHS, errors).min() / errors.min()


def limitations(seed: int, n: int) -> dict[str, float]:
    """Slide 8's limitations, on slide 12's exponential with its h1 = 0.2."""
    truth, h = exponential(), 0.2 / np.sqrt(n)
    x, grid = truth.sample(n, seed), np.linspace(-1, 8, 9001)
    gaussian = ParzenWindow(h).fit(x).pdf(grid)

    def distance(curve: np.ndarray) -> float:
        return integrate.trapezoid(np.abs(curve - gaussian), grid)

    error = distance(truth.pdf(grid))
    same_h, same_spread = (ParzenWindow(w, "box").fit(x) for w in (h, h / DEVIATIONS["box"]))
    return {
        "peaks": peaks(gaussian),
        "peaks, tuned": peaks(ParzenWindow(support=(0, None)).fit(x).pdf(grid)),
        "box, same h": distance(same_h.pdf(grid)) / error,
        "box, same spread": distance(same_spread.pdf(grid)) / error,
    }
