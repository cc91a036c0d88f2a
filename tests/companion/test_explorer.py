import numpy as np
import pytest

from neuraldensity.companion.explorer import Explorer, choice, slider
from neuraldensity.companion.style import figure


def line_explorer():
    fig, ax = figure(size=(3, 2))

    def update(height, sign):
        if height == 3:
            raise ValueError("<too> high")
        ax.plot([0, 1], [0, sign * height])

    signs = choice("Sign", {"up": 1, "down": -1})
    return Explorer(fig, update, height=slider("Height", np.arange(1, 4), start=0.8), sign=signs)


def test_a_move_redraws_with_still_axes_and_leaves_other_explorers_alone():
    moved, other = line_explorer(), line_explorer()
    (ax,) = moved.fig.axes
    limits = ax.get_ylim()
    moved.controls["height"].index = 1
    moved.controls["sign"].index = 1
    assert ax.lines[-1].get_ydata()[1] == -2
    assert ax.get_ylim() == limits
    assert moved.image.value != moved.still
    assert other.image.value == moved.still


def test_an_error_is_shown_until_the_next_picture():
    explorer = line_explorer()
    with pytest.raises(ValueError, match="high"):
        explorer.controls["height"].index = 2
    assert explorer.error.value == "ValueError: &lt;too&gt; high"
    explorer.controls["height"].index = 1
    assert explorer.error.value == ""
