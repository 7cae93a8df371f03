"""The cores, memory and GPUs of the host on which a job runs."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypedDict

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
CGROUP_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # by controller; version 2 names none


class Host(TypedDict):
    host: str
    system: str
    processor: str
    cores: int
    memory_gb: float
    gpus: list[str]


def host_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def host_memory(root: Path = Path("/")) -> int:
    """Return the machine's bytes of memory, or less where a container or a cluster's allocation sets a limit."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    listing = root / "proc/self/cgroup"
    for line in listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers in CGROUP_LIMITS:
            top, relative = root / "sys/fs/cgroup" / controllers, Path(group).relative_to("/")
            for folder in (relative, *relative.parents):  # a container shows its own group as the top one
                with suppress(OSError, ValueError):  # no such file, or "max"
                    limits.append(int((top / folder / CGROUP_LIMITS[controllers]).read_bytes()))
    return min(limits)


def memory_limit(max_memory_gb: float) -> float:
    """Return the GB that one fit may take on this host."""
    return min(max_memory_gb, host_memory() / 1e9)


@contextmanager
def limited(threads: int) -> Iterator[None]:
    """Hold the numerical libraries that are loaded to so many threads."""
    from threadpoolctl import threadpool_limits

    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        stack.enter_context(threadpool_limits(threads))
        yield


def host_gpus() -> list[str]:
    """Return the GPUs' names from the driver, as importing torch takes seconds."""
    if not shutil.which("nvidia-smi"):
        return []
    lines = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout
    return [line.partition(" (UUID")[0] for line in lines.splitlines() if line.startswith("GPU ")]


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def describe_host() -> Host:
    return {
        "host": platform.node(),
        "system": platform.platform(),
        "processor": processor(),
        "cores": host_cores(),
        "memory_gb": round(host_memory() / 1e9, 1),
        "gpus": host_gpus(),
    }
