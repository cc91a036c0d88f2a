"""The Parzen neural network, as on slide 10 of Trentin (2006).

>>> rng = np.random.default_rng(0)
>>> network = Network.random((1, 6, 1), rng, output=mlp.AMPLITUDE)
>>> parzen_neural_network(rng.exponential(size=(100, 1)), 0.4, network, 0.05, epochs=2000)
>>> mlp.predict(network, [[1.0]]).round(1)  # the true density is exp(-1)
array([[0.4]])
"""

import numpy as np

from neuraldensity import mlp
from neuraldensity.mlp import Network, Patterns
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import compiled
from neuraldensity.papers.parzen_window import Window, gaussian, parzen_window


def parzen_neural_network(
    points: Array,
    h1: float,
    network: Network,
    learning_rate: float,
    epochs: int,
    window: Window = gaussian,
) -> None:
    """Train `network` on the (n, d) `points`. It is then the estimate (steps 6 and 7)."""
    h = h1 / np.sqrt(len(points))  # step 1
    targets = parzen_targets(points, h, window)  # steps 2 and 3
    patterns = Patterns.of(points, targets)  # step 4
    backpropagate(network, patterns, learning_rate, epochs)  # step 5


def parzen_targets(points: Array, h: float, window: Window = gaussian) -> Array:
    """The Parzen estimate at each point, from all the other points."""
    targets = np.empty(len(points))
    for i, x in enumerate(points):
        others = np.delete(points, i, axis=0)  # step 3.1
        targets[i] = parzen_window(x, others, h, window)  # steps 2 and 3.2
    return targets


@compiled
def backpropagate(network: Network, patterns: Patterns, learning_rate: float, epochs: int) -> None:
    """Gradient descent on the squared error, one pattern at a time."""
    values, deltas = mlp.workspace(network), mlp.workspace(network)
    for _ in range(epochs):
        for i in range(len(patterns.points)):
            error = patterns.targets[i] - mlp.forward(network, patterns.points[i], values)
            deltas[-1] = learning_rate * patterns.weights[i] * error
            mlp.backward(network, values, deltas, network.weights)
