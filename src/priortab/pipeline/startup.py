"""What happens before any job: the config is checked, and the run is fitted to its host."""

import sys
from collections.abc import Mapping
from typing import Any

from priortab.errors import InputError
from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.pipeline import predictions
from priortab.pipeline.files import Files
from priortab.pipeline.locks import clear_stale_lock
from priortab.pipeline.outdated import mark_outdated, put_aside
from priortab.pipeline.warm import start_jobs_warm
from priortab.stages import validation
from priortab.stages.hardware import host_cores


def check(config: Mapping[str, Any]) -> Settings:
    """The settings, unless a key is wrong or a file is missing."""
    settings = validation.check(config)
    validation.refuse(predictions.problems(settings))
    return settings


def start(config: Mapping[str, Any], workflow: Any) -> Settings:
    """Check the config, clear a killed run's lock, and hold a local run to the host's cores."""
    try:
        settings = check(config)
    except InputError as error:
        sys.exit(f"The run was stopped before any job:\n{error}")
    if workflow.is_main_process:
        clear_stale_lock(is_local(workflow))
        if not workflow.output_settings.dryrun:  # a run with nothing to do never begins its jobs
            mark_outdated(Files(settings))
    if is_local(workflow) and (workflow.resource_settings.cores or 0) > host_cores():
        workflow.register_resource("_cores", host_cores())
    return settings


def begin_jobs(plan: Files, workflow: Any) -> None:
    """Once the folder is locked and there is work: put outdated results aside, and start local jobs warm."""
    jobs = list(workflow.dag.needrun_jobs())
    remade = {str(path) for job in jobs for path in job.output}
    put_aside(plan, remade, {str(path) for job in workflow.dag.jobs for path in job.output} - remade)
    if is_local(workflow):
        fitted = [plan.variant(job.wildcards).model for job in jobs if job.wildcards.get("variant")]
        start_jobs_warm(["torch"] if any(MODELS[model].network for model in fitted) else [])


def is_local(workflow: Any) -> bool:
    """Whether jobs run on this host. A cluster's executor needs --jobs, which sets `nodes`."""
    return workflow.resource_settings.nodes is None and not workflow.remote_exec
