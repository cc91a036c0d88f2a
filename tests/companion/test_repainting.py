import numpy as np

from neuraldensity.companion.repainting import Repainter
from neuraldensity.companion.style import figure, render


def test_a_repaint_matches_a_full_drawing_as_data_limits_and_labels_change():
    fig, (left, right) = figure(1, 2, size=(4, 2))
    (line,) = left.plot([0, 1], [0, 1])
    right.imshow([[0, 1], [2, 3]])
    render(fig)
    fig.set_layout_engine("none")
    repaint = Repainter(fig)
    for change in (
        lambda: line.set_ydata([1, 0]),
        lambda: left.set_title("a title"),
        lambda: right.set_xlim(-2, 2),
        lambda: left.set_xticks([0.5], ["half"]),
        lambda: left.set_ylabel("height"),
    ):
        change()
        difference = np.asarray(repaint(), dtype=int) - render(fig)
        assert (abs(difference) > 64).any(axis=2).sum() < 15  # where ticks meet the frame
