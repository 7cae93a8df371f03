"""Each experiment rule's inputs and settings. A job is given only what it uses, so that nothing reruns needlessly."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from priortab.config import lineup
from priortab.config.experiments import ENSEMBLE, ExperimentConfig
from priortab.config.masks import GeneSetMask, WalksMask
from priortab.config.outcomes import CohortConfig
from priortab.config.settings import Settings
from priortab.config.variants import Variant
from priortab.models.registry import MODELS
from priortab.pipeline.code import fingerprint
from priortab.pipeline.sources import source_path

FOLDER = "results/experiments/{experiment}"
Wildcards = Any


@dataclass(frozen=True)
class Plan:
    """Methods that take `job` are given its wildcards. A `part` is a repeat, "2", or one of its folds, "2.4"."""

    settings: Settings

    def config(self, job: Wildcards) -> ExperimentConfig:
        return self.settings.experiments[job.experiment]

    def variants(self, job: Wildcards) -> dict[str, Variant]:
        return self.settings.variants[job.experiment]

    def variant(self, job: Wildcards) -> Variant:
        return self.variants(job)[job.variant]

    def dataset(self, job: Wildcards) -> str:
        return f"results/datasets/{self.config(job).dataset}.h5ad"

    def cohort_graph(self, job: Wildcards) -> list[str]:
        graph = self.config(job).graph
        return [
            f"results/graphs/{graph}/{name}.parquet" for name in ("nodes", "edges", "drug_names") if graph
        ]

    def cohort_settings(self, job: Wildcards) -> dict[str, Any]:
        config = self.config(job)
        return {
            "experiment": config.plain(*CohortConfig.model_fields),
            "origin": self.settings.datasets[config.dataset].origin,
        }

    def split_settings(self, job: Wildcards) -> dict[str, Any]:
        keys = ("method", "unit", "folds", "test", "validation", "seed")
        return self.config(job).splits.plain(*keys)

    def mask_library(self, job: Wildcards) -> list[str]:
        mask = self.settings.masks[job.mask]
        return [f"results/gene_sets/{mask.gene_sets}.gmt"] if isinstance(mask, GeneSetMask) else []

    def all_splits(self, job: Wildcards) -> list[str]:
        return [
            f"{_folder(job)}/splits/{repeat}.safetensors" for repeat in range(self.config(job).splits.repeats)
        ]

    def fit_inputs(self, job: Wildcards) -> dict[str, Any]:
        """For `fit`, and for `refit`, which has no part."""
        variant, folder, repeat = self.variant(job), _folder(job), job.get("part", "final").split(".")[0]
        priors = [f"{folder}/graphs/{variant.graph}.safetensors"] if variant.graph else []
        priors += [self._mask_file(job, variant.mask, repeat)] if variant.mask else []
        inputs = {
            "cohort": f"{folder}/cohort",
            "splits": f"{folder}/splits/{repeat}.safetensors",
            "priors": priors,
        }
        return inputs | {"source": [variant.start_from] if variant.start_from else []}

    def fit_settings(self, job: Wildcards) -> dict[str, Any]:
        config, variant = self.config(job), self.variant(job)
        settings = {
            "name": job.variant,
            "new_treatments": config.splits.unit == "treatments",
            "prior": job.get("prior", lineup.priors(variant)[0]),
            "search": config.search.plain() if config.search.trials > 1 and variant.model != "naive" else {},
            "variant": variant.plain(
                "model", "settings", "top_features", "train_share", "inputs", "start_from"
            ),
        }
        if job.get("part"):
            is_ranked = job.variant in lineup.ranked(config, self.variants(job)) and job.prior != "shuffled"
            folds = [int(fold) for fold in job.part.split(".")[1:]]
            settings |= {"folds": folds, "ranked": is_ranked, "seeds": config.seeds}
        return dict(sorted(settings.items()))

    def nomenclature(self, job: Wildcards) -> list[str]:
        has_genes = self.settings.datasets[self.config(job).dataset].has_genes
        return [source_path(self.settings, self.settings.nomenclature)] if has_genes else []

    def about_training(self, job: Wildcards) -> dict[str, Any]:
        """What a bundle says of its experiment."""
        config = self.config(job)
        about = config.plain("description", *CohortConfig.model_fields)
        about |= self.settings.datasets[config.dataset].plain(
            "identifiers", "assume_human", "lower_is_better"
        )
        return dict(sorted((about | {"experiment": job.experiment}).items()))

    def fit_code(self, job: Wildcards) -> str:
        return fingerprint("fit" if job.get("part") else "refit", MODELS[self.variant(job).model].module)

    def fits(self, job: Wildcards, names: list[str], controls: bool = False) -> list[str]:
        config, variants = self.config(job), self.variants(job)
        folds = [f".{fold}" for fold in range(config.splits.folds)] if config.job_per_split else [""]
        return [
            f"{_folder(job)}/fits/{name}/{prior}/{repeat}{fold}"
            for name in names
            for prior in lineup.priors(variants[name])[: None if controls else 1]
            for repeat in range(config.splits.repeats)
            for fold in folds
        ]

    def all_fits(self, job: Wildcards) -> list[str]:
        ensemble = [f"{_folder(job)}/ensemble"] * (ENSEMBLE in self.config(job).models)
        return self.fits(job, list(self.variants(job)), controls=True) + ensemble

    def member_fits(self, job: Wildcards) -> list[str]:
        return self.fits(job, lineup.members(self.variants(job)))

    def member_bundles(self, job: Wildcards) -> list[str]:
        return [f"{_folder(job)}/models/{name}" for name in lineup.members(self.variants(job))]

    def ranked_fits(self, job: Wildcards) -> list[str]:
        return self.fits(job, lineup.ranked(self.config(job), self.variants(job)))

    def named_units(self, job: Wildcards) -> dict[str, str]:
        """For each ranked variant whose units are gene sets, the file that names them."""
        masks = {
            name: self.variants(job)[name].mask
            for name in lineup.ranked(self.config(job), self.variants(job))
        }
        return {
            name: f"{_folder(job)}/masks/{mask}.tsv"
            for name, mask in masks.items()
            if mask and isinstance(self.settings.masks[mask], GeneSetMask)
        }

    def score_settings(self, job: Wildcards) -> dict[str, Any]:
        return {"lower_is_better": self.settings.datasets[self.config(job).dataset].lower_is_better}

    def comparison_settings(self, job: Wildcards) -> dict[str, Any]:
        contenders = lineup.contenders(self.variants(job)) + [ENSEMBLE] * (
            ENSEMBLE in self.config(job).models
        )
        return {"contenders": contenders, "unit": self.config(job).splits.unit}

    def libraries(self, job: Wildcards) -> list[str]:
        return [f"results/gene_sets/{name}.gmt" for name in self.config(job).enrichment]

    def all_masks(self, job: Wildcards) -> list[str]:
        masks = {variant.mask for variant in self.variants(job).values() if variant.mask}
        repeats = range(self.config(job).splits.repeats)
        return sorted({self._mask_file(job, mask, str(repeat)) for mask in masks for repeat in repeats})

    def bundles(self, job: Wildcards) -> list[str]:
        config = self.config(job)
        variants = self.variants(job)
        every = ["naive", *dict.fromkeys(lineup.contenders(variants) + lineup.members(variants))]
        every += [ENSEMBLE] * (ENSEMBLE in config.models)
        return [
            f"{_folder(job)}/models/{name}" for name in (every if config.bundles is None else config.bundles)
        ]

    def everywhere(self, files: Callable[[Wildcards], list[str]]) -> list[str]:
        """The `files` of every experiment of the run."""
        return [file for name in self.settings.run for file in files(SimpleNamespace(experiment=name))]

    def _mask_file(self, job: Wildcards, mask: str, repeat: str) -> str:
        is_walks = isinstance(self.settings.masks[mask], WalksMask)
        return f"{_folder(job)}/{f'walks/{mask}/{repeat}' if is_walks else f'masks/{mask}'}.safetensors"


def _folder(job: Wildcards) -> str:
    return FOLDER.format(experiment=job.experiment)
