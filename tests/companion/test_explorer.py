import base64
import io

import numpy as np
import pytest
from PIL import Image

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


@pytest.mark.parametrize(
    ("play", "marked", "main"), [(None, False, "a"), ("b", False, "b"), ("b", True, "c")]
)
def test_frames_move_the_main_slider_and_hold_the_others(play, marked, main):
    fig, ax = figure(size=(2, 1))
    calls = []

    def update(**values):
        calls.append(values)
        ax.set_title(values[main])

    controls = {name: slider(name, range(3), 1, main=marked and name == "c") for name in "abc"}
    frames = Explorer(fig, update, play=play, menu=choice("Menu", ["x"]), **controls).frames()
    start, *moves = calls
    assert moves == [start | {main: stop} for stop in range(3)]
    assert (frames["label"], frames["start"], len(set(frames["pictures"]))) == (main, 1, 3)
    picture = Image.open(io.BytesIO(base64.b64decode(frames["pictures"][0])))
    assert picture.size == (400, 200)
