"""Redrawing a figure without its ticks and axis labels, which take most of the time."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


class Repainter:
    """Keeps the drawn axes as a backdrop, for as long as their limits, ticks and labels stay."""

    def __init__(self, fig: Figure) -> None:
        self.fig, self.renderer = fig, FigureCanvasAgg(fig).get_renderer()
        self._drawn_for: list[Any] | None = None

    def __call__(self) -> Image.Image:
        axes = [ax for ax in self.fig.axes if ax.get_visible() and ax.axison]
        scales = [axis for ax in axes for axis in (ax.xaxis, ax.yaxis)]
        still = [self.fig.patch, *(ax.patch for ax in axes), *scales]
        still = [artist for artist in still if artist.get_visible()]
        state = [
            (*a.get_view_interval(), a.get_label_text(), a.major.locator, a.major.formatter)
            for a in scales
        ]
        if [still, state] != self._drawn_for:
            self.renderer.clear()
            for ax in axes:
                ax.apply_aspect()
            for artist in still:
                artist.draw(self.renderer)
            self._backdrop = self.renderer.copy_from_bbox(self.fig.bbox)
            self._drawn_for = [still, state]
        self.renderer.restore_region(self._backdrop)
        try:
            for artist in still:
                artist.set_visible(False)
            self.fig.draw(self.renderer)
        finally:
            for artist in still:
                artist.set_visible(True)
        return Image.fromarray(np.asarray(self.renderer.buffer_rgba())).convert("RGB")
