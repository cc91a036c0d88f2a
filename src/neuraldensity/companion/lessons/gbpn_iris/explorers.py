"""Sliders for notebook 06."""

from functools import lru_cache

from sklearn.model_selection import StratifiedKFold, cross_val_predict

from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.lessons.gbpn_iris.figures import Regions, species_legend
from neuraldensity.companion.lessons.gbpn_iris.study import IRIS, declining
from neuraldensity.companion.style import figure
from neuraldensity.estimators.gbpn import GBPNClassifier
from neuraldensity.numerics.arrays import Array

THRESHOLDS = [0.33, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]


def iris_explorer(seed: int = 0) -> Explorer:
    """Decision regions for any two features, and what declining costs and gains."""
    fig, ax = figure(size=(6.5, 4.4))
    regions = Regions(ax, seed)
    species_legend(fig, ax)

    @lru_cache(16)
    def held_out(across: int, up: int) -> Array:
        model, X = GBPNClassifier(random_state=seed), IRIS.data[:, [across, up]]
        folds = StratifiedKFold(3, shuffle=True, random_state=seed)
        return cross_val_predict(model, X, IRIS.target, cv=folds, method="predict_proba")

    def update(across: int, up: int, threshold: float) -> None:
        regions.draw((across, up), threshold)
        declined, errors = declining(held_out(across, up), IRIS.target, threshold)
        ax.set_title(
            f"held out, at {threshold:g}: {declined:.0%} declined, {errors:.1%} errors in the rest"
        )

    features = {name.removesuffix(" (cm)"): k for k, name in enumerate(IRIS.feature_names)}
    return Explorer(
        fig,
        update,
        across=choice("Across", features, "petal length", group="Features"),
        up=choice("Up", features, "sepal width", group="Features"),
        threshold=slider("Decline below", THRESHOLDS, 0.8, group="Decision", main=True),
    )
