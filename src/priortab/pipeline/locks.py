"""Snakemake's lock on a folder outlives a killed run. The kernel's does not, so it shows when that one is stale."""

import fcntl
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

STATE = Path(".snakemake")


@cache
def _presence() -> TextIO:
    """Stays open for the life of the process. It holds the host of the last run, unless that used a cluster."""
    STATE.mkdir(exist_ok=True)
    return (STATE / "presence").open("a+", encoding="utf-8")


def show_presence() -> None:
    """Until this process ends, no run takes the folder's lock for stale."""
    with suppress(OSError):  # some network file systems have no locks
        fcntl.flock(_presence(), fcntl.LOCK_SH)


def clear_stale_lock(is_local: bool) -> None:
    """Only where every process is known to be gone: the last run was local, and on this host."""
    with suppress(OSError):
        file, host = _presence(), socket.gethostname()
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.seek(0)
        if file.read() == host:
            for lock in STATE.glob("locks/*.lock"):
                lock.unlink()
        if not any(STATE.glob("locks/*.lock")):
            file.truncate(0)
            file.write(host if is_local else "")
            file.flush()
    show_presence()
