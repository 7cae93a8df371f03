"""`snakemake --logger priortab`: progress, warnings and answers on the console, and the rest in the log.

Snakemake finds this package by its name, and imports it for every workflow. So priortab is imported only on use.
"""

from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase

# With any of these options, the user has said what to show, and gets Snakemake's usual output.
OUTPUT_OPTIONS = ("dryrun", "verbose", "quiet", "debug_dag", "printshellcmds", "show_failed_logs")


class LogHandler(LogHandlerBase):
    """Hands Snakemake's log records to priortab's console."""

    writes_to_file = False
    has_filter = False
    has_formatter = False

    def __post_init__(self) -> None:
        from priortab.pipeline.console import Console

        steps_aside = any(getattr(self.common_settings, option) for option in OUTPUT_OPTIONS)
        self.console = None if steps_aside else Console(self.format)

    @property
    def writes_to_stream(self) -> bool:
        return self.console is not None

    @property
    def needs_rulegraph(self) -> bool:
        return self.console is not None

    def emit(self, record: LogRecord) -> None:
        try:
            if self.console:
                self.console.handle(record)
        except Exception:  # it would end the thread that delivers all later records
            self.handleError(record)

    def close(self) -> None:
        console, self.console = self.console, None  # Python closes every handler again when it exits
        if console:
            console.close()
        super().close()
