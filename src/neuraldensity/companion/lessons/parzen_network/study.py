"""Experiments on the Parzen neural network of Trentin (2006)."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from neuraldensity import ParzenNeuralNetwork, ParzenWindow
from neuraldensity.companion.lessons.soft_constrained import runs as peaks
from neuraldensity.distributions import exponential
from neuraldensity.metrics import ise

Pair = tuple[ParzenWindow, ParzenNeuralNetwork]  # a teacher and its pupil

TRUTH = exponential()
SUPPORT = (0, None)
GRID = np.linspace(*TRUTH.extent, 2401)  # fine enough to draw the narrowest box
SLIDES = {  # each slide's n and h1
    12: (100, 0.2),
    13: (100, 0.4),
    14: (100, 0.1),
    15: (10, 0.3),
    16: (100, 0.3),
    17: (1000, 0.3),
}
WIDTHS = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
FORMS = {  # each window, and the factor on its h: a box of width h has a variance of h^2 / 12
    "Gaussian": ("gaussian", 1.0),
    "box, same h": ("box", 1.0),
    "box, same spread": ("box", np.sqrt(12)),
}


def fit_pair(
    x: np.ndarray, h1: float, seed: int, updates: int, window: str = "gaussian", hidden: int = 6
) -> Pair:
    """The slides' Parzen window, and the network that it teaches in about `updates` steps."""
    h = h1 / np.sqrt(len(x))
    network = ParzenNeuralNetwork.from_paper(
        hidden=hidden,
        bandwidth=h,
        window=window,
        support=SUPPORT,
        epochs=max(updates // len(x), 1),
        random_state=seed,
    )
    return ParzenWindow(h, window).fit(x), network.fit(x)


def error(curve: Callable[[np.ndarray], np.ndarray]) -> float:
    return ise(curve, TRUTH, over=TRUTH.extent)


def _pair_errors(pair: Pair) -> dict[str, float]:
    parzen, network = pair
    return {"Parzen": error(parzen.pdf), "PNN": error(network.raw_output)}


def slide_pairs(slides: Iterable[int], seed: int, updates: int) -> dict[str, Pair]:
    pairs = {}
    for slide in slides:
        n, h1 = SLIDES[slide]
        title = f"Slide {slide}: n = {n:,}, $h_1$ = {h1}"
        pairs[title] = fit_pair(TRUTH.sample(n, seed), h1, seed, updates)
    return pairs


def slide_errors(seed: int, updates: int) -> pd.DataFrame:
    """A row for each slide, with the ISE of each method and the network's integral."""
    rows = []
    for slide, (n, h1) in SLIDES.items():
        x = TRUTH.sample(n, seed)
        parzen, network = fit_pair(x, h1, seed, updates)
        rivals = {
            "tuned": error(ParzenWindow().fit(x).pdf),
            "reflected": error(ParzenWindow(support=SUPPORT).fit(x).pdf),
        }
        facts = {"seed": seed, "slide": slide, "n": n, "h1": h1, "integral": network.integral_}
        rows.append(facts | rivals | _pair_errors((parzen, network)))
    return pd.DataFrame(rows)


def target_bias(seed: int, n: int, h1: float) -> float:
    """The sum of the targets over the sum of the true densities."""
    x = TRUTH.sample(n, seed)
    targets = np.exp(ParzenWindow(h1 / np.sqrt(n)).fit(x).leave_one_out())
    return float(targets.sum() / TRUTH.pdf(x).sum())


def width_errors(seed: int, n: int, updates: int) -> np.ndarray:
    """The ISE at each of `WIDTHS`: a row for Parzen, and a row for the PNN."""
    x = TRUTH.sample(n, seed)
    errors = [_pair_errors(fit_pair(x, h1, seed, updates)) for h1 in WIDTHS]
    return pd.DataFrame(errors).to_numpy().T


def form_pairs(seed: int, n: int, h1: float, updates: int) -> dict[str, Pair]:
    x = TRUTH.sample(n, seed)
    return {
        name: fit_pair(x, factor * h1, seed, updates, window)
        for name, (window, factor) in FORMS.items()
    }


def form_errors(seed: int, n: int, h1: float, updates: int) -> pd.DataFrame:
    """The ISE of Parzen and of the PNN, in a row for each of `FORMS`."""
    errors = [_pair_errors(pair) for pair in form_pairs(seed, n, h1, updates).values()]
    return pd.DataFrame(errors, index=pd.Index(list(FORMS), name="window"))


def peak_curves(seed: int, brief: int, long: int, n: int = 200) -> dict[str, np.ndarray]:
    """Estimates of the three peaks, rescaled. `brief` and `long` are numbers of steps."""
    x, h = peaks.sample(n, seed), SLIDES[16][1] / np.sqrt(n)

    def plain_network(updates: int) -> ParzenNeuralNetwork:
        return ParzenNeuralNetwork.from_paper(
            hidden=12,
            smoothness=0.1,
            amplitude=4.0,
            learning_rate=0.005,
            bandwidth=h,
            support=peaks.S,
            epochs=updates // n,
            random_state=seed,
        )

    models = {
        "Parzen": ParzenWindow(h),
        "tuned Parzen": ParzenWindow(),
        "PNN, brief training": plain_network(brief),
        "PNN, long training": plain_network(long),
        "default PNN": ParzenNeuralNetwork(random_state=seed),
    }
    return {name: peaks.rescaled(model.fit(x).pdf(peaks.GRID)) for name, model in models.items()}


def peak_errors(seed: int, brief: int, long: int) -> dict[str, float]:
    return {name: peaks.error(curve) for name, curve in peak_curves(seed, brief, long).items()}
