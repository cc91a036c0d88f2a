import os

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_worker
from joblib import parallel_config
from scipy.stats import binomtest

from neuraldensity import ParzenWindow
from neuraldensity.companion.claims import Claim, audit_seeds, over_seeds, seeds_needed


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


@pytest.mark.parametrize("count", range(1, 41))
def test_a_verdict_needs_the_smallest_three_quarters_majority_that_a_sign_test_accepts(count):
    enough = [k for k in range(count + 1) if 4 * k >= 3 * count]
    significant = [k for k in enough if binomtest(k, count).pvalue <= 0.05]
    assert seeds_needed(count) == min(significant, default=count + 1)


def test_too_few_seeds_decide_nothing():
    assert claim([0] * 5, at_most=1).verdict == claim([2] * 5, at_most=1).verdict == "inconclusive"
    assert claim([0] * 8 + [2] * 2, at_most=1).verdict == "inconclusive"
    assert claim([0] * 6, at_most=1).verdict == "holds"


@pytest.mark.parametrize(
    ("lead", "verdict"), [(2.1, "holds"), (1.67, "inconclusive"), (-2.1, "does not hold")]
)
def test_a_single_measurement_must_clear_its_threshold_by_two_standard_errors(lead, verdict):
    assert claim(3 * lead, standard_error=3, at_least=0).verdict == verdict


def test_values_do_not_decide_a_claim_that_is_not_testable():
    assert Claim("It is fast", source="Fig. 1", untestable="lost").verdict == "not testable"
    measured = claim([0] * 20, at_most=1, untestable="lost")
    assert measured.verdict == "not testable"
    assert measured.measured.endswith("met in 20 of 20 seeds")


def test_the_audit_has_seeds_of_its_own():
    assert list(audit_seeds(0, 3)) == [1000, 1001, 1002]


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
