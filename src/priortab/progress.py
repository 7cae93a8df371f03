"""Progress of long jobs, as whole lines, because jobs share one console."""

import logging
import time

log = logging.getLogger(__name__)
PROGRESS = logging.INFO + 1  # the level of what a brief console leaves to the log


class Progress:
    """Says how far a job is, at most once every `interval` seconds, and not at all if it is quick."""

    def __init__(self, interval: float = 20.0) -> None:
        self.interval = interval
        self.last = time.monotonic()

    def __call__(self, message: str) -> None:
        if time.monotonic() - self.last >= self.interval:
            self.last = time.monotonic()
            log.log(PROGRESS, message)
