"""Everything that priortab assumes of Snakemake beyond its documented interface.

Snakemake has no supported way to do these things from a Snakefile. If a later version changes one, the run says so
in one line and goes on without it. tests/pipeline/test_internals.py tries each against the installed version.
"""

import logging
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, wraps
from inspect import signature
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

STATE = Path(".snakemake")
LOCK_FILES = "locks/*.lock"  # within STATE
SCRIPT_IMPORTS = ["snakemake.iocontainers"]  # what the preamble of a rule's script loads
LOGGER = "snakemake.logging"
NOTHING_TO_DO = "Nothing to be done"
INTERRUPTED = "Terminating processes on user request"

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Host:
    """How Snakemake was started. The defaults assume least."""

    is_local: bool = False  # whether jobs run on this host
    is_module: bool = False  # whether another workflow has imported the rules
    uses_conda: bool = False
    is_main_process: bool = False  # and not one that a cluster started for a job
    is_dry_run: bool = True


@dataclass(frozen=True)
class PlannedJob:
    """A job that the targets need, whether or not it is done."""

    inputs: frozenset[str]
    outputs: frozenset[str]
    logs: frozenset[str]
    wildcards: dict[str, str]
    is_pending: bool
    has_failed: bool


def _optional(
    consequence: str, default: Any = None
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Have a function return `default` where Snakemake is not as it assumes."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def attempt(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            try:
                return function(*arguments, **keywords)
            except (AttributeError, ImportError, LookupError, TypeError) as error:
                _warn_once(consequence, str(error))
                return default

        return attempt

    return decorate


@cache
def _warn_once(consequence: str, cause: str) -> None:
    remedy = "Installing priortab again brings a version that is"
    print(f"This Snakemake is not supported ({cause}), so {consequence}. {remedy}.", file=sys.stderr)


def log_file() -> Path | None:
    """Return the file that has all of Snakemake's output for this run."""
    files = (each for each in logging.getLogger(LOGGER).handlers if isinstance(each, logging.FileHandler))
    return next((Path(file.baseFilename) for file in files), None)


def is_routine(message: str, after_failure: bool) -> bool:
    """Test whether a message of Snakemake's says nothing new. Some only repeat that a job has failed."""
    repeats = ("Exiting because a job execution failed", "At least one job did not complete successfully")
    if after_failure and any(text in message for text in repeats):
        return True
    return message.startswith(
        ("Assuming unrestricted shared filesystem", "RuleException:\nCalledProcessError")
    )


@_optional("jobs start plainly, and `device: auto` uses no GPU", Host())
def describe_start(workflow: Any) -> Host:
    """Return how Snakemake was started."""
    return Host(
        # The executor is not known yet. A cluster's needs --jobs, which sets `nodes`.
        is_local=workflow.resource_settings.nodes is None and not workflow.remote_exec,
        is_module=not workflow.modifier.is_main_snakefile(),
        uses_conda=any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method),
        is_main_process=workflow.is_main_process,
        is_dry_run=workflow.output_settings.dryrun,
    )


@_optional("a module's `prefix` is not noticed", False)
def has_prefix(workflow: Any) -> bool:
    """Test whether an importing workflow moves the module's paths."""
    return bool(workflow.modifier.modify_path("results/file") != "results/file")


@_optional("a run with --jobs is not held to this host's memory", False)
def executes_locally(workflow: Any) -> bool:
    """Test whether jobs run on this host, once the executor is known."""
    return bool(workflow.local_exec)


@_optional("replaced models are not moved to results/outdated/, and failures are not summed up", [])
def planned_jobs(workflow: Any) -> list[PlannedJob]:
    """Return the jobs of a run that has begun."""
    pending = set(workflow.dag.needrun_jobs())
    failed_logs = {str(log) for job in workflow.scheduler.failed for log in job.log}  # a job may be a group
    return [
        PlannedJob(
            inputs=frozenset(map(str, job.input)),
            outputs=frozenset(map(str, job.output)),
            logs=frozenset(map(str, job.log)),
            wildcards=dict(job.wildcards.items()),
            is_pending=job in pending,
            has_failed=not failed_logs.isdisjoint(map(str, job.log)),
        )
        for job in workflow.dag.jobs
    ]


@_optional("the run is not held to this host's cores and memory; give --cores and --resources")
def limit_resources(workflow: Any, cores: int, defaults: Mapping[str, int]) -> None:
    """Allow at most so many cores, and the `defaults` of resources that --resources does not name."""
    if (workflow.resource_settings.cores or 0) > cores:
        workflow.register_resource("_cores", cores)
    for name, limit in defaults.items():
        if name not in workflow.global_resources:
            workflow.register_resource(name, limit)
            if workflow.scheduler:  # one that has started counts only the resources that it began with
                workflow.scheduler.global_resources[name] = limit


@_optional("scheduling many jobs takes a core")
def drop_rate_limit(workflow: Any) -> None:
    """Drop the default limit of 100 jobs a second, which no run reaches and no option turns off.

    Under any limit, each job that ends makes the scheduler go over all ready jobs once more in every second.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


@_optional("a default `gpu_model` also reaches jobs that use no GPU", ())
def defined_rules(workflow: Any) -> tuple[Any, ...]:
    """Return the rules that have been defined so far."""
    return tuple(workflow.rules)


@_optional("a default `gpu_model` also reaches jobs that use no GPU")
def clear_gpu_model(workflow: Any, except_rules: Iterable[Any]) -> None:
    """Unset `gpu_model` for rules without a GPU, as Slurm's executor would ask for one for them."""
    skipped = set(map(id, except_rules))
    for rule in workflow.rules:
        if id(rule) not in skipped and rule.resources.get("gpu") in (None, 0):
            rule.resources["gpu_model"] = None


@_optional("the module keeps no record of its runs, and does not move replaced models to results/outdated/")
def register_module_hooks(workflow: Any, hooks: Mapping[str, Callable[[], None]]) -> None:
    """Have a module's hooks, such as `onstart`, called before the main Snakefile's, which alone Snakemake calls."""
    if vars(workflow).get("has_priortab_hooks"):  # each `use rule` reads the module again
        return
    workflow.has_priortab_hooks = True
    for name, hook in hooks.items():
        _prepend_hook(workflow, name, hook)


def _prepend_hook(workflow: Any, name: str, module_hook: Callable[[], None]) -> None:
    register, main_hook = getattr(workflow, name), getattr(workflow, f"_{name}")
    is_main_snakefile = type(workflow.modifier).is_main_snakefile

    def call_both(log: Any) -> None:
        module_hook()
        main_hook(log)

    def register_later_hook(hook: Callable[[Any], None]) -> None:
        nonlocal main_hook
        register(hook)
        if is_main_snakefile(workflow.modifier):
            main_hook = hook
            setattr(workflow, f"_{name}", call_both)

    setattr(workflow, f"_{name}", call_both)
    setattr(workflow, name, register_later_hook)


@_optional("each job starts a new Python, which is slower")
def run_scripts_with(run_script: Callable[[str], int | None]) -> None:
    """Have `run_script`, which returns an exit status, run the Python scripts that have no environment."""
    from snakemake.script import PythonScript

    start_plainly = PythonScript.execute_script
    signature(start_plainly).bind("script", "path", edit=False)

    def execute_script(script: Any, *arguments: Any, **keywords: Any) -> None:
        if _has_environment(script) or len(arguments) != 1 or any(keywords.values()):
            start_plainly(script, *arguments, **keywords)
        elif status := run_script(arguments[0]):
            raise subprocess.CalledProcessError(status, arguments[0])

    PythonScript.execute_script = execute_script


@_optional("each job starts a new Python, which is slower", True)
def _has_environment(script: Any) -> bool:
    return bool(script.conda_env or script.container_img or script.env_modules)
