"""What surrounds every script: its log, its threads, its GPU, and a plain message when it fails.

The kernel's locks end with their process, so they show which GPUs are busy, and when Snakemake's lock is stale.
"""

import faulthandler
import fcntl
import itertools
import logging
import os
import platform
import re
import socket
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from priortab.errors import InputError
from priortab.pipeline.internals import LOCK_FILES, STATE
from priortab.pipeline.terminal import is_brief, line_start
from priortab.progress import PROGRESS
from priortab.progress import log as console
from priortab.runtime.gpus import card_count, device_for
from priortab.runtime.hardware import THREAD_VARIABLES, host_cores, limited, processor

# Libraries wrap the system's error in their own, but keep its words.
NO_ROOM = re.compile("No space left on device|Disk quota exceeded|File too large")
CAUSE = re.compile(r"^(?:\S+ \S+ ERROR|Fatal Python error:) (.*)", re.MULTILINE)
PROGRESS_LINE = re.compile(r"^\S+ \S+ PROGRESS (.*)", re.MULTILINE)
WARNING_LINE = re.compile(r"^\S+ \S+ WARNING (Warning: .*)", re.MULTILINE)
UNEXPLAINED = "it ended without saying why, as a job does that is killed for memory or time"
PRESENCE = "presence"  # every process of a run locks it; it names the host of the last run, if that was local


@contextmanager
def job(log_path: str, threads: int = 1) -> Iterator[None]:
    """Log to `log_path`. Warnings, the cause of a failure and progress also reach the console; see `is_brief`."""
    threads = min(threads, host_cores())
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))  # for libraries that are yet to load
    name = job_name(Path(log_path))
    show_presence()
    try:
        _log_to(log_path, name)
        logging.info("on %s (%s), threads: %d, Python: %s", platform.node(), processor(), threads, sys.prefix)
        with limited(threads):
            yield
        logging.info("done in %.2f CPU seconds", time.process_time())
    except Exception as error:
        cause = _explain(error)
        logging.error(cause, exc_info=not isinstance(error, InputError))
        sys.exit(f"{line_start()}[{name}] ERROR: {cause}")


def job_name(log: Path) -> str:
    """Name a job after its log, as in fit/status/ridge/none/0."""
    return log.with_suffix("").as_posix().removeprefix("logs/")


def job_device(resources: Any, library: str | None) -> str:
    """Choose the least busy card if the job was given a GPU and the library works on it, and else the CPU."""
    if library and resources.get("gpu"):
        return device_for(library, take_cards(card_count()))
    logging.info("device: CPU")
    return "cpu"


def warn(texts: Iterable[str]) -> None:
    """Show warnings on the console, as well as in the log."""
    for text in texts:
        console.warning("Warning: %s.", text.rstrip("."))


def cause_in(log: Path) -> str:
    """Return why the job that wrote this log failed."""
    causes = _find_in(log, CAUSE)
    return causes[-1] if causes else UNEXPLAINED


def progress_in(log: Path) -> str:
    """Return what the job that writes this log last said of its progress, if anything."""
    return "".join(_find_in(log, PROGRESS_LINE)[-1:])


def warnings_in(log: Path) -> list[str]:
    """Return the warnings that the job which wrote this log meant for the console."""
    return _find_in(log, WARNING_LINE)


def _find_in(log: Path, pattern: re.Pattern[str]) -> list[str]:
    try:
        return pattern.findall(log.read_text(encoding="utf-8", errors="replace"))
    except OSError:  # the job has not begun
        return []


def _log_to(path: str, name: str) -> None:
    logging.addLevelName(PROGRESS, "PROGRESS")
    file = logging.FileHandler(path, mode="w", encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    screen = logging.StreamHandler()
    screen.setFormatter(logging.Formatter(f"{line_start()}[{name}] %(message)s"))
    screen.addFilter(lambda record: record.name == console.name)
    screen.addFilter(lambda record: record.levelno != PROGRESS or not is_brief())
    logging.basicConfig(level=logging.INFO, handlers=[file, screen], force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # on a full disk, each line would print a traceback
    if file.stream:
        faulthandler.enable(file.stream)  # a crash in compiled code raises nothing


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if found := NO_ROOM.search(str(error)):
        return f"a file cannot be written ({found[0]}); make room for {Path.cwd()}, and run the command again"
    return f"{type(error).__name__}: {error}"


@cache
def _open_state(name: str) -> TextIO:
    """Open a file for the life of the process, so that a lock on it lasts as long."""
    STATE.mkdir(exist_ok=True)
    return (STATE / name).open("a+", encoding="utf-8")


def show_presence() -> None:
    """Keep other runs from taking the folder's lock for stale, until this process ends."""
    with suppress(OSError):  # some network file systems have no locks
        fcntl.flock(_open_state(PRESENCE), fcntl.LOCK_SH)


def take_cards(count: int) -> Iterator[int]:
    """Yield each of so many GPUs once, the least busy first. A card counts as this job's until the process ends."""
    offered: set[int] = set()
    for place in itertools.count():
        if len(offered) == count:
            return
        if place % count not in offered and _try_lock(f"gpu{place}"):
            offered.add(place % count)
            yield place % count


def _try_lock(name: str) -> bool:
    try:
        fcntl.flock(_open_state(name), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # where the file system has no locks, every place is free
        return not isinstance(error, BlockingIOError)
    return True


def clear_stale_lock(is_local: bool) -> None:
    """Remove Snakemake's lock if the last run was local, on this host, and all its processes are gone."""
    with suppress(OSError):
        file, host = _open_state(PRESENCE), socket.gethostname()
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.seek(0)
        if file.read() == host:
            for lock in STATE.glob(LOCK_FILES):
                lock.unlink()
        if not any(STATE.glob(LOCK_FILES)):
            file.truncate(0)
            file.write(host if is_local else "")
            file.flush()
    show_presence()
