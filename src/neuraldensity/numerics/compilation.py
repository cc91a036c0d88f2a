"""Compile with numba, with a cache that notices an edit to any compiled source."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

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


class _OptionalCache(FunctionCache):
    """A cache only saves time, so a damaged file or a full disk must not stop a fit."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):  # saving reads the index first
            super().save_overload(*arguments)


def compiled(function: Function, **options: Any) -> Function:
    """`numba.njit` with the project's settings. The result releases the GIL.

    Callers get their own copy. A shared one may round differently when it comes from the cache.
    """
    options.setdefault("forceinline", True)
    options |= {"fastmath": ARITHMETIC, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(nogil=True, **options)(function)
    settings = vars(numba.config)
    users_folder, settings["CACHE_DIR"] = settings["CACHE_DIR"], CACHE
    try:
        with suppress(RuntimeError):  # numba found no folder that it can write to
            dispatcher._cache = _OptionalCache(function)
    finally:
        settings["CACHE_DIR"] = users_folder
    return cast(Function, dispatcher)


def loop(function: Function) -> Function:
    """Compile a function that allocates nothing, and is too large to copy into its callers."""
    return compiled(function, forceinline=False, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `loop`, for a small step that is copied into its callers."""
    return compiled(function, _nrt=False)
