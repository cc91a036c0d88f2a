"""The migration from format 1, which named the first release's classes and private fields.

It turns each of those descriptions into today's. The constants here are the first release's.
"""

import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from neuraldensity.storage import archive
from neuraldensity.storage.archive import Stored
from neuraldensity.storage.format_1 import curve, gbpn, joint, trentin

UNITS = ("logistic", "tanh", "arctan", "ramp")
OUTPUTS = ("linear", "sigmoid", "clipped", "exponential")


def _density(estimate: Callable[[Stored], Stored]) -> Callable[[Stored], Stored]:
    def migrate(old: Stored) -> Stored:
        return {
            "support": old["support_"],
            "centre": old["centre_"],
            "scale": old["scale_"],
            "range": old["data_range_"],
            "effective_size": old.get("model_", {}).get("n_effective", np.nan),
            "point_masses": _point_masses(old),
            "grids": None,
            "estimate": estimate(old),
        }

    return migrate


def _point_masses(old: Stored) -> list[Stored]:
    """Only Trentin's networks, for one variable, kept theirs apart: as rows (low, high, share)."""
    rows = old.get("spikes_", np.empty((0, 3)))
    boxes, shares = rows[:, :2], rows[:, 2]
    low, high = old["support_"][0]
    values = np.select([boxes[:, 0] == low, boxes[:, 1] == high], [low, high], boxes.mean(axis=1))
    masses = {"values": values, "shares": shares, "boxes": boxes, "least_rest": 0.0}
    return [masses] * old["n_features_in_"]


def _neural_density(old: Stored) -> Stored:
    if old["n_features_in_"] == 1:
        return curve.tabulated(old["model_"], old["support_"][0])
    return joint.joint(old["model_"])


def _density_classifier(old: Stored) -> Stored:
    return {
        "classes": old["classes_"],
        "columns": old["columns_"],
        "exact_values": np.empty((0, 3)),
        "priors": old["priors_"],
        "densities": old["estimators_"],
    }


MODELS: dict[str, tuple[str, Callable[[Stored], Stored]]] = {
    "NeuralDensity": ("neural density", _density(_neural_density)),
    "ParzenWindow": ("parzen window", _density(trentin.parzen_window)),
    "KNNDensity": ("nearest neighbours", _density(trentin.nearest_neighbours)),
    "ParzenNeuralNetwork": ("parzen network", _density(trentin.network)),
    "SoftConstrainedMLP": ("soft-constrained network", _density(trentin.network)),
    "GBPNClassifier": ("boltzmann network", gbpn.classifier),
    "DensityClassifier": ("density classifier", _density_classifier),
}


def read(entry: Stored, file: zipfile.ZipFile, build: Callable[[Stored], Any]) -> Any:
    """The model that `entry` describes. `build` makes a model from today's description."""

    def migrate(old: Stored) -> Any:
        if not {"class", "parameters", "fitted"} <= old.keys():
            return old  # the parameters or the attributes of the entry around it
        name, fields, fitted = old["class"], old["parameters"], old["fitted"]
        if name == "Network":
            return fields | {"unit": UNITS[fields["unit"]], "output": OUTPUTS[fields["output"]]}
        if name not in MODELS:
            return fields  # a named tuple
        kind, learned = MODELS[name]
        description = {"kind": kind, "parameters": fields}
        if fitted:
            description["column_count"] = fitted["n_features_in_"]
            description["column_names"] = fitted.get("feature_names_in_")
            description["learned"] = learned(fields | fitted)
        return build(description)

    return archive.decode(entry, file, migrate)
