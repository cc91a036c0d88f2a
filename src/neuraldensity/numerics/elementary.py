"""Elementary functions in forms that the compiler can vectorise."""

import math

import numpy as np

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import inlined

LN_2 = math.log(2)
LOG2_E = 1 / LN_2

# A float64 is a sign, an exponent stored with a bias, and 52 bits of fraction.
FRACTION_BITS = 52
EXPONENT_BIAS = 1023
INTEGER_IN_LOW_BITS = 2.0**FRACTION_BITS  # adding this leaves a whole number in the lowest bits
ROOT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))

UNDERFLOW = -708.0  # below this the exponential is no normal number
OVERFLOW = 710.0  # and here it is infinite


@inlined
def exp(x: float) -> float:
    """The exponential to 13 digits, in a form that vectorises, as the C library's does not."""
    clipped = UNDERFLOW if x < UNDERFLOW else OVERFLOW if x > OVERFLOW else x
    # exp(x) = 2^k exp(r), where r is so small that twelve terms of Taylor's series suffice.
    k = np.floor(clipped * LOG2_E + 0.5)
    r = clipped - k * LN_2
    r2 = r * r
    r4 = r2 * r2
    low = (1 + r) + r2 * (1 / 2 + r / 6)
    middle = (1 / 24 + r / 120) + r2 * (1 / 720 + r / 5040)
    high = (1 / 40320 + r / 362880) + r2 * (1 / 3628800 + r / 39916800)
    exponent = np.float64(k + (INTEGER_IN_LOW_BITS + EXPONENT_BIAS)).view(np.int64)
    two_to_k = np.int64(exponent << FRACTION_BITS).view(np.float64)
    return 0.0 if x < UNDERFLOW else (low + r4 * (middle + r4 * high)) * two_to_k


@inlined
def log(x: float) -> float:
    """The logarithm of a positive, normal number to 12 digits, in a form that vectorises."""
    # x = 2^k factor, with the factor between 1 / sqrt(2) and sqrt(2).
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF_BITS) >> FRACTION_BITS
    factor = np.int64(bits - (k << FRACTION_BITS)).view(np.float64)
    # ln(factor) = 2 artanh(r), by its series.
    r = (factor - 1) / (factor + 1)
    q = r * r
    series = 1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q / 13)))))
    return np.int32(k) * LN_2 + 2 * r * series


@inlined
def ramp(x: float) -> float:
    """max(x, 0), with a parabola for its corner between -1 and 1."""
    return 0.0 if x < -1 else x if x > 1 else (x + 1) * (x + 1) / 4


@inlined
def logistic(x: float) -> float:
    return 1 / (1 + exp(-x))


# On short vectors these beat NumPy's forms, which allocate or call BLAS, and compile faster.


@inlined
def total_of(a: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j]
    return total


@inlined
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@inlined
def add_scaled(a: Array, factor: float, b: Array) -> None:
    """a += factor * b"""
    for j in range(len(a)):
        a[j] += factor * b[j]
