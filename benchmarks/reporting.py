"""What the benchmarks share: Markdown tables and a stopwatch."""

import ctypes
import re
import time
from pathlib import Path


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


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def peak_megabytes(function, *arguments):
    """How far the process's resident memory rises. Linux only."""
    ctypes.CDLL(None).malloc_trim(0)  # or memory that was freed earlier would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    function(*arguments)
    return _megabytes("VmHWM") - before
