"""Format 1 of the GBPN."""

from neuraldensity.storage.archive import Stored

OUTPUTS = ("bits", "unit codes", "any codes")


def classifier(old: Stored) -> Stored:
    state = old["_state_"]
    centre, scale, previous, changes = state["scaling"]
    seen, settled, averaged, mean_weight = state["clock"]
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
        "scaling": {"centre": centre, "scale": scale, "previous": previous, "changes": changes},
        "clock": {
            "seen": seen,
            "settled": settled,
            "averaged": averaged,
            "mean_weight": mean_weight,
        },
    }
