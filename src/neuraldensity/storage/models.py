"""`save` and `load`. Each model says what it stores, under keys that outlive any renaming."""

import os
import zipfile
import zlib
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from neuraldensity.storage import archive, format_1
from neuraldensity.storage.archive import Stored

FORMAT_VERSION = 2

_KINDS: dict[str, type["Saveable"]] = {}


class Saveable(BaseEstimator):
    """A subclass names its kind in `stored_as`, and writes `_store` and `_restore`."""

    stored_as: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "stored_as" in vars(cls):
            _KINDS[cls.stored_as] = cls

    def _store(self) -> Stored:
        """All that was learned, constants included, as plain values and arrays."""
        raise NotImplementedError

    def _restore(self, stored: Stored) -> None:
        """The inverse of `_store`, on a new model that has its parameters and columns."""
        raise NotImplementedError

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to exactly `path`, for `load`. A failure leaves an old file whole."""
        check_is_fitted(self)
        archive.write(path, {"version": FORMAT_VERSION, "model": self}, _describe)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model written by `save`. No code in the file is run."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as opened:
                description = archive.read_description(opened)
                version = description["version"]
                if version == 1:
                    return format_1.read(description["model"], opened, _build)
                if version <= FORMAT_VERSION:
                    return archive.decode(description["model"], opened, _build)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise ValueError(f"{path} is damaged, or is not an .npz file: {error}") from error
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path} is not a neuraldensity model: {error}") from error
    raise ValueError(
        f"{path} has format {version}, but this release reads up to format {FORMAT_VERSION}. "
        "Upgrade neuraldensity."
    )


def _describe(model: Any) -> Stored:
    if type(model) not in _KINDS.values():
        name = type(model).__name__
        raise TypeError(f"A {name} is not part of neuraldensity, so it cannot be saved.")
    description = {"kind": model.stored_as, "parameters": model.get_params(deep=False)}
    try:
        check_is_fitted(model)
    except NotFittedError:  # a parameter of another model
        return description
    return description | {
        "column_count": model.n_features_in_,
        "column_names": getattr(model, "feature_names_in_", None),
        "learned": model._store(),
    }


def _build(description: Stored) -> Saveable:
    model = _KINDS[description["kind"]](**description["parameters"])
    if "learned" in description:
        model.n_features_in_ = description["column_count"]
        if description["column_names"] is not None:
            model.feature_names_in_ = description["column_names"]
        model._restore(description["learned"])
    return model
