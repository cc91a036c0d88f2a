"""Elementary functions in forms that the compiler can vectorise."""

import numpy as np

from neuraldensity.numerics.compilation import inlined


@inlined
def exp(x: float) -> float:
    """The exponential to 13 digits, in a form that vectorises, as the C library's does not."""
    clipped = -708.0 if x < -708.0 else 710.0 if x > 710.0 else x
    k = np.floor(clipped * 1.4426950408889634 + 0.5)
    r = clipped - k * 0.6931471805599453
    r2 = r * r
    r4 = r2 * r2
    low = (1 + r) + r2 * (1 / 2 + r / 6)
    middle = (1 / 24 + r / 120) + r2 * (1 / 720 + r / 5040)
    high = (1 / 40320 + r / 362880) + r2 * (1 / 3628800 + r / 39916800)
    two_to_k = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < -708.0 else (low + r4 * (middle + r4 * high)) * two_to_k


@inlined
def log(x: float) -> float:
    """The logarithm of a positive, normal number to 12 digits, in a form that vectorises."""
    bits = np.float64(x).view(np.int64)
    k = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a factor between 1 / sqrt(2) and sqrt(2)
    factor = np.int64(bits - (k << 52)).view(np.float64)
    r = (factor - 1) / (factor + 1)
    q = r * r
    series = 1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q / 13)))))
    return np.int32(k) * 0.6931471805599453 + 2 * r * series


@inlined
def ramp(x: float) -> float:
    return 0.0 if x < -1 else x if x > 1 else (x + 1) * (x + 1) / 4


@inlined
def logistic(x: float) -> float:
    return 1 / (1 + exp(-x))
