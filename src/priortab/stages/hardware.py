"""Where a job computes."""

import logging
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")

log = logging.getLogger(__name__)


def host_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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


def wants_gpu(device: str, is_local: bool = True) -> bool:
    """By the config's `device`. Only a local run can look for one."""
    return device == "cuda" or (device == "auto" and is_local and bool(host_gpus()))


def host_gpus() -> list[str]:
    """Their names, from the driver, as importing torch takes seconds."""
    if not shutil.which("nvidia-smi"):
        return []
    lines = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout
    return [line.partition(" (UUID")[0] for line in lines.splitlines() if line.startswith("GPU ")]


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def describe_host() -> dict[str, Any]:
    return {
        "host": platform.node(),
        "system": platform.platform(),
        "processor": processor(),
        "cores": host_cores(),
        "memory_gb": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9, 1),
        "gpus": host_gpus(),
    }


def device_for(gpus: int) -> str:
    """The GPU that the job was given, if torch can reach it, and otherwise the CPU."""
    if gpus:
        import torch

        if torch.cuda.is_available():
            log.info("device: %s", torch.cuda.get_device_name())
            return "cuda"
        logging.getLogger("priortab.progress").warning(
            "this build of torch cannot reach the GPU; using the CPU"
        )
    log.info("device: CPU")
    return "cpu"
