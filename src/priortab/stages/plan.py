"""What each stage of an experiment is given: plain values, and only those that it uses, so that reruns are few."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from priortab.config.experiments import ENSEMBLE, SIGNATURE, ExperimentConfig
from priortab.config.masks import GeneSetMask
from priortab.config.outcomes import CohortConfig
from priortab.config.references import ReferenceConfig
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.direction import is_lower_better
from priortab.models import lineup
from priortab.models.ablated import NETWORKS, studied
from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.stages.sources import source_path

Wildcards = Any  # Snakemake's, or a Job


class Job(SimpleNamespace):
    """Says which job is meant, as wildcards do: by `experiment`, `variant`, `prior`, `study` and `part`."""

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)


@dataclass(frozen=True)
class Plan:
    """A job's `part` is a repeat, "2", or one of its folds, "2.4". The fit on all samples has none."""

    settings: Settings

    def config(self, job: Wildcards) -> ExperimentConfig:
        return self.settings.experiments[job.experiment]

    def variants(self, job: Wildcards) -> dict[str, Variant]:
        return self.settings.variants[job.experiment]

    def variant(self, job: Wildcards) -> Variant:
        return self.variants(job)[job.variant]

    def ranked(self, job: Wildcards) -> list[str]:
        return lineup.ranked(self.config(job), self.variants(job))

    def ensemble(self, job: Wildcards) -> list[str]:
        return [ENSEMBLE] if ENSEMBLE in self.config(job).models else []

    def saved(self, job: Wildcards) -> list[str]:
        """The models that are fitted on all samples, and kept."""
        chosen, variants = self.config(job).bundles, self.variants(job)
        every = ["naive", *lineup.contenders(variants), *lineup.members(variants), *self.ensemble(job)]
        return [name for name in dict.fromkeys(every if chosen is None else chosen) if name != SIGNATURE]

    def signatures(self, job: Wildcards) -> list[str]:
        return lineup.signatures(self.config(job))

    def signature_settings(self, job: Wildcards) -> dict[str, Any]:
        config = self.config(job)
        return {
            "by_batch": config.splits.method == "by_batch",
            "decisions": self.decision_settings(job),
            "size": config.signature if isinstance(config.signature, int) else None,
        }

    def references(self, job: Wildcards) -> list[ReferenceConfig]:
        """Those that a variant is given."""
        return self.config(job).references if MODELS[self.variant(job).model].references else []

    def reference_settings(self, job: Wildcards) -> dict[str, Any]:
        """The entry, and the keys that name the patients of this cohort and of the reference's."""
        reference = next(each for each in self.config(job).references if each.name == job.reference)
        other = reference.experiment and self._about_samples(Job(experiment=reference.experiment))
        return {"other": other, "own": self._about_samples(job), "reference": reference.plain()}

    def _about_samples(self, job: Wildcards) -> dict[str, Any]:
        return self.cohort_settings(job)["experiment"] | {"identifiers": "none"}

    def named_masks(self, job: Wildcards) -> dict[str, str]:
        """For each ranked variant whose units are gene sets, its mask."""
        masks = {name: self.variants(job)[name].mask for name in self.ranked(job)}
        return {name: mask for name, mask in masks.items() if mask and self.library_of(mask)}

    def library_of(self, mask: str) -> list[str]:
        """The collection of gene sets behind a mask, if there is one."""
        config = self.settings.masks[mask]
        return [config.gene_sets] if isinstance(config, GeneSetMask) else []

    def nomenclature(self, job: Wildcards) -> list[str]:
        has_genes = self.settings.datasets[self.config(job).dataset].has_genes
        return [source_path(self.settings, self.settings.nomenclature)] if has_genes else []

    def cohort_settings(self, job: Wildcards) -> dict[str, Any]:
        config = self.config(job)
        return {
            "experiment": config.plain(*CohortConfig.model_fields),
            "origin": self.settings.datasets[config.dataset].origin,
        }

    def split_settings(self, job: Wildcards) -> dict[str, Any]:
        return self.config(job).splits.plain(*SplitsConfig.model_fields.keys() - {"repeats", "refit"})

    def fit_settings(self, job: Wildcards) -> dict[str, Any]:
        config, variant = self.config(job), self.variant(job)
        settings = {
            "name": job.variant,
            "new_treatments": config.splits.unit == "treatments",
            "prior": job.get("prior", lineup.priors(variant)[0]),
            "search": config.search.plain() if config.search.trials > 1 and variant.model != "naive" else {},
            # A graph or mask reaches a fit as its input, and a control is a fit of its own.
            "variant": variant.plain(*Variant.model_fields.keys() - {"graph", "mask", "control"}),
        }
        if job.get("part"):
            is_ranked = job.variant in self.ranked(job) and job.prior != "shuffled"
            settings |= {"folds": _folds(job), "ranked": is_ranked, "seeds": config.seeds}
            # With its settings given, a model makes no inner fits by itself.
            if self.decides_from_fits(job) and (variant.settings or settings["search"]):
                settings["inner_scores"] = True
        return dict(sorted(settings.items()))

    def memory_settings(self, job: Wildcards, limit_gb: float) -> dict[str, Any]:
        """A model that starts from a bundle is as large as that one, which has already been held."""
        saved, variants = self.saved(job), self.variants(job)
        return {
            "limit_gb": limit_gb,
            "saved": saved + lineup.members(variants) if ENSEMBLE in saved else saved,
            "searches": self.config(job).search.trials > 1,
            "splits": self.split_settings(job),
            "variants": {name: each.plain() for name, each in variants.items() if not each.start_from},
        }

    def about_training(self, job: Wildcards) -> dict[str, Any]:
        """What a bundle says of its experiment."""
        config = self.config(job)
        about = config.plain("description", *CohortConfig.model_fields) | self._direction(job)
        about |= self.settings.datasets[config.dataset].plain("identifiers", "assume_human")
        return dict(sorted((about | {"experiment": job.experiment}).items()))

    def score_settings(self, job: Wildcards) -> dict[str, Any]:
        ranks_only = [name for name, each in self.variants(job).items() if MODELS[each.model].ranks_only]
        return {"decisions": self.decision_settings(job) | self._direction(job), "ranks_only": ranks_only}

    def decision_settings(self, job: Wildcards) -> dict[str, Any]:
        return self.config(job).plain("cutoff", "horizon")

    def decides_from_fits(self, job: Wildcards) -> bool:
        """Whether a saved model's cut-off or baseline hazard is made from its held-out scores."""
        return self.config(job).task == "survival" or self.config(job).cutoff.is_learned

    def _direction(self, job: Wildcards) -> dict[str, Any]:
        config = self.config(job)
        return {"lower_is_better": is_lower_better(self.settings.datasets[config.dataset], config)}

    def comparison_settings(self, job: Wildcards) -> dict[str, Any]:
        contenders = lineup.contenders(self.variants(job)) + self.ensemble(job)
        splits = self.config(job).splits
        return {
            "best": lineup.leading(contenders),
            "by_batch": splits.method == "by_batch",
            "contenders": contenders,
            "unit": splits.unit,
            "without_prior": lineup.without_prior(self.variants(job)),
        }

    def ablation_parts(self, job: Wildcards) -> list[Job]:
        """As for fits: a job for each model and repeat, or with `job_per_split` for each split."""
        config = self.config(job)
        folds = config.splits.folds
        parts = dict.fromkeys(
            f"{number // folds}.{number % folds}" if config.job_per_split else f"{number // folds}"
            for number in range(config.splits.repeats * folds)[: self._ablated_splits(job)]
        )
        return [
            Job(experiment=job.experiment, study=job.study, variant=variant, part=part)
            for variant in studied(self.settings, job.experiment, job.study, self.variants(job))
            for part in parts
        ]

    def ablation_settings(self, job: Wildcards) -> dict[str, Any]:
        """Those of a fit with no search, and the ablation's own."""
        config, variant = self.config(job), self.variant(job)
        own = config.studies.chosen[job.study].plain()
        if job.study == "sweep" and variant.model not in NETWORKS:
            own["epochs"] = []
        settings = self.fit_settings(Job(experiment=job.experiment, variant=job.variant)) | {
            "search": {},
            "folds": _folds(job),
            "splits": self._ablated_splits(job),
            "seeds": config.seeds,
            "study": {key: value for key, value in own.items() if key not in ("models", "splits")},
            "mask": self.settings.masks[variant.mask].plain() if variant.mask else None,
        }
        if job.study == "sweep":
            settings["dataset"] = self.settings.datasets[config.dataset].plain()
            settings["experiment"] = self.cohort_settings(job)["experiment"]
        return dict(sorted(settings.items()))

    def _ablated_splits(self, job: Wildcards) -> int | None:
        return 1 if job.study == "umap" else self.config(job).studies.chosen[job.study].splits


def _folds(job: Wildcards) -> list[int]:
    return [int(fold) for fold in job.part.split(".")[1:]]
