"""Compile with numba, with a cache that notices an edit to any compiled source."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parents[1]
# Sums may be reordered so that loops vectorise, but NaN and infinity keep their meaning.
ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


def _cache_folder() -> str:
    # numba checks only a function's own file, so a caller would keep running an edited callee.
    sources = (path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"compilation import" in text))
    root = Path(vars(numba.config)["CACHE_DIR"] or PACKAGE / "__pycache__")
    return str(root / f"numba-{digest.hexdigest()[:16]}")


CACHE = _cache_folder()


def compiled(function: Function, **options: Any) -> Function:
    """`numba.njit` with the project's settings. The result releases the GIL."""
    settings = vars(numba.config)
    users_folder, settings["CACHE_DIR"] = settings["CACHE_DIR"], CACHE
    options |= {"fastmath": ARITHMETIC, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
    finally:
        settings["CACHE_DIR"] = users_folder


def loop(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counts."""
    return compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `loop`, for a small step that is copied into its callers."""
    return compiled(function, forceinline=True, _nrt=False)
