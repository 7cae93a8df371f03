"""Standard error, which a run's line of progress shares with the messages of its jobs and hooks."""

import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from priortab.pipeline.internals import LOGGER

BRIEF = "PRIORTAB_BRIEF_CONSOLE"  # set in the environment, for jobs to see, while priortab's logger is in use
ERASE_LINE = "\r\x1b[K"
TICK_SECONDS = 0.5
MAX_SILENCE_SECONDS = 600  # where the line cannot be redrawn


def is_brief() -> bool:
    """Test whether the console shows one line of progress, in place of each job's."""
    return BRIEF in os.environ


def line_start() -> str:
    """Return what a message must start with to replace the line of progress, if one is drawn."""
    can_redraw = is_brief() and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return ERASE_LINE if can_redraw else ""


def say_last(text: str) -> None:
    """Show a message at the very end of a run, below any answers."""
    if is_brief():
        logging.getLogger(LOGGER).warning(text, extra={"comes_last": True})
    else:
        print(text, file=sys.stderr)


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey, as names come from the user's files."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


class StatusLine:
    """The time taken and a status: one line that is redrawn on a terminal, and an occasional line elsewhere."""

    def __init__(self, status: Callable[[], str]) -> None:
        self._status = status
        self._started = self._last_shown = time.monotonic()
        self._stopped = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def start(self) -> None:
        if self._ticker.ident is None:
            self._ticker.start()

    def show(self) -> None:
        """Write the status now."""
        self._last_shown = time.monotonic()
        text = printable(f"[{self.elapsed}] {self._status()}")
        if erase := line_start():
            _write(erase + text[: _columns() - 1])  # a line that wraps cannot be erased
        else:
            _write(f"{text}\n")

    def print(self, text: str) -> None:
        """Write a message that stays."""
        _write(f"{line_start()}{text}\n")

    def stop(self) -> None:
        self._stopped.set()
        if self._ticker.is_alive():
            self._ticker.join()
            _write(line_start())

    @property
    def elapsed(self) -> timedelta:
        return timedelta(seconds=round(time.monotonic() - self._started))

    def _tick(self) -> None:
        while not self._stopped.wait(TICK_SECONDS):
            if line_start() or time.monotonic() - self._last_shown >= MAX_SILENCE_SECONDS:
                self.show()


def _columns() -> int:
    """Return the width of standard error's terminal. One of unknown size reports 0."""
    return os.get_terminal_size(sys.stderr.fileno()).columns or shutil.get_terminal_size().columns


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()
