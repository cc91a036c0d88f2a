"""Format 1 of the GBPN."""

import math

from neuraldensity.numerics.arrays import Array
from neuraldensity.storage.archive import Stored

OUTPUTS = ("bits", "unit codes", "any codes")
# Constants of the first release, which its files do not hold.
INPUT_LENGTH = 3.0
FARTHEST_INPUT = 8.0


def classifier(old: Stored) -> Stored:
    state = old["_state_"]
    seen, swept, averaged, mean_row_weight = state["clock"]
    return {
        "classes": old["classes_"],
        "codes": old["codes_"],
        "output": OUTPUTS[state["output"]],
        "network": old["network_"],
        "average": state["average"],
        "decay": state["decay"],
        "weight_decay": old.get("weight_decay_"),
        "seed": state["seed"],
        "first_rows": old["_first_rows_"],
        "scaling": _scaling(*state["scaling"]),
        "seen": int(seen),
        "swept": int(swept),
        "averaged": int(averaged),
        "mean_row_weight": float(mean_row_weight) if seen else 1.0,
    }


def _scaling(centre: Array, scale: Array, previous: Array, changes: Array) -> Stored | None:
    if len(centre) == 0:  # the inputs were used as they came
        return None
    return {
        "centre": centre,
        "scale": scale,
        "previous": previous,
        "changes": changes,
        "gain": INPUT_LENGTH / math.sqrt(len(centre)),
        "limit": FARTHEST_INPUT,
    }
