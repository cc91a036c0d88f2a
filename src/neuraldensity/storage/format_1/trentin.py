"""Format 1 of Trentin's two networks and their baselines."""

import numpy as np

from neuraldensity.storage.archive import Stored


def parzen_window(old: Stored) -> Stored:
    windows = old["_windows_"]
    blocks, places = windows["blocks"], windows["places"]
    block, within = np.divmod(places, blocks.shape[2])
    points = windows["origin"] + windows["bandwidth"] * blocks[block, :, within]
    return {
        "window": windows["window"],
        "bandwidth": windows["bandwidth"],
        "points": points.clip(*old["support_"].T),
        "weights": windows["weights"][places],
        "given_values": None,
    }


def nearest_neighbours(old: Stored) -> Stored:
    return {
        "neighbours": old["n_neighbors_"],
        "sorted_points": old["_points_"],
        "sorted_weights": old["_weights_"],
        "places": old["_places_"],
    }


def network(old: Stored) -> Stored:
    if "_enveloped_" not in old:  # beyond ten variables
        return {"network": old["network_"], "frame": old["frame_"], "envelope_precision": 0.0}
    return {
        "network": old["network_"],
        "frame": old["frame_"],
        "domain": old["domain_"],
        "integral": old["integral_"],
        "extremes": old["domain_"],  # nothing faded inside it
        "enveloped": old["_enveloped_"],
        "cell_edges": old["_edges_"],
        "gaps": [],
        "snapshots": old.get("snapshots_"),
        "snapshot_epochs": old.get("snapshot_epochs_"),
        "learning_curve": old.get("learning_curve_"),
        "integral_curve": old.get("integral_curve_"),
    }
