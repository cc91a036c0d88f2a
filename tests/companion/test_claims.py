import os

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_worker
from joblib import parallel_config

from neuraldensity import ParzenWindow
from neuraldensity.companion.claims import Claim, over_seeds


def claim(values, **options):
    return Claim("It is small", source="Fig. 1", statistic="error", values=values, **options)


@pytest.mark.parametrize(
    ("met", "change", "verdict"),
    [
        (15, "", "holds"),
        (15, "a smaller step", "holds with a stated change"),
        (14, "a smaller step", "inconclusive"),
        (6, "", "inconclusive"),
        (5, "a smaller step", "does not hold"),
    ],
)
def test_three_quarters_of_the_seeds_decide(met, change, verdict):
    assert claim([1] * met + [2] * (20 - met), at_most=1, change=change).verdict == verdict


def test_both_bounds_count_and_nan_is_a_miss():
    found = claim([0, 1.5, 3, np.nan], at_least=1, at_most=2)
    assert list(found.met) == [False, True, False, False]
    assert found.threshold == "at least 1 and at most 2"


def test_a_claim_needs_a_threshold_and_values():
    with pytest.raises(ValueError, match="threshold"):
        claim([1])
    with pytest.raises(ValueError, match="one value a seed"):
        claim([], at_most=1)


@pytest.mark.kernel
def test_a_dask_cluster_gives_the_same_results(monkeypatch):
    def run(seed, n):
        x = np.random.default_rng(seed).normal(size=n)
        return ParzenWindow().fit(x).score(x)

    def on_worker(seed, n):
        assert get_worker()
        return run(seed, n), os.getpid()

    expected = [run(seed, 50) for seed in range(6)]
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, **options) as cluster:
        with Client(cluster), parallel_config(backend="dask"):
            by_backend = over_seeds(on_worker, range(6), n=50)
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler_address)
        by_address = over_seeds(on_worker, range(6), n=50)
    for results in (by_backend, by_address):
        scores, processes = zip(*results)
        assert list(scores) == expected
        assert os.getpid() not in processes
