from types import SimpleNamespace

import numpy as np
import pytest

from neuraldensity.estimators import parameters as p


@pytest.mark.parametrize(
    ("allowed", "good", "bad"),
    [
        (p.POSITIVE, [1, np.float32(0.1)], [0, np.nan, np.inf, "1", None, np.ones(2)]),
        (p.NOT_NEGATIVE | p.NONE, [0, None], [-1e-9, "None"]),
        (p.COUNT, [np.int8(1), 10**400], [0, 2.0, True]),
        (p.WHOLE, [0], [-1, 0.5]),
        (p.LEVEL, [0.9], [0, 1, 95]),
        (p.BOOLEAN, [np.True_, False], [1, "yes"]),
        (p.one_of("a", "b"), ["b"], ["c", ["a"], np.array(["a", "b"])]),
        (p.each(p.COUNT), [(), [1, 2], np.arange(1, 3)], [1, "12", [1, [2]], [0]]),
    ],
)
def test_a_value_passes_or_is_refused_by_name(allowed, good, bad):
    for value in good:
        p.check_parameters(SimpleNamespace(size=value), {"size": allowed})
    for value in bad:
        with pytest.raises(ValueError, match="^size must be"):
            p.check_parameters(SimpleNamespace(size=value), {"size": allowed})
