"""Threads for long work, with a progress bar, that all stop soon after Ctrl-C."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm


@cache  # finding the libraries takes milliseconds
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """BLAS has one limit for the whole process: the first user sets it, the last lifts it."""

    def __init__(self) -> None:
        self.lock, self.users = Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limit = _blas().limit(limits=1)
            self.users += 1

    def __exit__(self, *_: Any) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limit.restore_original_limits()


_LIMIT = _SharedLimit()


def one_thread() -> _SharedLimit:
    """A context in which BLAS sums in one order, whatever the number of cores."""
    return _LIMIT


class Workers(ThreadPoolExecutor):
    def __init__(self, progress: bool = False) -> None:
        super().__init__(cpu_count())
        self.bar, self.stopped = tqdm(disable=not progress), False

    def start_stage(self, name: str, steps: int) -> None:
        self.bar.set_description(name, refresh=False)
        self.bar.reset(steps)

    def report(self, steps: int = 0) -> None:
        """Each task calls this often. It ends the task if the work has been given up."""
        if self.stopped:
            raise CancelledError
        self.bar.update(steps)

    def __exit__(self, *_: Any) -> None:
        self.stopped = True
        self.shutdown(cancel_futures=True)
        self.bar.close()
