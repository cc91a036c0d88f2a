"""Threads for long work, with a progress bar, that all stop soon after Ctrl-C."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from joblib import cpu_count
from tqdm.auto import tqdm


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
