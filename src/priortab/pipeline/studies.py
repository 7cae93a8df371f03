"""The inputs, settings and targets of the studies' rules."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from priortab.config.studies import NETWORKS, studied
from priortab.models.registry import MODELS
from priortab.pipeline.code import fingerprint
from priortab.pipeline.plan import FOLDER, Plan, Wildcards
from priortab.pipeline.resources import LONGEST_MINUTES, Needs

STUDIES = FOLDER + "/studies"
SCRIPTS = {
    "sweep": "sweep_simulation",
    "removal": "remove_features",
    "umap": "project_samples",
    "top_walk": "ablate_top_walk",
}


class Job(SimpleNamespace):
    """Wildcards that are made here."""

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)


@dataclass(frozen=True)
class StudyPlan:
    """Methods that take `job` are given its wildcards: `experiment`, `study`, and a part's `variant` and `part`."""

    plan: Plan
    needs: Needs

    def tables(self, job: Wildcards) -> list[str]:
        """All that an experiment's studies write."""
        folder = FOLDER.format(experiment=job.experiment)
        return [f"{folder}/{file}" for file in self.plan.config(job).studies.files]

    def parts(self, job: Wildcards) -> list[str]:
        """As for fits: a job for each repeat, or with `job_per_split` for each split."""
        config, limit = self.plan.config(job), self._limit(job)
        folds, folder = config.splits.folds, STUDIES.format(experiment=job.experiment)
        numbers = range(config.splits.repeats * folds)[:limit]
        parts = dict.fromkeys(
            f"{number // folds}.{number % folds}" if config.job_per_split else f"{number // folds}"
            for number in numbers
        )
        models = studied(self.plan.settings, job.experiment, job.study, self.plan.variants(job))
        return [f"{folder}/parts/{job.study}/{model}/{part}" for model in models for part in parts]

    def settings(self, job: Wildcards) -> dict[str, Any]:
        """Those of a fit with no search, and the study's own."""
        config, variant = self.plan.config(job), self.plan.variant(job)
        own = config.studies.chosen[job.study].plain()
        if job.study == "sweep" and variant.model not in NETWORKS:
            own["epochs"] = []
        settings = self.plan.fit_settings(Job(experiment=job.experiment, variant=job.variant)) | {
            "search": {},
            "folds": [int(fold) for fold in job.part.split(".")[1:]],
            "splits": self._limit(job),
            "seeds": config.seeds,
            "study": {key: value for key, value in own.items() if key not in ("models", "splits")},
            "mask": self.plan.settings.masks[variant.mask].plain() if variant.mask else None,
        }
        if job.study == "sweep":
            settings["dataset"] = self.plan.settings.datasets[config.dataset].plain()
            settings["experiment"] = self.plan.cohort_settings(job)["experiment"]
        return dict(sorted(settings.items()))

    def code(self, job: Wildcards) -> str:
        return fingerprint(SCRIPTS[job.study], MODELS[self.plan.variant(job).model].module)

    def memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """Twice a fit's, for the copy of the matrix that lacks the removed features."""
        return 2 * self.needs.fit_memory(wildcards, input, attempt)

    def minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        study = self.plan.config(wildcards).studies.chosen[wildcards.study].plain()
        separations = len(study.get("separation", []))
        fits = (
            2 + separations + len(study.get("noise", [])) + len(study.get("epochs", [])) * max(separations, 1)
        )
        fits += 4 * len(study.get("remove", [])) + study.get("draws", 0)
        # A fit job's time allows for about three fits a split.
        return min(self.needs.fit_minutes(wildcards, input, attempt) * -(-fits // 3), LONGEST_MINUTES)

    def _limit(self, job: Wildcards) -> int | None:
        return 1 if job.study == "umap" else self.plan.config(job).studies.chosen[job.study].splits
