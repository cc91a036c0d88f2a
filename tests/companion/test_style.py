import io

from PIL import Image

from neuraldensity.companion import style


def test_a_figure_has_twice_its_pixels_and_a_visible_caption(monkeypatch):
    shown = []
    monkeypatch.setattr(
        style, "display", lambda data, metadata, raw: shown.append((data, metadata))
    )
    style.show(style.figure(size=(4, 3))[0], "empty", "Nothing to see.")
    (picture, about_picture), (caption, _) = shown
    assert Image.open(io.BytesIO(picture["image/png"])).size == (800, 600)
    assert about_picture["image/png"]["width"] == 400
    assert "Nothing to see." in caption["text/markdown"]
