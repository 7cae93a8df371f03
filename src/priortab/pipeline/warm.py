"""Local jobs start as forks of one process that has imported the libraries, which takes most of a small job's time."""

import atexit
import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
from collections.abc import Iterable
from multiprocessing import forkserver
from tempfile import gettempdir
from typing import Any

from snakemake.script import PythonScript

from priortab.stages.hardware import THREAD_VARIABLES

MAX_SOCKET_FOLDER = 70  # bytes; the server listens in the temporary folder, and the path of a socket is short
ALWAYS = [
    "snakemake.iocontainers",
    "anndata",
    "threadpoolctl",
    "priortab.pipeline.job",
    "priortab.pipeline.fit_job",
]


def start_jobs_warm(libraries: Iterable[str]) -> None:
    """From now on. A job is still a process of its own, and one with its own environment starts as ever."""
    if len(os.fsencode(gettempdir())) > MAX_SOCKET_FOLDER:
        return
    context, start_cold = multiprocessing.get_context("forkserver"), PythonScript.execute_script
    # Each fork runs the `snakemake` command's own script again, up to its main guard.
    command = [] if sys.modules["__main__"].__spec__ else ["snakemake.cli"]
    context.set_forkserver_preload([*ALWAYS, "priortab.stages.saving", *command, *libraries])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # each job then takes its own number

    def execute_script(script: Any, path: str, edit: bool = False) -> None:
        if script.conda_env or script.container_img or script.env_modules:
            start_cold(script, path, edit)
            return
        process = context.Process(target=_run, args=(path, os.getcwd()))  # noqa: PTH109
        process.start()
        process.join()
        if process.exitcode:
            raise subprocess.CalledProcessError(process.exitcode, script.rulename)

    PythonScript.execute_script = execute_script
    # Waiting for the server also puts the jobs' CPU time on this process's bill, as `time` shows it.
    atexit.register(forkserver._forkserver._stop)  # type: ignore[attr-defined]


def _run(path: str, folder: str) -> None:
    gc.freeze()  # a collection would otherwise copy every inherited page
    os.chdir(folder)
    sys.argv = [path]
    runpy.run_path(path, run_name="__main__")
