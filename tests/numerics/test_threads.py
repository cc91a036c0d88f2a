from threadpoolctl import threadpool_info, threadpool_limits

from neuraldensity.numerics.threads import one_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_fits_that_overlap_keep_one_thread_and_then_restore_the_rest():
    with threadpool_limits(2):
        first = one_thread()
        first.__enter__()
        with one_thread():
            first.__exit__(None, None, None)  # as when the earlier of two threads ends first
            assert blas_threads() == {1}
        assert blas_threads() == {2}
