import numpy as np
import pytest

from neuraldensity.companion.lessons.baselines.explorers import baselines_explorer
from neuraldensity.companion.lessons.data.explorers import mixture_explorer
from neuraldensity.companion.lessons.hmm.explorers import training_explorer
from neuraldensity.companion.lessons.hmm.study import simulate


def hmm_explorer():
    return training_explorer(*simulate(300, np.random.default_rng(0)))


@pytest.mark.parametrize("build", [mixture_explorer, baselines_explorer, hmm_explorer])
def test_no_curve_leaves_the_picture_at_either_end_of_a_control(build):
    explorer = build()
    ax = explorer.fig.axes[0]
    for name, control in explorer.controls.items():
        for _, end in (control.options[0], control.options[-1]):
            explorer.update(**explorer.values | {name: end})
            highest = max(np.max(line.get_ydata(), initial=0) for line in ax.lines)
            assert highest <= ax.get_ylim()[1], (name, end)
