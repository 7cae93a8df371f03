"""What `--logger priortab` shows of a run: its progress, its warnings and errors, and then its answers."""

import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from snakemake_interface_logger_plugins.common import LogEvent

from priortab.pipeline import answers, internals, terminal
from priortab.pipeline.job import job_name, progress_in, warnings_in

REPORT_RULE = "report"
MILESTONES = 5  # lines of progress, where one line cannot be redrawn


class RunningJob(NamedTuple):
    name: str
    log: Path | None
    is_local: bool


class Console:
    """Follows a run through Snakemake's log records. `render` words a record as Snakemake would."""

    def __init__(self, render: Callable[[logging.LogRecord], str]) -> None:
        os.environ[terminal.BRIEF] = "1"
        self._render = render
        self._line = terminal.StatusLine(self._status)
        self._shell_folder = Path.cwd()  # Snakemake has yet to enter any --directory
        self._log: Path | None = None
        self._is_run = False  # and not --dag, --unlock or the like
        self._needs_report = False
        self._is_complete = False
        self._report_version: int | None = None
        self._done = self._total = 0
        self._running: dict[int, RunningJob] = {}  # by number, the oldest first
        self._has_failure = self._is_interrupted = False
        self._last_words: list[str] = []

    def handle(self, record: Any) -> None:
        """Take in one record, whose attributes depend on its event."""
        match getattr(record, "event", None):
            case LogEvent.WORKFLOW_STARTED:
                self._is_run, self._log = True, internals.log_file()
                self._report_version = answers.version()
            case LogEvent.RULEGRAPH:  # it has the rules that the targets need, whether or not they are done
                self._needs_report = any(node["rule"] == REPORT_RULE for node in record.rulegraph["nodes"])
            case LogEvent.RUN_INFO if self._is_run:
                self._total = record.stats["total"]
                self._line.print(f"Jobs to run: {self._total:,}")
            case LogEvent.JOB_INFO:
                self._running[record.jobid] = RunningJob(*_name_and_log(record), record.local)
                self._line.start()
            case LogEvent.JOB_FINISHED:
                self._finish(self._running.pop(record.job_id, None))
            case LogEvent.PROGRESS:
                self._advance(record.done, record.total)
            case LogEvent.JOB_ERROR | LogEvent.ERROR if self._is_interrupted:
                pass  # Ctrl-C ends every running job
            case LogEvent.JOB_ERROR:
                self._fail(record)
            case _:
                self._pass_on(record)

    def close(self) -> None:
        """End with the answers, the causes of any failure, and the path of the log."""
        self._line.stop()
        os.environ.pop(terminal.BRIEF, None)
        if self._is_complete and self._total:
            self._line.print(f"Finished in {self._line.elapsed}.")
        is_current = self._is_complete and self._needs_report
        is_new = self._is_run and answers.version() not in (None, self._report_version)
        try:
            if is_current or is_new:
                print(answers.describe(self._shell_folder), flush=True)
        finally:  # the output may be a closed pipe
            for text in self._last_words:
                print(text, file=sys.stderr)
            if self._log:
                log, jobs = (answers.shown(path, self._shell_folder) for path in (self._log, Path("logs")))
                print(f"Log: {log}, and each job's under {jobs}/", file=sys.stderr)

    def _advance(self, done: int, total: int) -> None:
        is_milestone = MILESTONES * done // total > MILESTONES * self._done // total
        self._done, self._total, self._is_complete = done, total, done == total
        if is_milestone and not self._is_complete:
            self._line.show()

    def _finish(self, job: RunningJob | None) -> None:
        """Show the warnings of a job on a cluster, which cannot write to this console."""
        if job and job.log and not job.is_local:
            for warning in warnings_in(job.log):
                self._line.print(f"[{job.name}] {warning}")

    def _fail(self, record: Any) -> None:
        """Name a job that has failed. One that can gives its own cause, and a cluster's words are added here."""
        self._has_failure = True
        self._running.pop(record.jobid, None)
        name, _ = _name_and_log(record)
        self._line.print(f"[{name}] failed: {record.rule_msg}" if record.rule_msg else f"[{name}] failed")

    def _pass_on(self, record: logging.LogRecord) -> None:
        """Show a message, unless only the log needs it."""
        text = self._render(record)
        if getattr(record, "comes_last", False):
            self._last_words.append(text)
        elif text.startswith(internals.NOTHING_TO_DO):
            self._is_complete = True
            self._line.print(text)
        elif text.startswith(internals.INTERRUPTED):
            self._is_interrupted = True
            self._line.print(text)
        elif internals.is_routine(text, after_failure=self._has_failure):
            return
        elif text and (record.levelno >= logging.WARNING or not self._is_run):
            self._line.print(text)

    def _status(self) -> str:
        """Say how many jobs are done, and how far the one is that has run longest."""
        status, running = f"{self._done:,} of {self._total:,} jobs done", list(self._running.values())
        if not running:
            return status
        name, log, _ = running[0]
        status += f"; {len(running)} running: {name}"
        return f"{status}, {progress}" if log and (progress := progress_in(log)) else status


def _name_and_log(record: Any) -> tuple[str, Path | None]:
    """Return the name and the first log of the job that a record is about."""
    if not record.log:
        return record.rule_name, None
    log = Path(record.log[0])
    return job_name(log), log
