"""A suite of random densities on which no setting was chosen. Keep it so: tune on others."""

import numpy as np
from scipy import stats

from neuraldensity.distributions import Mixture

SIZE, SEED = 72, 2027
# Each family, with the range of each of its shape parameters.
FAMILIES = [
    (stats.norm, []),
    (stats.logistic, []),
    (stats.hypsecant, []),
    (stats.laplace_asymmetric, [(0.4, 2.5)]),
    (stats.gumbel_l, []),
    (stats.moyal, []),
    (stats.maxwell, []),
    (stats.halfnorm, []),
    (stats.uniform, []),
    (stats.anglit, []),
    (stats.chi2, [(3, 20)]),
    (stats.f, [(4, 20), (8, 30)]),
    (stats.fisk, [(3, 9)]),
    (stats.nakagami, [(0.7, 4)]),
    (stats.rice, [(0, 3)]),
    (stats.gompertz, [(0.05, 1.5)]),
    (stats.powerlaw, [(1.2, 4)]),
    (stats.truncexpon, [(1, 5)]),
    (stats.johnsonsu, [(-2, 2), (1, 3)]),
    (stats.johnsonsb, [(-1.5, 1.5), (0.7, 2)]),
    (stats.loggamma, [(0.5, 6)]),
    (stats.beta, [(1.5, 8), (1.5, 8)]),
    (stats.t, [(3, 12)]),
    (stats.triang, [(0, 1)]),
]
COMPONENTS = [1, 1, 2, 2, 3, 4]  # taken in turn


def _component(rng, count):
    family, ranges = FAMILIES[rng.integers(len(FAMILIES))]
    shapes = [rng.uniform(*each) for each in ranges]
    lower, middle, upper = family(*shapes).ppf([0.25, 0.5, 0.75])
    scale = rng.lognormal(0, 0.5) / (upper - lower)
    return family(*shapes, loc=rng.normal(0, 0.7 * count) - middle * scale, scale=scale)


def random_densities():
    rng, densities = np.random.default_rng(SEED), {}
    for number in range(SIZE):
        count = COMPONENTS[number % len(COMPONENTS)]
        components = [_component(rng, count) for _ in range(count)]
        densities[f"random {number}"] = Mixture(rng.dirichlet([4] * count), components)
    return densities
