"""Save and load models as `.npz` files that hold plain arrays and one JSON description."""

import json
import os
import sys
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import Any, cast

import numpy as np
from sklearn.utils.validation import check_is_fitted

FORMAT_VERSION = 1
HEADER = "neuraldensity"


class Saveable:
    """Saves an estimator's parameters, and its attributes whose names end in an underscore."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to exactly `path`, for `load`. A failure leaves an old file whole."""
        check_is_fitted(self)
        arrays: dict[str, Any] = {}
        description = {"version": FORMAT_VERSION, "model": _encode(self, arrays)}
        arrays[HEADER] = np.frombuffer(json.dumps(description).encode(), dtype=np.uint8)
        target = Path(path).resolve()
        if not target.parent.is_dir():
            raise FileNotFoundError(f"Cannot save {path}: its folder does not exist.")
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as file:
                np.savez_compressed(file, allow_pickle=False, **arrays)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model written by `save`. No code in the file is run."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                description = json.loads(arrays[HEADER].tobytes())
                if (version := description["version"]) <= FORMAT_VERSION:
                    return _decode(description["model"], arrays)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise ValueError(f"{path} is damaged, or is not an .npz file: {error}") from error
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path} is not a neuraldensity model: {error}") from error
    raise ValueError(
        f"{path} has format {version}, but this release reads up to format {FORMAT_VERSION}. "
        "Upgrade neuraldensity."
    )


def _known_classes() -> dict[str, type]:
    """Our estimators and named tuples by name alone, so that files outlive a module's name."""
    return {
        value.__name__: value
        for name, module in list(sys.modules.items())
        if name.startswith("neuraldensity.") and ".companion" not in name
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == name
        if issubclass(value, Saveable | tuple)
    }


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    def each(items: dict[str, Any]) -> dict[str, Any]:
        return {name: _encode(item, arrays) for name, item in items.items()}

    kind = type(value)
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype.kind in "OT":
            return {"objects": _encode(value.tolist(), arrays)}
        case np.ndarray():
            arrays[name := f"array_{len(arrays)}"] = value
            return {"array": name}
        case np.random.Generator():
            state = dict(value.bit_generator.state)
            return {"generator": _encode(state, arrays)}
        case np.random.RandomState():
            return {"random_state": _encode(value.get_state(legacy=False), arrays)}
        case dict():
            return {"dict": _encode(list(value.items()), arrays)}
        case list():
            return [_encode(item, arrays) for item in value]
        case range() | tuple() if not hasattr(value, "_fields"):
            return {"tuple": _encode(list(value), arrays)}
    if _known_classes().get(kind.__name__) is not kind:
        raise TypeError(f"A {kind.__name__} is not part of neuraldensity, so it cannot be saved.")
    if isinstance(value, tuple):
        return {"class": kind.__name__, "parameters": each(value._asdict()), "fitted": {}}  # type: ignore[attr-defined]
    fitted = {name: item for name, item in vars(value).items() if name.endswith("_")}
    parameters = cast(Any, value).get_params(deep=False)
    return {"class": kind.__name__, "parameters": each(parameters), "fitted": each(fitted)}


def _decode(entry: Any, arrays: Any) -> Any:
    match entry:
        case list():
            return [_decode(item, arrays) for item in entry]
        case {"array": name}:
            return arrays[name]
        case {"objects": items}:
            return np.array(_decode(items, arrays), dtype=object)
        case {"tuple": items}:
            return tuple(_decode(items, arrays))
        case {"dict": items}:
            return dict(_decode(items, arrays))
        case {"generator": state}:
            state = _decode(state, arrays)
            kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
            bits = kinds[state["bit_generator"]]()
            bits.state = state
            return np.random.Generator(bits)
        case {"random_state": state}:
            legacy = np.random.RandomState()
            legacy.set_state(_decode(state, arrays))
            return legacy
        case {"class": name, "parameters": parameters, "fitted": fitted}:
            model = _known_classes()[name](
                **{key: _decode(item, arrays) for key, item in parameters.items()}
            )
            for key, item in fitted.items():
                vars(model)[key] = _decode(item, arrays)
            return model
    return entry
