"""Local jobs start as forks of one process that has imported the libraries, which takes most of a small job's time."""

import atexit
import gc
import multiprocessing
import os
import runpy
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing import connection, forkserver
from pathlib import Path
from tempfile import gettempdir

from priortab.pipeline import internals
from priortab.runtime.hardware import THREAD_VARIABLES

MAX_SOCKET_FOLDER = 70  # bytes; the server listens in the temporary folder, and the path of a socket is short
PRELOADED = [
    *internals.SCRIPT_IMPORTS,
    "anndata",
    "pyarrow.dataset",
    "threadpoolctl",
    "priortab.pipeline.stage_job",
]
PRELOAD_VARIABLE = "PRIORTAB_PRELOAD"
CONTEXT = multiprocessing.get_context("forkserver")
# Starting a process collects the status of those that have ended. Of two threads that do so, one would read 255.
_STATUS = threading.Lock()


def start_jobs_warm(libraries: Iterable[str]) -> None:
    """Fork later jobs from a process that has imported these libraries, unless they have an environment."""
    if len(os.fsencode(gettempdir())) > MAX_SOCKET_FOLDER:
        return
    # Each fork runs the `snakemake` command's own script again, up to its main guard.
    command = [] if sys.modules["__main__"].__spec__ else ["snakemake.cli"]
    os.environ[PRELOAD_VARIABLE] = " ".join([*PRELOADED, *command, *libraries])
    CONTEXT.set_forkserver_preload(["priortab.pipeline.preload"])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # each job then takes its own number
    internals.run_scripts_with(run_forked)
    # Waiting for the server also puts the jobs' CPU time on this process's bill, as `time` shows it.
    with suppress(AttributeError):
        atexit.register(forkserver._forkserver._stop)  # type: ignore[attr-defined]


def run_forked(path: str) -> int | None:
    """Run a script, from any thread, and return its exit status."""
    process = CONTEXT.Process(target=_run, args=(path, str(Path.cwd())))
    with _STATUS:
        process.start()
    connection.wait([process.sentinel])
    with _STATUS:
        process.join()
    return process.exitcode


def _run(path: str, folder: str) -> None:
    gc.freeze()  # a collection would otherwise copy every inherited page
    os.chdir(folder)
    sys.argv = [path]
    runpy.run_path(path, run_name="__main__")
