"""What the benchmarks share: Markdown tables and a stopwatch."""

import time
import tracemalloc


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def seconds(function, *arguments, repeat=1):
    """The best wall-clock time."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def duration(taken):
    return f"{taken:.3g} s" if taken >= 0.9995 else f"{1000 * taken:.3g} ms"


def peak_megabytes(function, *arguments):
    """The most that Python and NumPy allocate at once."""
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
