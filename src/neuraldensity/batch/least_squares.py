"""Minimise a network's squared error in batch."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg, optimize

from neuraldensity import mlp
from neuraldensity.mlp import Network
from neuraldensity.numerics.arrays import Array

# A network's residuals, and a function that gives their Jacobian.
Residuals = Callable[[Network], tuple[Array, Callable[[], Array]]]

# Marquardt's damping shortens a step. It rises after a step that fails, and falls after a gain.
FIRST_DAMPING = 1e-3
DAMPING_RISE = 4
DAMPING_FALL = 5
MOST_TRIES = 12  # by then the step is too short to matter
JITTER = 1e-9  # keeps the equations solvable when a weight has no effect


def levenberg_marquardt(
    network: Network, residuals: Residuals, decay: Array, rest: Array, steps: int, tolerance: float
) -> tuple[list[Network], float]:
    """Minimise |residuals|^2 + decay . (weights - rest)^2 until a step gains under `tolerance`.

    Returns the network after each step, and the number of weights that the data decides.
    """

    def evaluate(network: Network) -> tuple[float, Array, Callable[[], Array]]:
        with np.errstate(all="ignore"):  # a wild trial is simply refused
            errors, jacobian = residuals(network)
            cost = errors @ errors + decay @ (network.weights - rest) ** 2
        return float(cost), errors, jacobian

    path, damping = [network], FIRST_DAMPING
    cost, errors, jacobian = evaluate(network)
    for _ in range(steps):
        rows = jacobian()
        curvature = rows.T @ rows + np.diag(decay)
        slope = rows.T @ errors + decay * (network.weights - rest)
        metric = np.diag(curvature.diagonal() + JITTER)
        for _ in range(MOST_TRIES):
            _, step, _ = linalg.lapack.dposv(curvature + damping * metric, slope)
            trial = network._replace(weights=network.weights - step)
            trial_cost, errors, jacobian = evaluate(trial)
            if trial_cost < cost:
                break
            damping *= DAMPING_RISE
        else:
            break
        gain = cost - trial_cost
        network, cost = trial, trial_cost
        path.append(network)
        damping /= DAMPING_FALL
        if gain < tolerance:
            break
    # MacKay's count: each weight, less the share of its curvature that comes from the decay.
    inverse = np.linalg.inv(curvature + JITTER * metric)
    return path, float(len(decay) - decay @ inverse.diagonal())


def averaged(networks: Sequence[Network], shares: Array) -> Network:
    """One wide network whose output unit gets the mean net input of these, of one hidden layer."""
    first = np.hstack([network.layers()[0] for network in networks])
    lasts = shares[:, None] * [network.layers()[1][:, 0] for network in networks]
    outgoing, bias = lasts[:, :-1], lasts[:, -1].sum()
    sizes = np.array([len(first) - 1, first.shape[1], 1])
    weights = np.concatenate([first, outgoing, bias], axis=None)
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
