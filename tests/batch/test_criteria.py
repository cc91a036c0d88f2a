from functools import partial

import numpy as np
import pytest
from scipy import optimize

from neuraldensity import mlp
from neuraldensity.batch.domains import EnvelopedDomain, PlainDomain
from neuraldensity.batch.parzen_network import squared_error
from neuraldensity.batch.soft_constrained import equation_1
from neuraldensity.data.frame import Frame

FRAME, ENDS = Frame.linear(np.zeros(2), np.ones(2)), np.array([[-1.0, 2.0], [-3.0, 3.0]])


@pytest.mark.parametrize("kind", [PlainDomain, EnvelopedDomain])
@pytest.mark.parametrize("method", ["parzen", "soft-constrained"])
def test_the_jacobian_matches_finite_differences(kind, method):
    rng, domain = np.random.default_rng(0), kind(FRAME, ENDS, ENDS)
    network = mlp.Network.random((2, 3, 1), rng, output=mlp.EXPONENTIAL)
    patterns = mlp.Patterns(rng.random((20, 2)), rng.random(20), rng.random(20))
    criterion = partial(equation_1, domain, 0.5)
    residuals = squared_error(domain, patterns) if method == "parzen" else criterion(patterns)
    numeric = optimize.approx_fprime(
        network.weights, lambda w: residuals(network._replace(weights=w))[0]
    )
    np.testing.assert_allclose(residuals(network)[1](), numeric, atol=1e-5)
