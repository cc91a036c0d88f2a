import numpy as np
import pytest
from numpy.random import PCG64, Generator, Philox

from neuraldensity.data.inputs import child_generators

AWKWARD_GENERATORS = [lambda: Generator(PCG64(0).jumped()), lambda: Generator(Philox(key=1))]


@pytest.mark.parametrize("make", AWKWARD_GENERATORS)
def test_one_state_gives_one_set_of_distinct_children(make):
    first, again = ([child.random() for child in child_generators(make(), 3)] for _ in range(2))
    assert first == again and len(np.unique(first)) == 3
