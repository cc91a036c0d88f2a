"""What every `fit` promises: it starts afresh, and a failure leaves the model as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def all_or_nothing(model: Any) -> Iterator[None]:
    """Forget all that was learned or derived, and bring it back if the block raises."""
    before = vars(model).copy()
    for name in before:
        if name.endswith("_") or name == "_derived":
            delattr(model, name)
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise
