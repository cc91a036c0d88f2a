"""Format 1 of `NeuralDensity` for several variables. The constants are the first release's."""

import numpy as np

from neuraldensity.storage.archive import Stored

BACKGROUND_FREEDOM = 4.0
FARTHEST_INPUT = 8.0
PLAIN_READING = {"plateaus": np.empty((0, 3)), "view": np.empty((0, 2))}


def _layers(network: Stored) -> list[np.ndarray]:
    """From one flat vector to a matrix (units, inputs + 1) for each layer."""
    inputs, hidden, _, outputs = network["sizes"]
    ends = np.cumsum([(inputs + 1) * hidden, (hidden + 1) * hidden])
    first, second, last = np.split(network["weights"], ends)
    return [
        first.reshape(inputs + 1, hidden)[1:].T / network["smoothness"],  # input 0 was always zero
        second.reshape(hidden + 1, hidden).T / network["smoothness"],
        last.reshape(outputs, hidden + 1),
    ]


def _chain(old: Stored) -> Stored:
    return {
        "order": old["order"],
        "residual": old["residual"],
        "readings": [PLAIN_READING] * len(old["order"]),
        "links": [[_layers(network)] for network in old["networks"]],
        "farthest_input": FARTHEST_INPUT,
    }


def _bends(frame: Stored) -> list[Stored]:
    """They were bent all the way out."""
    columns = zip(frame["centre"], frame["knee"], frame["shift"], frame["matrix"].diagonal())
    unlimited = {"kind": "bend", "low": -np.inf, "high": np.inf}
    return [unlimited | dict(zip(["centre", "knee", "shift", "gain"], each)) for each in columns]


def joint(old: Stored) -> Stored:
    background = {"centre": old["centre"], "scale": old["scale"], "freedom": BACKGROUND_FREEDOM}
    return {
        "coordinates": _bends(old["frame"]),
        "background": background,
        "mixtures": [old["bells"]],
        "chains": [_chain(chain) for chain in old["chains"]],
        "shares": old["shares"],
        "curves": [],
    }
