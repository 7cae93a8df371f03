"""The kernel's locks end with their process, so they show which GPUs are busy, and when Snakemake's lock is stale."""

import fcntl
import itertools
import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TextIO

from priortab.pipeline.internals import LOCK_FILES, STATE

PRESENCE = "presence"  # every process of a run locks it; it names the host of the last run, if that was local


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
