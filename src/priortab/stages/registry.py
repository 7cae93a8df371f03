"""All stages, and what follows from their declarations: arguments, producers and an experiment's tables."""

import inspect
import pkgutil
from importlib import import_module

import pandas as pd

from priortab.config.masks import WalksMask
from priortab.data.cohort import Cohort
from priortab.errors import suggestion
from priortab.prediction.references import AlignedReference
from priortab.stages import analyses
from priortab.stages.inputs import INPUTS
from priortab.stages.plan import Job
from priortab.stages.stage import STAGES, Stage
from priortab.stages.values import Call, File, files_in

# Importing a module declares its stages.
for _module in ("cohorts", "priors", "fitting", "saving"):
    import_module(f"priortab.stages.{_module}")
for _found in pkgutil.iter_modules(analyses.__path__):
    import_module(f"{analyses.__name__}.{_found.name}")

# An analysis is a stage with tables in stages/analyses/. It runs once for each experiment.
ANALYSES = [
    stage
    for stage in STAGES.values()
    if stage.tables and stage.function.__module__.startswith(analyses.__name__)
]
PRODUCERS = {name: stage for stage in STAGES.values() for name in (*stage.tables, *stage.outputs)}


def arguments(stage: Stage, job: Job) -> dict[str, object]:
    """Describe the arguments of a stage's function for one job, without reading any file."""
    described = {}
    for name in inspect.signature(stage.function).parameters:
        if describe := stage.inputs.get(name) or INPUTS.get(name):
            described[name] = describe(job)
        elif name in PRODUCERS:
            described[name] = outputs(PRODUCERS[name], job)[name]
        else:
            hint = suggestion(name, [*stage.inputs, *INPUTS, *PRODUCERS])
            raise TypeError(f'the stage {stage.name} asks for "{name}", which is no input or table; {hint}')
    return described


def outputs(stage: Stage, job: Job) -> dict[str, File]:
    return {name: job.file(name) for name in stage.outputs} | {name: job.table(name) for name in stage.tables}


def upstream(value: object, job: Job) -> dict[str, tuple[File, dict[str, object]]]:
    """Return every file that a value is made from, by path, with the arguments of the stage that makes it."""
    found: dict[str, tuple[File, dict[str, object]]] = {}
    pending = files_in(value)
    while pending:
        if (file := pending.pop()).path not in found:
            stage = PRODUCERS.get(file.name)
            found[file.path] = file, arguments(stage, Job(job.settings, **file.wildcards)) if stage else {}
            pending += files_in(found[file.path][1])
    return found


def analyses_of(job: Job) -> list[Stage]:
    return [stage for stage in ANALYSES if stage.when(job)]


def experiment_tables(job: Job) -> dict[str, File | Call]:
    """Return all tables of an experiment by name: those of `study`'s result, which the report is written from."""
    tables: dict[str, File | Call] = {"account": job.table("account")}
    tables |= {name: job.table(name) for stage in analyses_of(job) for name in stage.tables}
    tables["features"] = Call(features_of, cohort=job.file("cohort"))
    if transfer := job.config.transfer:
        tables["source_features"] = Call(features_of, cohort=job.file("cohort", experiment=transfer.source))
    for mask in (variant.mask for variant in job.variants.values() if variant.mask):
        if not isinstance(job.settings.masks[mask], WalksMask):
            tables[f"masks/{mask}.account"] = job.table("masks/{mask}.account", mask=mask)
    for reference in job.config.references:
        file = job.file("reference", reference=reference.name)
        tables[f"references/{reference.name}/about"] = Call(AlignedReference.table, self=file)
    return tables


def features_of(cohort: Cohort) -> pd.DataFrame:
    return cohort.features
