"""The Parzen neural network's targets and squared error, for any data and either domain."""

from collections.abc import Callable

import numpy as np

from neuraldensity import mlp
from neuraldensity.batch.domains import PlainDomain
from neuraldensity.batch.least_squares import Residuals
from neuraldensity.batch.training_data import TrainingData
from neuraldensity.integration import sobol_points
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array, Mask
from neuraldensity.numerics.windows import WINDOWS, Windows

# Without a bandwidth, the window's deviation is this share of the distance along one axis to the
# sqrt(n)-th neighbour. That is narrow, and leaves the smoothing to the network.
DEVIATION = 0.52
DEVIATION_PER_VARIABLE = 0.025  # or in many dimensions a window would hold hardly any point

ANCHORS_ON_A_LINE = 64
ANCHORS = 1024
ANCHOR_REACH = 4  # in z: beyond it the envelope alone holds the estimate down


def check_targets(is_positive: Mask) -> None:
    if not is_positive.any():
        raise ValueError(
            "No window holds another point, so every target is zero. Raise the bandwidth."
        )


class TeacherInX:
    """Windows of a given width in the data's units. It gives its estimate as a density of z."""

    def __init__(self, data: TrainingData, bandwidth: float, window: str) -> None:
        self.frame, sample = data.domain.frame, data.in_x
        mirrors, widths = data.domain.mirrors(sample.support), np.full(data.d, float(bandwidth))
        self.windows = Windows.around(sample.points, sample.weights, mirrors, widths, window)

    def logpdf(self, z: Array) -> Array:
        return self.windows.logpdf(self.frame.inverse(z))

    def targets(self, logs: Array, z: Array) -> Array:
        return np.exp(logs - self.frame.log_jacobian(self.frame.inverse(z)))


class TeacherInZ:
    """Windows over z, as wide as the distances between neighbours suggest."""

    def __init__(self, data: TrainingData, window: str) -> None:
        self.domain, sample = data.domain, data.in_z
        _, radii = data.neighbourhoods(data.usable_k(1))
        share = DEVIATION + DEVIATION_PER_VARIABLE * data.d
        self.deviation = share * np.median(radii) / np.sqrt(data.d)
        widths = np.full(data.d, self.deviation / WINDOWS[window].std())
        self.windows = Windows.around(sample.points, sample.weights, sample.support, widths, window)

    def logpdf(self, z: Array) -> Array:
        return self.windows.logpdf(z)

    def targets(self, logs: Array, z: Array) -> Array:
        return np.exp(logs) * self.domain.unblur(z, self.deviation**2)


def parzen_patterns(
    data: TrainingData, bandwidth: float | None, window: str, anchors: bool
) -> Patterns:
    """Slide 10's steps 3 and 4. `anchors` adds patterns between and beyond the data."""
    teacher = TeacherInZ(data, window) if bandwidth is None else TeacherInX(data, bandwidth, window)
    z, weights = data.z, data.row_weights
    targets = teacher.targets(teacher.windows.leave_one_out(data.rows), z)
    if anchors and targets.any():  # together they weigh as much as the data
        extra = _anchors(data.domain)
        z = np.vstack([z, extra])
        targets = np.append(targets, teacher.targets(teacher.logpdf(extra), extra))
        weights = np.append(weights, np.ones(len(extra)) / len(extra))
    return Patterns(z, targets, weights / weights.mean())


def _anchors(domain: PlainDomain) -> Array:
    edges = domain.cell_edges
    if edges is None:
        return domain.spread(sobol_points(len(domain.ends), ANCHORS))[0]
    spread, _ = domain.spread(sobol_points(1, ANCHORS_ON_A_LINE))
    return np.vstack([spread, edges[np.abs(edges) < ANCHOR_REACH, None]])  # edges crowd at clusters


def squared_error(domain: PlainDomain, patterns: Patterns) -> Residuals:
    """Step 5's criterion, as residuals in units of the targets' root mean square."""
    z, targets, weights = patterns
    scale = np.sqrt(weights / (weights @ targets**2))
    factors = scale * np.exp(domain.log_envelope(z))

    def residuals(network: Network) -> tuple[Array, Callable[[], Array]]:
        values = mlp.activities(network, z)
        errors = factors * values[:, -1] - scale * targets
        return errors, lambda: factors[:, None] * mlp.jacobian(network, values)

    return residuals
