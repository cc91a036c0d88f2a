"""Batch training for the papers' squared-error criteria."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg, optimize

from neuraldensity import mlp
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array

# A network's residuals, and a function that gives their Jacobian.
Residuals = Callable[[Network], tuple[Array, Callable[[], Array]]]


def levenberg_marquardt(
    network: Network, residuals: Residuals, decay: Array, rest: Array, steps: int, tolerance: float
) -> tuple[list[Network], float]:
    """Minimise |residuals|^2 + decay . (weights - rest)^2 until a step gains under `tolerance`.

    Returns the network after each step, and the number of weights that the data decides.
    """
    path = [network]
    errors, jacobian = residuals(network)
    cost, damping = errors @ errors + decay @ (network.weights - rest) ** 2, 1e-3
    for _ in range(steps):
        rows = jacobian()
        curvature = rows.T @ rows + np.diag(decay)
        slope = rows.T @ errors + decay * (network.weights - rest)
        metric = np.diag(curvature.diagonal() + 1e-9)
        for _ in range(12):
            step = linalg.lapack.dposv(curvature + damping * metric, slope)[1]
            trial = network._replace(weights=network.weights - step)
            with np.errstate(all="ignore"):  # a wild trial is simply refused
                trial_errors, trial_jacobian = residuals(trial)
                gain = cost - trial_errors @ trial_errors - decay @ (trial.weights - rest) ** 2
            if gain > 0:
                break
            damping *= 4
        else:
            break
        network, errors, jacobian, cost = trial, trial_errors, trial_jacobian, cost - gain
        path.append(network)
        damping /= 5
        if gain < tolerance:
            break
    inverse = np.linalg.inv(curvature + 1e-9 * metric)
    return path, float(len(decay) - decay @ inverse.diagonal())


def averaged(networks: Sequence[Network], shares: Array) -> Network:
    """One wide network whose output unit gets the mean net input of these, of one hidden layer."""
    firsts, lasts = zip(*(network.layers() for network in networks), strict=True)
    first, last = np.hstack(firsts), shares[:, None] * np.hstack(lasts).T
    sizes = np.array([len(first) - 1, first.shape[1], 1])
    weights = np.r_[first.ravel(), last[:, :-1].ravel(), last[:, -1].sum()]
    return networks[0]._replace(sizes=sizes, weights=weights)


def regress(
    network: Network, points: Array, targets: Array, weights: Array, decay: float, steps: int
) -> Network:
    """Weighted least squares by L-BFGS, for networks too wide for Levenberg-Marquardt."""

    def cost(w: Array) -> tuple[float, Array]:
        trial = network._replace(weights=w)
        values = mlp.activities(trial, points)
        errors = values[:, -1] - targets
        total = weights @ errors**2 + decay * w @ w
        return float(total) / 2, mlp.gradient(trial, values, weights * errors) + decay * w

    options = {"maxiter": steps}
    best = optimize.minimize(cost, network.weights, method="L-BFGS-B", jac=True, options=options)
    return network._replace(weights=best.x)
