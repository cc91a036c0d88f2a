"""Time the exact ParzenWindow.pdf beside scipy.stats.gaussian_kde."""

from functools import partial

import numpy as np
from reporting import duration, header, peak_megabytes, row, seconds
from scipy.stats import gaussian_kde

from neuraldensity import ParzenWindow

N = 10_000


def main():
    rng = np.random.default_rng(0)
    print(f"`pdf` of {N:,} normal points at {N:,} others, best of three.", end=" ")
    print(f"An array of all pairs would take {8 * N * N / 1e6:.0f} MB.")
    header("d", "SciPy", "ours", "times faster", "peak memory", "largest relative difference")
    for d in (1, 5):
        points, queries = rng.normal(size=(2, N, d))
        # SciPy shapes its window by the covariance, so on whitened data both sum the same windows.
        points = points @ np.linalg.cholesky(np.linalg.inv(np.atleast_2d(np.cov(points.T))))
        peer = gaussian_kde(points.T)
        ours, theirs = partial(ParzenWindow(peer.factor).fit(points).pdf, queries), peer.pdf
        difference = np.abs(ours() / theirs(queries.T) - 1).max()
        slow, fast = seconds(theirs, queries.T, repeat=3), seconds(ours, repeat=3)
        memory = f"{peak_megabytes(ours):.1f} MB"
        row(d, duration(slow), duration(fast), f"{slow / fast:.1f}", memory, f"{difference:.0e}")


if __name__ == "__main__":
    main()
