"""Format 1 of `NeuralDensity` for several variables."""

from neuraldensity.storage.archive import Stored


def joint(old: Stored) -> Stored:
    return {
        "frame": old["frame"],
        "shares": old["shares"],
        "background": {"centre": old["centre"], "scale": old["scale"]},
        "mixture": old["bells"],
        "chains": old["chains"],
    }
