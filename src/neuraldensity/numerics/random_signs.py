"""Random signs that depend only on a seed and a draw's number, so there is no generator to keep."""

import numpy as np
from numba import uint64

from neuraldensity.numerics.arrays import Array
from neuraldensity.numerics.compilation import inlined

WORD = 64  # bits in one hash, each of which gives a sign


@inlined
def _splitmix64(seed: int, position: int) -> np.uint64:
    """The output at `position` of the SplitMix64 generator (Steele, Lea and Flood, 2014)."""
    bits = uint64(seed) + uint64(position) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@inlined
def add_random_signs(values: Array, size: float, seed: int, draw: int) -> None:
    """Add +size or -size to each value, independently and with equal chances."""
    n_words = (len(values) + WORD - 1) // WORD
    for word in range(n_words):
        bits = _splitmix64(seed, draw * n_words + word)
        first = WORD * word
        for j in range(uint64(min(WORD, len(values) - first))):
            values[uint64(first) + j] += size if (bits >> j) & uint64(1) else -size
