"""What happens before any job: the config is checked, and the run is fitted to its host."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from priortab.config.loading import load_settings
from priortab.config.settings import Settings
from priortab.errors import InputError
from priortab.pipeline import datasets, graphs, predictions
from priortab.pipeline.hardware import host_cores
from priortab.pipeline.locks import clear_stale_lock


def check(config: Mapping[str, Any]) -> Settings:
    """The settings, unless a key is wrong or a file is missing."""
    settings = load_settings(config)
    problems = datasets.problems(settings, settings.used_datasets) + graphs.problems(settings)
    problems += predictions.problems(settings)
    problems += [
        f"models.{name}.start_from: {variant.start_from} is not a saved model; name a bundle's folder"
        for variants in settings.variants.values()
        for name, variant in variants.items()
        if variant.start_from and not variant.start_from.startswith("results/")
        if not Path(variant.start_from, "bundle.json").is_file()
    ]
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    return settings


def start(config: Mapping[str, Any], workflow: Any) -> Settings:
    """Check the config, clear a killed run's lock, and hold a local run to the host's cores."""
    try:
        settings = check(config)
    except InputError as error:
        sys.exit(f"The run was stopped before any job:\n{error}")
    if workflow.is_main_process:
        clear_stale_lock(is_local(workflow))
    if is_local(workflow) and (workflow.resource_settings.cores or 0) > host_cores():
        workflow.register_resource("_cores", host_cores())
    return settings


def is_local(workflow: Any) -> bool:
    """Whether jobs run on this host. A cluster's executor needs --jobs, which sets `nodes`."""
    return workflow.resource_settings.nodes is None and not workflow.remote_exec
