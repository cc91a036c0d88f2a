"""Networks that add up bell-shaped units, sampled by Metropolis-Hastings.

    f(u) = sum of weight exp(-((u - centre) / width)^2 / 2) / width

They are the better guess for separate peaks. A unit may also lean to one side or have heavier
tails. The chain's moves, which add, remove, split and merge units, follow Richardson and Green
(1997), "On Bayesian analysis of mixtures with an unknown number of components".
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuraldensity.ensemble.cells import Cells, cell_width
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled, inlined, loop
from neuraldensity.numerics.elementary import exp, log

MOST_UNITS = 32
CENTRE, WIDTH, WEIGHT, SHAPE = range(4)
PLAIN, LEFT, RIGHT, HEAVY = range(4)
SHAPE_COUNTS = np.array([1, 0.25, 0.25, 0.25])  # Dirichlet's prior: units tend to share a shape
NEW, OTHER, NONE = MOST_UNITS, MOST_UNITS + 1, MOST_UNITS + 2  # spare rows; NONE stays zero
UNIT_ODDS = 0.7  # the prior odds of one more unit
SQRT_TAU = math.sqrt(math.tau)


class Prior(NamedTuple):
    """Centres are uniform, weights gamma(2), and log-widths Gaussian about a learned value."""

    low: float
    high: float
    narrowest: float
    log_width: float
    log_width_sd: float


@inlined
def _unit_output(unit: Array, u: Array, out: Array) -> None:
    centre, gain, height = unit[CENTRE], 1 / unit[WIDTH], unit[WEIGHT] / unit[WIDTH]
    if unit[SHAPE] == PLAIN:
        for i in range(len(u)):
            out[i] = height * exp(-(((u[i] - centre) * gain) ** 2) / 2)
        return
    # A Gaussian in z(t), times dz/dt. The constants keep the mean and deviation about the same.
    lean = -0.5 if unit[SHAPE] == LEFT else 0.5 if unit[SHAPE] == RIGHT else 0.0
    tail, squeeze = (0.45, 1.27) if unit[SHAPE] == HEAVY else (0.0, 1.0)
    for i in range(len(u)):
        t = (u[i] - centre) * gain * squeeze
        square = t * t + 4
        root = 1 / math.sqrt(square)
        z = t * (1 - tail + 2 * tail * root) - lean * (square * root - 2.215)
        slope = 1 - tail + (8 * tail * root * root - lean * t) * root
        out[i] = height * squeeze * slope * exp(-z * z / 2)


@compiled
def outputs(units: Array, starts: NDArray[np.int64], u: Array, sums: Array, out: Array) -> None:
    """Add to row m of `sums` the output of network m."""
    for m in range(len(starts) - 1):
        for j in range(starts[m], starts[m + 1]):
            _unit_output(units[j], u, out)
            for i in range(len(u)):
                sums[m, i] += out[i]


@loop
def _log_prior(prior: Prior, unit: Array) -> float:
    weight, width = unit[WEIGHT], unit[WIDTH]
    span = prior.high - prior.low
    if not (
        0 < unit[CENTRE] - prior.low < span and prior.narrowest < width < 2 * span and weight > 0
    ):
        return -np.inf
    z = (math.log(width) - prior.log_width) / prior.log_width_sd
    scale = span * prior.log_width_sd * width * SQRT_TAU
    return math.log(UNIT_ODDS * weight / scale) - weight - z * z / 2


@loop
def _merge(units: Array, j: int, k: int) -> tuple[float, float, float]:
    """Put in row NEW the unit with the moments of j and k; returns the numbers that undo this."""
    weight, gap = units[j, WEIGHT] + units[k, WEIGHT], units[k, CENTRE] - units[j, CENTRE]
    share = units[j, WEIGHT] / weight
    own = share * units[j, WIDTH] ** 2
    within = own + (1 - share) * units[k, WIDTH] ** 2
    width = math.sqrt(within + share * (1 - share) * gap**2)
    units[NEW, CENTRE] = units[k, CENTRE] - share * gap
    units[NEW, WIDTH], units[NEW, WEIGHT] = width, weight
    return share, gap * math.sqrt(share * (1 - share)) / width, own / within


@loop
def _split(units: Array, j: int, share: float, apart: float, own: float) -> float:
    """Split unit j into rows NEW and OTHER, the inverse of `_merge`; returns ln of the Jacobian."""
    centre, width, weight = units[j, CENTRE], units[j, WIDTH], units[j, WEIGHT]
    for row, part, variance, side in ((NEW, share, own, -1), (OTHER, 1 - share, 1 - own, 1)):
        units[row, CENTRE] = centre + side * apart * width * math.sqrt((1 - part) / part)
        units[row, WIDTH] = width * math.sqrt(variance * (1 - apart**2) / part)
        units[row, WEIGHT] = weight * part
    return _log_jacobian(weight, width, share, own)


@inlined
def _log_jacobian(weight: float, width: float, share: float, own: float) -> float:
    return math.log(weight * width**2 / (share * (1 - share) * math.sqrt(own * (1 - own))))


@loop
def _propose(
    prior: Prior, units: Array, count: int, n: float, dice: Array
) -> tuple[int, int, int, float]:
    """Returns two rows to remove (or NONE), how many spare rows to add, and the prior log-odds."""
    kind, j, k, added, new = dice[0], int(dice[1] * count), NONE, 1, units[NEW]
    new[SHAPE], units[OTHER, SHAPE] = dice[9], dice[10]
    if kind < 0.5:  # move a unit, by about as much as the data allows
        new[SHAPE] = units[j, SHAPE] if dice[3] > 0.3 else dice[9]
        stride = math.exp(2 * dice[2] - 1) * min(0.7, 1 / math.sqrt(n * units[j, WEIGHT]))
        stretch, gain = math.exp(0.4 * stride * dice[6]), math.exp(1.5 * stride * dice[7])
        new[CENTRE] = units[j, CENTRE] + units[j, WIDTH] * stretch * stride * dice[8]
        new[WIDTH], new[WEIGHT] = units[j, WIDTH] * stretch**2, units[j, WEIGHT] * gain
        odds = stride * (0.8 * dice[6] + 1.5 * dice[7])
        back = math.exp(2 * dice[2] - 1) * min(0.7, 1 / math.sqrt(n * new[WEIGHT]))
        jumps = (dice[6] ** 2 + dice[7] ** 2 + dice[8] ** 2) * (1 - (stride / back) ** 2)
        odds += 3 * math.log(stride / back) + jumps / 2
    elif kind < 0.6:  # add one, drawn from the prior
        new[CENTRE] = prior.low + (prior.high - prior.low) * dice[2]
        new[WIDTH] = math.exp(prior.log_width + prior.log_width_sd * dice[6])
        new[WEIGHT] = -math.log(dice[3] * dice[4])
        return NONE, NONE, 1, math.log(UNIT_ODDS) if _log_prior(prior, new) > -np.inf else -np.inf
    elif kind < 0.7:
        return j, NONE, 0, -math.log(UNIT_ODDS)
    elif kind < 0.8:
        added, odds = 2, _split(units, j, dice[2], 2 * dice[3] - 1, dice[4])
    else:
        k = (j + 1 + int(dice[2] * (count - 1))) % count
        share, apart, own = _merge(units, j, k)
        odds = -_log_jacobian(new[WEIGHT], new[WIDTH], share, own) if count > 1 else -np.inf
        if kind >= 0.9:  # split again a little differently, which overlapping units need
            stride = 0.3 * math.exp(-4 * dice[3])
            share, apart = share + stride * dice[6], apart + stride * dice[7]
            added, odds = 2, odds + _split(units, NEW, share, apart, own + stride * dice[8])
    for row in range(NEW, NEW + added):
        odds += _log_prior(prior, units[row])
    for row in (j, k):
        odds -= _log_prior(prior, units[row]) if row != NONE else 0.0
    return j, k, added, odds


@loop
def _advance(
    cells: Cells, prior: Prior, units: Array, x: Array, sums: Array, count: int, dice: Array
) -> int:
    """One step for each row of `dice`; returns the number of units. `x` and `sums` are scratch."""
    now, trial, n, fitness = sums[0], sums[1], 0.0, -np.inf
    for i in range(len(now)):
        now[i], n = 0.0, n + cells.counts[i]
    for j in range(count):
        _unit_output(units[j], cells.middles, x[j])
        for i in range(len(now)):
            now[i] += x[j, i]
    for step in range(-1, len(dice)):  # the first pass changes nothing, and finds the fitness
        j, k, added, odds = NONE, NONE, 0, 0.0
        if step >= 0:
            j, k, added, odds = _propose(prior, units, count, n / (2 * count), dice[step])
        if not (odds > -np.inf and 0 < count + added - (j != NONE) - (k != NONE) <= MOST_UNITS):
            continue
        for row in range(NEW, NEW + added):
            _unit_output(units[row], cells.middles, x[row])
        first, second = x[NEW if added > 0 else NONE], x[OTHER if added > 1 else NONE]
        old, other, logs, integral = x[j], x[k], 0.0, 0.0
        for i in range(len(now)):
            trial[i] = now[i] + first[i] + second[i] - old[i] - other[i]
            logs += cells.counts[i] * log(trial[i] if trial[i] > 1e-12 else 1e-12)
            integral += cells.exposure[i] * trial[i]
        if not logs - n * math.log(integral) - fitness + odds > math.log(dice[step, 5]):
            continue
        if _hides(cells, units, added):
            continue
        now, trial, fitness = trial, now, logs - n * math.log(integral)
        for row in range(NEW, NEW + added):  # into the places of the removed, and then at the end
            place = j if j != NONE else count
            _copy(units, x, row, place)
            j, k, count = k, NONE, count + (j == NONE)
        if j != NONE:
            count -= 1
            _copy(units, x, count, j)
    return count


@loop
def _hides(cells: Cells, units: Array, added: int) -> bool:
    """Whether a new unit is so narrow that its mass could fall between the cells' middles."""
    for row in range(NEW, NEW + added):
        if units[row, WIDTH] < 0.5 * cell_width(cells, units[row, CENTRE]):
            return True
    return False


@loop
def _copy(units: Array, x: Array, source: int, target: int) -> None:
    for table in (units, x):
        for i in range(table.shape[1]):
            table[target, i] = table[source, i]


def networks(cells: Cells, effort: float, rng: np.random.Generator) -> Iterator[Array]:
    """The chain's network after each spell of `effort`, not normalised."""
    filled, widths = cells.middles[cells.counts > 0], np.diff(cells.edges)
    narrowest = 0.4 * float(np.quantile(widths, 0.25))
    prior = Prior(filled[0] - 0.1 - narrowest, filled[-1] + 0.1 + narrowest, narrowest, -1.0, 0.5)
    units, x, sums = (
        np.zeros((NONE + 1, 4)),
        np.zeros((NONE + 1, len(widths))),
        np.zeros((2, len(widths))),
    )
    count, below = 6, cells.counts.cumsum() / cells.counts.sum()
    units[:count, CENTRE] = cells.middles[np.searchsorted(below, (np.arange(count) + 0.47) / count)]
    units[:count, WIDTH], units[:count, WEIGHT] = (
        narrowest + min(0.5, (prior.high - prior.low) / 4),
        2,
    )
    units[count // 2, WIDTH] += (prior.high - prior.low) / 6
    steps = int(effort / (0.4 + len(widths) / 400))
    while True:
        seen = np.bincount(units[:count, SHAPE].astype(int), minlength=len(SHAPE_COUNTS))
        below = rng.dirichlet(SHAPE_COUNTS + seen).cumsum()
        shapes = below[:-1].searchsorted(rng.random((steps, 2)))
        dice = np.hstack([rng.random((steps, 6)), rng.standard_normal((steps, 3)), shapes])
        count = _advance(cells, prior, units, x, sums, count, dice)
        yield units[:count].copy()
        # Gibbs steps: the total weight, which the data ignores, and the widths' mean and spread.
        units[:count, WEIGHT] *= rng.gamma(2 * count) / units[:count, WEIGHT].sum()
        logs, heard = np.log(units[:count, WIDTH]), prior.log_width_sd**-2
        precision = count * heard + 0.6**-2
        mean = (logs.sum() * heard - 0.6 * 0.6**-2) / precision + rng.normal() / precision**0.5
        variance = (3 * 0.35**2 + np.square(logs - mean).sum()) / rng.chisquare(3 + count)
        prior = prior._replace(log_width=float(mean), log_width_sd=min(math.sqrt(variance), 2.0))
