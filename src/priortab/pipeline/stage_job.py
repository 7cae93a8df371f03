"""Runs one stage as a job of the workflow: load its inputs, call it, and save its outputs."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from priortab.models.registry import MODELS
from priortab.pipeline.job import job_device, warn
from priortab.runtime.cache import digest, digest_of
from priortab.stages.registry import STAGES
from priortab.stages.values import Call, File, files_in, resolve


def run_stage(params: Mapping[str, Any], resources: Any) -> None:
    """Load a stage's arguments, call it, and save its outputs. `params` are those of `Plan.params`."""
    stage, values = STAGES[params["stage"]], resolve(params["arguments"], File.load, {})
    if fitter := values.get("fitter"):
        values["fitter"] = replace(
            fitter,
            device=job_device(resources, MODELS[fitter.variant.model].gpu),
            memory_gb=resources.limit_gb,
            journals=_journals(params["arguments"]["fitter"], params["code"]),
        )
    made = stage.run(values)
    for name, file in params["outputs"].items():
        file.save(made[name])
    warn(stage.warnings(made) if stage.warnings else [])


def _journals(fitter: Call, code: str) -> Path | None:
    """Name a search's journals, so that trials are reused until the data, code or fixed settings change."""
    arguments: Mapping[str, Any] = fitter.arguments
    if arguments["search"].trials == 1:
        return None
    settings = {**arguments, "search": arguments["search"].model_copy(update={"trials": None})}
    key = digest_of([repr(settings), code, [digest(file.path) for file in files_in(fitter)]])
    return Path(arguments["cohort"].path).with_name("search") / arguments["name"] / arguments["prior"] / key
