"""Starting weights and a step size that suit scaled inputs."""

import numpy as np

from neuraldensity.mlp import Network

BIAS_SPREAD = 2.5  # over that of a unit's other weights, so that the units bend all over the data
LARGEST_OUTPUT_WEIGHT = 0.2  # the first probabilities are then nearly equal

# Few columns make for large activities, on which a large step leaves P overconfident.
ONE_COLUMN_STEP = 0.0025
STEP_GROWTH = 0.6  # a power of the number of columns
LARGEST_STEP = 0.03


def spread_by_layer(network: Network) -> None:
    """Rescale weights from (-1, 1), whose variance is a third, to a variance of 1 / inputs."""
    *hidden_layers, output_layer = network.layers()
    for layer in hidden_layers:
        layer *= np.sqrt(3 / (len(layer) - 1))
        layer[-1] *= BIAS_SPREAD
    output_layer *= min(np.sqrt(3 / len(output_layer)), LARGEST_OUTPUT_WEIGHT)


def step_size(n_columns: int) -> float:
    return min(ONE_COLUMN_STEP * n_columns**STEP_GROWTH, LARGEST_STEP)
