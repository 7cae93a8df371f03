"""Clocks and memory for the benchmarks."""

import re
import time
from collections.abc import Callable
from pathlib import Path


def peak_mb() -> float:
    """Of this process. Unlike `ru_maxrss`, it does not start from the parent's."""
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of `repeats` calls. On one thread that is the wall time of an idle machine."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
