"""A claim, the seeds that it is measured on, and its verdict."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from numpy.typing import ArrayLike
from scipy.stats import binom

from neuraldensity.companion.style import about

HOLDS = "holds"
HOLDS_WITH_CHANGE = "holds with a stated change"
DOES_NOT_HOLD = "does not hold"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable"

OURS = "this project"  # the source of a claim that no paper makes

MAJORITY = 0.75
SIGNIFICANCE = 0.05
STANDARD_ERRORS = 2  # the same level, for a single measurement
FIRST_AUDIT_SEED = 1000  # thresholds are set in trials on smaller seeds

Result = TypeVar("Result")
ClaimRecord = dict[str, str]
RECORDED = (
    "statement",
    "source",
    "change",
    "verdict",
    "statistic",
    "threshold",
    "measured",
    "untestable",
)


def audit_seeds(seed: int, count: int) -> range:
    """The seeds for a notebook's verdicts, which its pictures and our trials do not use."""
    return range(FIRST_AUDIT_SEED + seed, FIRST_AUDIT_SEED + seed + count)


def seeds_needed(count: int) -> int:
    """How many of `count` seeds must agree for a verdict.

    Three quarters, and enough to pass a two-sided sign test. Five seeds are never enough.

    >>> [seeds_needed(count) for count in (5, 6, 10, 20, 100)]
    [6, 6, 9, 15, 75]
    """
    most_by_chance = int(binom.isf(SIGNIFICANCE / 2, count, 0.5))
    return max(math.ceil(MAJORITY * count), most_by_chance + 1)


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
    """A statement, a statistic and a threshold. Ending a cell, it shows its verdict.

    `values` has the statistic for each seed, or for each of some other `unit`. The claim holds if
    `seeds_needed` of them meet the threshold (`at_most`, `at_least` or both), does not hold if as
    many miss it, and is inconclusive otherwise. NaN is a miss. A single number is decided only
    if it is two of its `standard_error` clear of the threshold.

    `source` is a paper and a place, such as "Trentin 2016, Fig. 4", or `OURS`. `change` says how
    the measured method departs from the paper's. `untestable` says what our copy of the paper
    lacks. Such a claim needs no values, and any that it has decide nothing.
    """

    statement: str
    _: KW_ONLY
    source: str
    statistic: str = ""
    values: ArrayLike = ()
    standard_error: float = 0.0
    at_most: float | None = None
    at_least: float | None = None
    change: str = ""
    untestable: str = ""
    unit: str = "seeds"

    def __post_init__(self) -> None:
        if not self.threshold and not self.untestable:
            raise ValueError("A claim needs a threshold: give at_most, at_least or both.")
        if np.ndim(self.values) > 1 or (np.size(self.values) == 0 and not self.untestable):
            raise ValueError(f"A claim needs one value a seed, not shape {np.shape(self.values)}.")
        if self.standard_error and np.ndim(self.values) > 0:
            raise ValueError("A standard error belongs to a single number, not to a list.")

    def with_change(self, change: str, values: ArrayLike, **others: Any) -> "Claim":
        """The same test of an altered method. Tables show the two verdicts in one row."""
        return replace(self, change=change, values=values, **{"untestable": "", **others})

    @property
    def _numbers(self) -> np.ndarray:
        return np.atleast_1d(np.asarray(self.values, dtype=float))

    def _within(self, margin: float) -> np.ndarray:
        """Which values lie inside the threshold by at least `margin`."""
        low = -np.inf if self.at_least is None else self.at_least
        high = np.inf if self.at_most is None else self.at_most
        return (low + margin <= self._numbers) & (self._numbers <= high - margin)

    @property
    def met(self) -> np.ndarray:
        return self._within(0)

    @property
    def verdict(self) -> str:
        if self.untestable:
            return NOT_TESTABLE
        needed = seeds_needed(len(self._numbers)) if np.ndim(self.values) else 1
        margin = STANDARD_ERRORS * self.standard_error
        if self._within(margin).sum() >= needed:
            return HOLDS_WITH_CHANGE if self.change else HOLDS
        return DOES_NOT_HOLD if (~self._within(-margin)).sum() >= needed else INCONCLUSIVE

    @property
    def threshold(self) -> str:
        sides = {"at least": self.at_least, "at most": self.at_most}
        return " and ".join(f"{side} {at:g}" for side, at in sides.items() if at is not None)

    @property
    def measured(self) -> str:
        if np.ndim(self.values) == 0:
            error = f", standard error {about(self.standard_error, '.2g')}"
            return about(self._numbers[0]) + (error if self.standard_error else "")
        parts = []
        numbers = self._numbers[~np.isnan(self._numbers)]
        if len(numbers):
            spread = f"{about(numbers.min())} to {about(numbers.max())}"
            parts.append(f"median {about(np.median(numbers))}, range {spread}")
        if self.threshold and len(self._numbers):
            parts.append(f"met in {self.met.sum()} of {len(self._numbers)} {self.unit}")
        return "; ".join(parts)

    @property
    def record(self) -> ClaimRecord:
        """All that a table of verdicts needs, as text."""
        return {field: getattr(self, field) for field in RECORDED}

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        details = {
            "Test": describe_test(self.record),
            "Change": self.change,
            "Measured": self.measured,
            "Missing": self.untestable,
        }
        lines = [
            f"**Claim** ({self.source}): {self.statement}",
            *(f"**{name}:** {text}" for name, text in details.items() if text),
            f"**Verdict: {self.verdict}**",
        ]
        shown = {
            "text/markdown": "  \n".join(f"> {line}" for line in lines),
            "text/plain": f"{self.statement}: {self.verdict}",
        }
        return shown, {"claims": [self.record]}


def describe_test(record: ClaimRecord) -> str:
    return ", ".join(part for part in (record["statistic"], record["threshold"]) if part)
