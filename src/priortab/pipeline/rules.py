"""The inputs, outputs and params of each stage's rule, derived from its declaration."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.pipeline.triggers import contents, fingerprint
from priortab.stages.plan import Job
from priortab.stages.registry import STAGES, arguments, outputs
from priortab.stages.values import files_in, functions_in

Wildcards = Any  # Snakemake's
WILDCARDS = [field.name for field in fields(Job) if field.name != "settings"]


def paths_in(value: object) -> list[str]:
    return [path for file in files_in(value) for path in file.paths]


@dataclass(frozen=True)
class Plan:
    """The stages as Snakemake takes them. Each is named as its rule is."""

    settings: Settings

    def job(self, wildcards: Wildcards) -> Job:
        return Job(self.settings, **dict(wildcards.items()))

    def inputs(self, name: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: paths_in(arguments(STAGES[name], self.job(wildcards)))

    def outputs(self, name: str) -> dict[str, str]:
        from snakemake.io import directory

        any_job = Job(self.settings, **{wildcard: f"{{{wildcard}}}" for wildcard in WILDCARDS})
        return {
            re.sub(r"\W+", "_", key): directory(file.path) if file.stored.is_folder else file.path
            for key, file in outputs(STAGES[name], any_job).items()
        }

    def params(self, name: str) -> Callable[[Wildcards], dict[str, object]]:
        """Describe all that the script needs. Snakemake reruns a job when the text of this changes."""

        def describe(wildcards: Wildcards) -> dict[str, object]:
            job, stage = self.job(wildcards), STAGES[name]
            taken, made = arguments(stage, job), outputs(stage, job)
            functions = [stage.function, *functions_in(taken), *(file.stored.save for file in made.values())]
            models = [*stage.models, *([job.variant_config.model] if job.variant else [])]
            code = {*map(_definition, filter(None, functions)), *(MODELS[model].module for model in models)}
            return {
                "stage": name,
                "arguments": taken,
                "outputs": made,
                "code": fingerprint("run_stage", *sorted(code)),
                "contents": contents(file.path for file in files_in(taken) if file.name.startswith("user_")),
            }

        return describe

    def everywhere(self, wanted: Callable[[Job], object]) -> list[str]:
        """Return the paths of what is wanted of every experiment of the run."""
        return paths_in([wanted(Job(self.settings, name)) for name in self.settings.run])

    def tables(self, *names: str) -> list[str]:
        return self.everywhere(lambda job: [job.table(name) for name in names])


def _definition(function: Callable[..., object]) -> str:
    """Name a function, or a method's class, as the code digest does."""
    return f"{function.__module__}:{function.__qualname__.partition('.')[0]}"
