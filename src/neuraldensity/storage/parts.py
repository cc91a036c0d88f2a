"""The stored form of the parts that several models have."""

import numpy as np

from neuraldensity import mlp
from neuraldensity.data.frame import Frame
from neuraldensity.mlp import Network
from neuraldensity.storage.archive import Stored

UNIT_NAMES = {mlp.LOGISTIC: "logistic", mlp.TANH: "tanh", mlp.ARCTAN: "arctan", mlp.RAMP: "ramp"}
OUTPUT_NAMES = {
    mlp.LINEAR: "linear",
    mlp.AMPLITUDE: "sigmoid",
    mlp.CLIPPED: "clipped",
    mlp.EXPONENTIAL: "exponential",
}


def store_network(network: Network) -> Stored:
    return {
        "sizes": network.sizes,
        "weights": network.weights,
        "unit": UNIT_NAMES[network.unit],
        "smoothness": network.smoothness,
        "output": OUTPUT_NAMES[network.output],
    }


def restore_network(stored: Stored) -> Network:
    units = {name: unit for unit, name in UNIT_NAMES.items()}
    outputs = {name: output for output, name in OUTPUT_NAMES.items()}
    sizes, weights = stored["sizes"], stored["weights"]
    # The compiled loops check no index, so a wrong count must stop here.
    needed = np.dot(sizes[:-1] + 1, sizes[1:]) + (stored["output"] == "sigmoid")
    if len(weights) != needed:
        raise ValueError(f"a network of sizes {sizes} has {len(weights)} weights")
    return Network(
        sizes=sizes,
        weights=weights,
        unit=units[stored["unit"]],
        smoothness=stored["smoothness"],
        output=outputs[stored["output"]],
    )


def store_frame(frame: Frame) -> Stored:
    return {
        "centre": frame.centre,
        "knee": frame.knee,
        "shift": frame.shift,
        "matrix": frame.matrix,
    }


def restore_frame(stored: Stored) -> Frame:
    return Frame(stored["centre"], stored["knee"], stored["shift"], stored["matrix"])
