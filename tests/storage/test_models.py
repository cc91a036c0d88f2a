"""The files in saved/ were written by the first release of each format, and are never rewritten."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KernelDensity

import neuraldensity
from neuraldensity import DensityClassifier, GBPNClassifier, NeuralDensity, load
from neuraldensity.storage import archive, models

SAVED = Path(__file__).parents[1] / "saved"
EXPECTED = {
    f"{path.parent.name}/{name}": expected
    for path in sorted(SAVED.glob("*/expected.json"))
    for name, expected in json.loads(path.read_text()).items()
}
X = np.random.default_rng(0).normal(size=(80, 2))
LABELS = np.where(X.sum(axis=1) > 0, "up", "down")


def answers(model, at):
    return getattr(model, "predict_proba" if hasattr(model, "classes_") else "logpdf")(at)


@pytest.mark.parametrize("version", range(1, models.FORMAT_VERSION + 1))
def test_every_estimator_has_a_saved_file(version):
    exported = {name for name in dir(neuraldensity) if name[0].isupper()} - {"DataWarning"}
    assert exported == {
        path.stem.partition("-")[0] for path in SAVED.glob(f"format-{version}/*.npz")
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_file_gives_the_answers_that_it_gave(name, tmp_path):
    expected, model = EXPECTED[name], load(SAVED / f"{name}.npz")
    at = expected["at"]
    model.save(tmp_path / "again")
    again = load(tmp_path / "again")
    np.testing.assert_allclose(answers(model, at), expected["answers"], atol=1e-5, rtol=1e-4)
    np.testing.assert_array_equal(answers(again, at), answers(model, at))
    assert [name for name in expected.get("attributes", []) if not hasattr(again, name)] == []
    boxes_became_jumps = name.startswith("format-1") and "point-mass" in name
    if "cdf" in expected and not (boxes_became_jumps and len(model.point_masses_[0])):
        np.testing.assert_allclose(again.cdf(at), expected["cdf"], atol=1e-5)
    if "band" in expected:
        np.testing.assert_allclose(again.band(at), expected["band"], rtol=1e-3)
    if then := expected.get("then"):
        again.partial_fit(then["X"], then["y"])
        np.testing.assert_allclose(answers(again, at), then["answers"], atol=1e-5)


def test_a_loaded_model_keeps_its_names_parameters_and_bands(tmp_path):
    model = NeuralDensity((-9, None), random_state=3).fit(pd.DataFrame({"größe": X[:, 0]}))
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded.get_params() == model.get_params() and list(loaded.feature_names_in_) == ["größe"]
    for method in "pdf", "cdf", "band":
        np.testing.assert_array_equal(getattr(loaded, method)(X[0]), getattr(model, method)(X[0]))


def test_a_loaded_gbpn_carries_on_learning(tmp_path):
    model = GBPNClassifier(random_state=0).partial_fit(X[:10], LABELS[:10], ["up", "down"])
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz").partial_fit(X, LABELS)
    expected = model.partial_fit(X, LABELS).predict_proba(X)
    np.testing.assert_array_equal(loaded.predict_proba(X), expected)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(file, **_):
        file.write(b"half")
        raise OSError("No space left")

    (path := tmp_path / "model.npz").write_bytes(b"old")
    with pytest.raises(TypeError, match="KernelDensity"):
        DensityClassifier(KernelDensity()).fit(X, LABELS).save(path)
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises(OSError, match="No space"):
        DensityClassifier().fit(X, LABELS).save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_damaged_foreign_and_newer_files_are_named(tmp_path, monkeypatch):
    path, whole = tmp_path / "model.npz", (SAVED / "format-1/NeuralDensity-1.npz").read_bytes()
    middle = len(whole) // 2
    for damaged in b"", whole[:middle], whole[:middle] + bytes(40) + whole[middle + 40 :]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            load(path)
    for foreign in {"x": X}, {archive.HEADER: np.array([print], dtype=object)}:
        np.savez(path, **foreign)
        with pytest.raises(ValueError, match="not a neuraldensity model"):
            load(path)
    with monkeypatch.context() as later:
        later.setattr(models, "FORMAT_VERSION", models.FORMAT_VERSION + 1)
        DensityClassifier().fit(X, LABELS).save(path)
    with pytest.raises(ValueError, match="Upgrade"):
        load(path)


def test_an_array_that_declares_more_than_it_holds_is_refused(tmp_path):
    header = io.BytesIO()
    declared = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, declared)
    with zipfile.ZipFile(tmp_path / "model.npz", "w") as file:
        file.writestr(f"{archive.HEADER}.npy", header.getvalue())
    with pytest.raises(ValueError, match="damaged.*declares"):
        load(tmp_path / "model.npz")
