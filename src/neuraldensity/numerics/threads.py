"""Threads for long work, with a progress bar, that all stop soon after Ctrl-C."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

_thread_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_thread() -> Any:
    """A context in which BLAS sums in one order, whatever the number of cores."""
    return _thread_pools().limit(limits=1)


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
