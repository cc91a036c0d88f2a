"""The proposals of the chain over mixtures. Each writes its new components in the spare rows."""

import math
from typing import NamedTuple

import numpy as np

from neuraldensity.ensemble.cells import Cells
from neuraldensity.ensemble.mixtures.components import (
    COMPONENT_ODDS,
    Component,
    Components,
    Prior,
    draw_component,
    draw_shape,
    log_prior,
)
from neuraldensity.numerics.compilation import inlined, loop

MOST_COMPONENTS = 32
FIRST_NEW, SECOND_NEW = MOST_COMPONENTS, MOST_COMPONENTS + 1
NOTHING = MOST_COMPONENTS + 2  # a row that stays empty, so that every move has the same form
ROWS = NOTHING + 1

JUMP = 0.1  # how often each of the five other moves is tried; the rest adjust one component
RESHAPE = 0.3  # the share of adjustments that also draw a new shape
LONGEST_STRIDE = 0.7  # in widths, for a component that holds few rows
WIDTH_STRIDE, WEIGHT_STRIDE = 0.8, 1.5  # of their logarithms, as multiples of the centre's
LONGEST_RESPLIT, RESPLIT_RANGE = 0.3, 4.0  # its strides are log-uniform over e^4 below this


class Move(NamedTuple):
    """The rows that go and the rows that come. Those not needed are NOTHING."""

    old: int
    other_old: int
    new: int
    other_new: int
    log_odds: float  # of accepting it, before the data is heard


class Split(NamedTuple):
    """How two components differ from the one that has their weight, mean and variance."""

    share: float  # of the weight, that the first has
    apart: float  # the deviation between their centres, over the whole deviation; with a sign
    own: float  # the first's share of the variance within them


@inlined
def _adjust(
    prior: Prior, components: Components, row: int, rows_per_weight: float, rng: np.random.Generator
) -> Move:
    """Change one component by about as much as its rows allow."""
    old, new = components[row], components[FIRST_NEW]
    boldness = math.exp(2 * rng.random() - 1)
    stride = boldness * min(LONGEST_STRIDE, 1 / math.sqrt(rows_per_weight * old.weight))
    shift, stretch, growth = rng.standard_normal(), rng.standard_normal(), rng.standard_normal()
    new.shape = draw_shape(prior, rng) if rng.random() < RESHAPE else old.shape
    new.width = old.width * math.exp(WIDTH_STRIDE * stride * stretch)
    new.weight = old.weight * math.exp(WEIGHT_STRIDE * stride * growth)
    new.centre = old.centre + math.sqrt(old.width * new.width) * stride * shift
    log_jacobian = stride * (WIDTH_STRIDE * stretch + WEIGHT_STRIDE * growth)
    # The way back has another stride, since that follows the weight.
    ratio = stride / (boldness * min(LONGEST_STRIDE, 1 / math.sqrt(rows_per_weight * new.weight)))
    hastings = 3 * math.log(ratio) + (shift**2 + stretch**2 + growth**2) * (1 - ratio**2) / 2
    return Move(row, NOTHING, FIRST_NEW, NOTHING, log_jacobian + hastings)


@inlined
def _birth(cells: Cells, prior: Prior, components: Components, rng: np.random.Generator) -> Move:
    """Add a component drawn from the prior."""
    new = components[FIRST_NEW]
    draw_component(prior, new, rng)
    log_drawn = log_prior(cells, prior, new) - math.log(COMPONENT_ODDS)
    return Move(NOTHING, NOTHING, FIRST_NEW, NOTHING, -log_drawn)


@inlined
def _death(cells: Cells, prior: Prior, components: Components, row: int) -> Move:
    log_drawn = log_prior(cells, prior, components[row]) - math.log(COMPONENT_ODDS)
    return Move(row, NOTHING, NOTHING, NOTHING, log_drawn)


@inlined
def _split(prior: Prior, components: Components, row: int, rng: np.random.Generator) -> Move:
    split = Split(share=rng.random(), apart=2 * rng.random() - 1, own=rng.random())
    return Move(row, NOTHING, FIRST_NEW, SECOND_NEW, _divide(prior, components, row, split, rng))


@inlined
def _merge(
    prior: Prior, components: Components, row: int, other: int, rng: np.random.Generator
) -> Move:
    split = _combine(components[row], components[other], components[FIRST_NEW])
    components[FIRST_NEW].shape = draw_shape(prior, rng)
    return Move(row, other, FIRST_NEW, NOTHING, -_log_jacobian(components[FIRST_NEW], split))


@inlined
def _resplit(
    prior: Prior, components: Components, row: int, other: int, rng: np.random.Generator
) -> Move:
    """Merge two components and split them a little differently, which overlapping ones need."""
    before = _combine(components[row], components[other], components[FIRST_NEW])
    log_merge = -_log_jacobian(components[FIRST_NEW], before)
    stride = LONGEST_RESPLIT * math.exp(-RESPLIT_RANGE * rng.random())
    after = Split(
        share=before.share + stride * rng.standard_normal(),
        apart=before.apart + stride * rng.standard_normal(),
        own=before.own + stride * rng.standard_normal(),
    )
    log_split = _divide(prior, components, FIRST_NEW, after, rng)
    return Move(row, other, FIRST_NEW, SECOND_NEW, log_merge + log_split)


@loop
def _combine(first: Component, second: Component, whole: Component) -> Split:
    """Give `whole` the moments of the two. Returns the split that undoes this."""
    whole.weight = first.weight + second.weight
    share, gap = first.weight / whole.weight, second.centre - first.centre
    own_variance = share * first.width**2
    within = own_variance + (1 - share) * second.width**2
    between = gap * math.sqrt(share * (1 - share))
    whole.centre = second.centre - share * gap
    whole.width = math.sqrt(within + between**2)
    return Split(share, between / whole.width, own_variance / within)


@loop
def _divide(
    prior: Prior, components: Components, row: int, split: Split, rng: np.random.Generator
) -> float:
    """The inverse of `_combine`, into the two spare rows. Returns ln of its Jacobian."""
    whole = components[row]
    centre, width, weight = whole.centre, whole.width, whole.weight
    log_jacobian = _log_jacobian(whole, split)
    for new, share, own, side in (
        (components[FIRST_NEW], split.share, split.own, -1.0),
        (components[SECOND_NEW], 1 - split.share, 1 - split.own, 1.0),
    ):
        new.shape = draw_shape(prior, rng)
        new.centre = centre + side * split.apart * width * math.sqrt((1 - share) / share)
        new.width = width * math.sqrt(own * (1 - split.apart**2) / share)
        new.weight = weight * share
    return log_jacobian


@inlined
def _log_jacobian(whole: Component, split: Split) -> float:
    shares, owns = split.share * (1 - split.share), split.own * (1 - split.own)
    return math.log(whole.weight * whole.width**2 / (shares * math.sqrt(owns)))


@loop
def _choose(
    cells: Cells,
    prior: Prior,
    components: Components,
    count: int,
    rows_per_weight: float,
    rng: np.random.Generator,
) -> Move:
    choice, row = rng.random(), int(rng.random() * count)
    if choice >= 5 * JUMP:
        return _adjust(prior, components, row, rows_per_weight, rng)
    if choice < 2 * JUMP:
        if count < MOST_COMPONENTS and choice < JUMP:
            return _birth(cells, prior, components, rng)
        if count < MOST_COMPONENTS:
            return _split(prior, components, row, rng)
    elif count > 1:
        other = (row + 1 + int(rng.random() * (count - 1))) % count
        if choice < 3 * JUMP:
            return _death(cells, prior, components, row)
        if choice < 4 * JUMP:
            return _merge(prior, components, row, other, rng)
        return _resplit(prior, components, row, other, rng)
    return Move(NOTHING, NOTHING, NOTHING, NOTHING, -np.inf)


@loop
def propose(
    cells: Cells,
    prior: Prior,
    components: Components,
    count: int,
    rows_per_weight: float,
    rng: np.random.Generator,
) -> Move:
    """A random move, with the prior ratio in its odds. An impossible one has NaN or -inf there."""
    move = _choose(cells, prior, components, count, rows_per_weight, rng)
    log_odds = move.log_odds
    for row in move.new, move.other_new:
        log_odds += log_prior(cells, prior, components[row]) if row != NOTHING else 0.0
    for row in move.old, move.other_old:
        log_odds -= log_prior(cells, prior, components[row]) if row != NOTHING else 0.0
    return Move(move.old, move.other_old, move.new, move.other_new, log_odds)
