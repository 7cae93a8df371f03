"""What surrounds every script: its log, its threads, and a plain message when it fails."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from priortab.errors import InputError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def host_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def job(log_path: str, threads: int = 1) -> Iterator[None]:
    """Log to `log_path`. Progress and the cause of a failure also reach the console."""
    from threadpoolctl import threadpool_limits

    threads = min(threads, host_cores())
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    name = Path(log_path).with_suffix("").as_posix().removeprefix("logs/")
    file = logging.FileHandler(log_path, mode="w", encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    console = logging.StreamHandler()
    console.setFormatter(logging.Formatter(f"[{name}] %(message)s"))
    console.addFilter(lambda record: record.name == "priortab.progress")
    logging.basicConfig(level=logging.INFO, handlers=[file, console], force=True)
    logging.captureWarnings(True)
    try:
        with threadpool_limits(threads):
            yield
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        with suppress(OSError):
            logging.error(cause, exc_info=not isinstance(error, InputError))
        sys.exit(f"[{name}] ERROR: {cause}")
