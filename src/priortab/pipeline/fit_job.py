"""From a fit job's files and settings to its Fitter."""

from pathlib import Path
from typing import Any

from priortab.data.arrays import load_arrays
from priortab.data.cohort import Cohort
from priortab.evaluation.fitting import Fitter
from priortab.models.registry import MODELS
from priortab.pipeline.job import job_device
from priortab.runtime.cache import digest, digest_of
from priortab.stages.fitting import make_fitter


def fitter_for(inputs: Any, params: Any, resources: Any) -> Fitter:
    settings = params.settings
    journals = Path(inputs.cohort).with_name("search") / settings["name"] / settings["prior"]
    if settings["search"].get("trials", 1) > 1:
        journals /= _journal_key(
            [inputs.cohort, *inputs.priors, *inputs.references, *inputs.source], settings, params.code
        )
    device = job_device(resources, MODELS[settings["variant"]["model"]].gpu)
    running = {"device": device, "memory_gb": resources.limit_gb, "journals": journals}
    files = [*inputs.priors, *(Path(folder, "effects.safetensors") for folder in inputs.references)]
    knowledge = {name: array for path in files for name, array in load_arrays(path).items()}
    return make_fitter(Cohort.load(inputs.cohort), knowledge, settings, **running)


def _journal_key(paths: list[str], settings: dict[str, Any], code: str) -> str:
    """Trials are reused while the data, code and fixed settings stay the same, however many are asked for."""
    shaping = [settings["variant"], settings["new_treatments"], settings["search"] | {"trials": None}, code]
    return digest_of([shaping, [digest(path) for path in paths]])
