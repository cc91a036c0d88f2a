"""A paper's claim, the seeds that it is measured on, and its verdict."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import ArrayLike

from neuraldensity.companion.style import about

HOLDS = "holds"
HOLDS_WITH_CHANGE = "holds with a stated change"
DOES_NOT_HOLD = "does not hold"
INCONCLUSIVE = "inconclusive"

# 15 of 20 seeds is the smallest majority that a two-sided sign test accepts at the 5% level.
MAJORITY = 0.75

Result = TypeVar("Result")


def over_seeds(run: Callable[..., Result], seeds: Iterable[Any], **settings: Any) -> list[Result]:
    """`[run(seed, **settings) for seed in seeds]`, on every core.

    The runs go to a Dask cluster inside `joblib.parallel_config(backend="dask")`, or when
    DASK_SCHEDULER_ADDRESS is set.
    """
    with ExitStack() as stack:
        if address := os.environ.get("DASK_SCHEDULER_ADDRESS"):
            from distributed import Client

            stack.enter_context(Client(address))
            stack.enter_context(parallel_config(backend="dask"))
        return Parallel(n_jobs=-1)(delayed(run)(seed, **settings) for seed in seeds)


@dataclass(frozen=True)
class Claim:
    """A statement with one value of its statistic per seed. Ending a cell, it shows its verdict.

    It holds if three quarters of the values meet the threshold (`at_most`, `at_least` or both),
    does not hold if three quarters miss it, and is inconclusive otherwise. NaN is a miss.
    `change` says how the measured method departs from the paper's, and `unit` what one value
    comes from.
    """

    statement: str
    _: KW_ONLY
    source: str
    statistic: str
    values: ArrayLike
    at_most: float | None = None
    at_least: float | None = None
    change: str = ""
    unit: str = "seeds"

    def __post_init__(self) -> None:
        if self.at_most is None and self.at_least is None:
            raise ValueError("A claim needs a threshold: give at_most, at_least or both.")
        if np.ndim(self.values) > 1 or np.size(self.values) == 0:
            raise ValueError(f"A claim needs one value a seed, not shape {np.shape(self.values)}.")

    @property
    def met(self) -> np.ndarray:
        values = np.atleast_1d(np.asarray(self.values, dtype=float))
        low = -np.inf if self.at_least is None else self.at_least
        high = np.inf if self.at_most is None else self.at_most
        return (low <= values) & (values <= high)

    @property
    def verdict(self) -> str:
        if self.met.mean() >= MAJORITY:
            return HOLDS_WITH_CHANGE if self.change else HOLDS
        return DOES_NOT_HOLD if (~self.met).mean() >= MAJORITY else INCONCLUSIVE

    @property
    def threshold(self) -> str:
        sides = {"at least": self.at_least, "at most": self.at_most}
        return " and ".join(f"{side} {at:g}" for side, at in sides.items() if at is not None)

    @property
    def measured(self) -> str:
        values = np.atleast_1d(np.asarray(self.values, dtype=float))
        if len(values) == 1:
            return about(values[0])
        count = f"met in {about(self.met.sum(), 'd')} of {len(values)} {self.unit}"
        numbers = values[~np.isnan(values)]
        if len(numbers) == 0:
            return count
        spread = f"{about(numbers.min())} to {about(numbers.max())}"
        return f"median {about(float(np.median(numbers)))}, range {spread}; {count}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        fields = ("statement", "source", "statistic", "threshold", "measured", "change", "verdict")
        lines = [
            f"**Claim** ({self.source}): {self.statement}",
            f"**Test:** {self.statistic}, {self.threshold}",
            *([f"**Change:** {self.change}"] if self.change else []),
            f"**Measured:** {self.measured}",
            f"**Verdict: {self.verdict}**",
        ]
        shown = {
            "text/markdown": "  \n".join(f"> {line}" for line in lines),
            "text/plain": f"{self.statement}: {self.verdict}",
        }
        return shown, {"claim": {field: getattr(self, field) for field in fields}}
