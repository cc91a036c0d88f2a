"""An `.npz` file that holds plain arrays, and one JSON description that refers to them."""

import json
import math
import os
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

HEADER = "neuraldensity"
Stored = dict[str, Any]


def write(path: str | os.PathLike[str], description: Stored, other: Callable[[Any], Any]) -> None:
    """Replace the file in one step. `other` describes whatever is no plain value."""
    arrays: dict[str, Any] = {}
    text = json.dumps({key: _encode(item, arrays, other) for key, item in description.items()})
    arrays[HEADER] = np.frombuffer(text.encode(), dtype=np.uint8)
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


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """NumPy allocates whatever an array's header declares, so compare that with the file first."""
    member = archive.getinfo(f"{name}.npy")
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if math.prod(shape) * dtype.itemsize > member.file_size:
            raise zipfile.BadZipFile(f"{name} declares the shape {shape}, but holds far less")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def read_description(archive: zipfile.ZipFile) -> Stored:
    return json.loads(read_array(archive, HEADER).tobytes())


def _encode(value: Any, arrays: dict[str, Any], other: Callable[[Any], Any]) -> Any:
    def inner(item: Any) -> Any:
        return _encode(item, arrays, other)

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype.kind in "OT":
            return {"objects": inner(value.tolist())}
        case np.ndarray():
            name = f"array_{len(arrays)}"
            arrays[name] = value
            return {"array": name}
        case np.random.Generator():
            return {"generator": inner(dict(value.bit_generator.state))}
        case np.random.RandomState():
            return {"random_state": inner(value.get_state(legacy=False))}
        case dict():
            return {"dict": [[inner(key), inner(item)] for key, item in value.items()]}
        case list():
            return [inner(item) for item in value]
        case range() | tuple():
            return {"tuple": inner(list(value))}
    return {key: inner(item) for key, item in other(value).items()}


def decode(entry: Any, archive: zipfile.ZipFile, other: Callable[[Stored], Any]) -> Any:
    """The inverse of `write`, for one entry of the description."""

    def inner(item: Any) -> Any:
        return decode(item, archive, other)

    match entry:
        case list():
            return [inner(item) for item in entry]
        case dict() if len(entry) != 1:  # a plain value is tagged by a single key
            return other({key: inner(item) for key, item in entry.items()})
        case {"array": name}:
            return read_array(archive, name)
        case {"objects": items}:
            return np.array(inner(items), dtype=object)
        case {"tuple": items}:
            return tuple(inner(items))
        case {"dict": items}:
            return dict(inner(items))
        case {"generator": state}:
            return _generator(inner(state))
        case {"random_state": state}:
            legacy = np.random.RandomState()
            legacy.set_state(inner(state))
            return legacy
    return entry


def _generator(state: Stored) -> np.random.Generator:
    kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
    bits = kinds[state["bit_generator"]]()
    bits.state = state
    return np.random.Generator(bits)
