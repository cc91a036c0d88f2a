"""The files in saved/ were written by the first release of each format, and are never rewritten."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KernelDensity

import neuraldensity
from neuraldensity import DensityClassifier, GBPNClassifier, NeuralDensity, load, storage

SAVED = Path(__file__).parent / "saved" / "format-1"
EXPECTED = json.loads((SAVED / "expected.json").read_text())
X = np.random.default_rng(0).normal(size=(80, 2))
LABELS = np.where(X.sum(axis=1) > 0, "up", "down")


def answers(model, at):
    return getattr(model, "predict_proba" if hasattr(model, "classes_") else "logpdf")(at)


def test_every_estimator_has_a_saved_file():
    exported = {name for name in dir(neuraldensity) if name[0].isupper()}
    assert exported == {name.partition("-")[0] for name in EXPECTED}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_file_gives_the_answers_that_it_gave(name, tmp_path):
    model, at = load(SAVED / f"{name}.npz"), EXPECTED[name]["at"]
    np.testing.assert_allclose(answers(model, at), EXPECTED[name]["answers"], atol=1e-5)
    model.save(tmp_path / "again")
    np.testing.assert_array_equal(answers(load(tmp_path / "again"), at), answers(model, at))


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
    path, whole = tmp_path / "model.npz", (SAVED / "NeuralDensity-1.npz").read_bytes()
    middle = len(whole) // 2
    for damaged in b"", whole[:middle], whole[:middle] + bytes(40) + whole[middle + 40 :]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            load(path)
    for foreign in {"x": X}, {storage.HEADER: np.array([print], dtype=object)}:
        np.savez(path, **foreign)
        with pytest.raises(ValueError, match="not a neuraldensity model"):
            load(path)
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        DensityClassifier().fit(X, LABELS).save(path)
    with pytest.raises(ValueError, match="Upgrade"):
        load(path)
