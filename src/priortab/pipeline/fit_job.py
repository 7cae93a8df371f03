"""From a fit job's files and settings to its Fitter."""

import hashlib
import json
from pathlib import Path
from typing import Any

from priortab.evaluation.fitting import Fitter
from priortab.pipeline.hardware import device_for


def fitter_for(inputs: Any, params: Any, resources: Any) -> Fitter:
    settings = params.settings
    journals = Path(inputs.cohort).with_name("search") / settings["name"] / settings["prior"]
    if settings["search"].get("trials", 1) > 1:
        journals /= _journal_key([inputs.cohort, *inputs.priors, *inputs.source], settings, params.code)
    running = {"device": device_for(resources.gpu), "memory_gb": resources.limit_gb, "journals": journals}
    fitter = Fitter.from_files(inputs.cohort, list(inputs.priors), settings, **running)
    for bundle in inputs.source:
        from priortab.prediction.seen import refuse_seen  # few jobs need the readers that it imports

        refuse_seen(fitter.cohort, bundle)
    return fitter


def _journal_key(paths: list[str], settings: dict[str, Any], code: str) -> str:
    """Trials are reused while the data, code and fixed settings stay the same, however many are asked for."""
    shaping = [settings["variant"], settings["new_treatments"], settings["search"] | {"trials": None}, code]
    digest = hashlib.sha256(json.dumps(shaping, sort_keys=True).encode())
    for file in (file for path in map(Path, paths) for file in (path, *sorted(path.rglob("*")))):
        if file.is_file() and not file.name.startswith("."):
            with file.open("rb") as opened:
                digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()[:16]
