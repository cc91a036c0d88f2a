"""A fitted density of one variable: a table of its logarithm, two tails, and its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from neuraldensity.data.warp import Warp
from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.tables import Table, log_linear_masses, refined

LOG_TOLERANCE = 2e-3  # of the table's straight lines: far below any statistical error
TAIL_DEPTH = 30  # the table follows each tail until it has fallen by e to this power
TAIL_KNOTS = 17


class Tails(NamedTuple):
    """Beyond its start, ln f(u) falls in a straight line. Each field is (left, right)."""

    starts: Array
    log_heights: Array
    rates: Array

    def logpdf(self, u: Array) -> Array:
        side = (u > self.starts[1]).astype(int)
        return self.log_heights[side] - self.rates[side] * np.abs(u - self.starts[side])

    def knots(self) -> Array:
        falls = np.linspace(0, TAIL_DEPTH, TAIL_KNOTS)[:, None]
        return np.ravel(self.starts + falls / self.rates * [-1, 1])


class Errors(NamedTuple):
    """The relative standard error of the density's square root, at knots in u.

    On that scale a count's error is symmetric, and the same at any height.
    """

    knots: Array
    values: Array


@dataclass(frozen=True)
class Curve:
    """`log_density` is normalised, at `knots` in the data's units. The tails go on beyond them."""

    warp: Warp
    knots: Array
    log_density: Array
    tails: Tails
    errors: Errors

    @classmethod
    def tabulated(
        cls,
        logpdf: Callable[[Array], Array],
        knots: Array,
        warp: Warp,
        tails: Tails,
        errors: Errors,
    ) -> "Curve":
        knots, logs = refined(logpdf, knots, LOG_TOLERANCE)
        log_mass = np.log(log_linear_masses(knots, logs).sum())
        tails = tails._replace(log_heights=tails.log_heights - log_mass)
        return cls(warp, knots, logs - log_mass, tails, errors)

    @cached_property
    def table(self) -> Table:
        return Table.log_linear(self.knots, self.log_density)

    def logpdf(self, x: Array) -> Array:
        logs = self.table.logpdf(x)
        beyond = np.isnan(logs)
        if beyond.any():
            u = self.warp.forward(x[beyond])
            logs[beyond] = self.tails.logpdf(u) + self.warp.log_slope(u)
        return logs

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "table"}

    def error(self, x: Array) -> Array:
        return np.interp(self.warp.forward(x), *self.errors)

    def stored(self) -> dict[str, Any]:
        warp, tails = self.warp, self.tails
        return {
            "warp": {
                "centre": warp.centre,
                "scale": warp.scale,
                "bulk": warp.bulk,
                "knee": warp.knee,
            },
            "knots": self.knots,
            "log_density": self.log_density,
            "tails": {
                "starts": tails.starts,
                "log_heights": tails.log_heights,
                "rates": tails.rates,
            },
            "band": {"knots": self.errors.knots, "errors": self.errors.values},
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Curve":
        warp, tails, band = stored["warp"], stored["tails"], stored["band"]
        return cls(
            Warp(warp["centre"], warp["scale"], warp["bulk"], warp["knee"]),
            stored["knots"],
            stored["log_density"],
            Tails(tails["starts"], tails["log_heights"], tails["rates"]),
            Errors(band["knots"], band["errors"]),
        )


def band_factors(error: Array, level: float) -> tuple[Array, Array]:
    """From the relative error of a density's square root to the ends of its band."""
    reach = error * ndtri((1 + level) / 2)
    return np.maximum(1 - reach, 0) ** 2, (1 + reach) ** 2
