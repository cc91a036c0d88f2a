"""A mixture's components, and their prior.

A bell is a Gaussian in z(t), times dz/dt, for t = (u - centre) / width. Bending z makes it lean to
one side, or gives it heavier or lighter tails.

The number of components is geometric. Centres are uniform over the data, weights are gamma(2)
before they are normalised, and ln(width) is Gaussian about a mean that is learned. The shapes'
frequencies are learned too, so components tend to be alike.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from neuraldensity.ensemble.cells import Cells, cell_width
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import inlined, loop
from neuraldensity.numerics.elementary import exp

COMPONENT = np.dtype(
    [("shape", np.int64), ("centre", np.float64), ("width", np.float64), ("weight", np.float64)]
)
Component: TypeAlias = Any  # a record of type COMPONENT
Components: TypeAlias = Any  # an array of them


class Shape(NamedTuple):
    """`squeeze` and LEAN_OFFSET keep the mean near zero and the deviation near one."""

    lean: float
    tail: float
    squeeze: float
    prior_count: float  # Dirichlet's, for how often it occurs


GAUSSIAN = 0
SHAPES = (
    Shape(lean=0.0, tail=0.0, squeeze=1.0, prior_count=1.0),
    Shape(lean=-0.5, tail=0.0, squeeze=1.0, prior_count=0.25),
    Shape(lean=0.5, tail=0.0, squeeze=1.0, prior_count=0.25),
    Shape(lean=0.0, tail=0.45, squeeze=1.27, prior_count=0.25),  # heavy tails
    Shape(lean=0.0, tail=-3.0, squeeze=0.74, prior_count=0.3),  # a flat top
    Shape(lean=-1.0, tail=-1.0, squeeze=0.87, prior_count=0.25),  # cut off on one side
    Shape(lean=1.0, tail=-1.0, squeeze=0.87, prior_count=0.25),
)
BEND = 2.0  # z(t) is straight beyond about this many widths
LEAN_OFFSET = 2.215  # the mean of sqrt(t^2 + BEND^2) under a Gaussian

COMPONENT_ODDS = 0.6  # of one more component: two or three are expected before the data is heard
WEIGHT_SHAPE = 2  # gamma(2) discourages components that hold next to nothing
NARROWEST = 0.5  # in cells: a narrower bell's mass could fall between their middles
WIDEST = 2.0  # times the range of the centres
# The learned mean of ln(width) is Gaussian, and its variance is a scaled inverse chi-square.
LOG_WIDTH, LOG_WIDTH_DOUBT = -0.6, 0.6
LOG_WIDTH_SD, LOG_WIDTH_SD_COUNT, MOST_LOG_WIDTH_SD = 0.35, 3, 2.0


class Prior(NamedTuple):
    low: float  # the range of the centres
    high: float
    log_width: float
    log_width_sd: float
    shape_ends: Array  # the cumulative frequencies of the shapes


@loop
def fill_outputs(component: Component, u: Array, out: Array) -> None:
    centre, gain = component.centre, 1 / component.width
    height = component.weight * gain
    if component.shape == GAUSSIAN:
        for i in range(len(u)):
            out[i] = height * exp(-(((u[i] - centre) * gain) ** 2) / 2)
        return
    lean, tail, squeeze, _ = SHAPES[component.shape]
    for i in range(len(u)):
        t = (u[i] - centre) * gain * squeeze
        square = t * t + BEND**2
        inverse = 1 / math.sqrt(square)
        z = t * (1 - tail + tail * BEND * inverse) - lean * (square * inverse - LEAN_OFFSET)
        slope = 1 - tail + (tail * BEND**3 * inverse * inverse - lean * t) * inverse
        out[i] = height * squeeze * slope * exp(-z * z / 2)


@loop
def log_prior(cells: Cells, prior: Prior, component: Component) -> float:
    """The prior odds of having this component, as a density in its centre, width and weight."""
    centre, width, weight = component.centre, component.width, component.weight
    span = prior.high - prior.low
    if not (prior.low < centre < prior.high and weight > 0):
        return -np.inf
    if not NARROWEST * cell_width(cells, centre) < width < WIDEST * span:
        return -np.inf
    z = (math.log(width) - prior.log_width) / prior.log_width_sd
    normaliser = span * prior.log_width_sd * width * math.sqrt(math.tau)
    return math.log(COMPONENT_ODDS * weight / normaliser) - weight - z * z / 2


@inlined
def draw_shape(prior: Prior, rng: np.random.Generator) -> int:
    mark, shape = rng.random() * prior.shape_ends[-1], 0
    while prior.shape_ends[shape] < mark:
        shape += 1
    return shape


@inlined
def draw_component(prior: Prior, component: Component, rng: np.random.Generator) -> None:
    component.shape = draw_shape(prior, rng)
    component.centre = prior.low + (prior.high - prior.low) * rng.random()
    component.width = math.exp(prior.log_width + prior.log_width_sd * rng.standard_normal())
    component.weight = -math.log(rng.random() * rng.random())  # two exponentials make a gamma(2)


@loop
def redraw_prior(
    prior: Prior, components: Components, count: int, rng: np.random.Generator
) -> Prior:
    """Gibbs steps for the learned parts of the prior, and the total weight, which data ignores."""
    total_weight, total_log_width = 0.0, 0.0
    for j in range(count):
        total_weight += components[j].weight
        total_log_width += math.log(components[j].width)
    gain = rng.standard_gamma(float(WEIGHT_SHAPE * count)) / total_weight
    for j in range(count):
        components[j].weight *= gain

    heard, assumed = prior.log_width_sd**-2, LOG_WIDTH_DOUBT**-2
    precision = count * heard + assumed
    mean = (total_log_width * heard + LOG_WIDTH * assumed) / precision
    mean += rng.standard_normal() / math.sqrt(precision)
    squares = LOG_WIDTH_SD_COUNT * LOG_WIDTH_SD**2
    for j in range(count):
        squares += (math.log(components[j].width) - mean) ** 2
    chi_square = 2 * rng.standard_gamma((LOG_WIDTH_SD_COUNT + count) / 2)
    deviation = min(math.sqrt(squares / chi_square), MOST_LOG_WIDTH_SD)

    below = 0.0
    for shape in range(len(SHAPES)):
        seen = SHAPES[shape].prior_count
        for j in range(count):
            seen += components[j].shape == shape
        below += rng.standard_gamma(seen)
        prior.shape_ends[shape] = below
    return Prior(prior.low, prior.high, mean, deviation, prior.shape_ends)
