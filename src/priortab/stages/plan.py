"""What an experiment's config asks for: its jobs, and the files that they make."""

from dataclasses import dataclass, replace
from pathlib import Path
from string import Formatter

from priortab.config.cohorts import CohortOverrides, CohortSettings
from priortab.config.datasets import AnyDataset
from priortab.config.decisions import DecisionsConfig
from priortab.config.experiments import ENSEMBLE, SIGNATURE, ExperimentConfig
from priortab.config.masks import WalksMask
from priortab.config.outcomes import CohortConfig
from priortab.config.references import ReferenceConfig
from priortab.config.splits import SplitsConfig
from priortab.config.studies import RepeatedAblationConfig
from priortab.config.variants import Variant
from priortab.data.direction import is_lower_better
from priortab.evaluation.design import FINAL
from priortab.models import specs
from priortab.models.ablated import studied
from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.stages import files
from priortab.stages.values import Call, File, Stored, concatenate, merge


@dataclass(frozen=True)
class Job:
    """An experiment, narrowed by the wildcards of one of its jobs. An analysis has none but `experiment`."""

    settings: Settings
    experiment: str
    variant: str = ""
    prior: str = ""  # real, shuffled or none
    part: str = ""  # a repeat, "2", or one of its folds, "2.4"; the fit on all samples has none
    repeat: str = ""
    study: str = ""
    graph: str = ""
    mask: str = ""
    reference: str = ""

    def at(self, **wildcards: str) -> "Job":
        return replace(self, **wildcards)  # type: ignore[arg-type]

    # Settings

    @property
    def config(self) -> ExperimentConfig:
        return self.settings.experiments[self.experiment]

    @property
    def variants(self) -> dict[str, Variant]:
        return self.settings.variants[self.experiment]

    @property
    def variant_config(self) -> Variant:
        return self.variants[self.variant]

    @property
    def dataset_config(self) -> AnyDataset:
        return self.settings.dataset_of(self.config)

    @property
    def cohort_settings(self) -> dict[str, CohortSettings]:
        """How each of several cohorts differs from the experiment."""
        settings = {}
        for name in self.config.datasets:
            dataset = self.settings.datasets[name]
            overrides = self.config.cohorts.get(name, CohortOverrides())
            settings[name] = CohortSettings(
                origin=dataset.origin,
                identifiers=dataset.identifiers,
                overrides=overrides.given,
                translation=overrides.translation,
            )
        return settings

    @property
    def cohort_config(self) -> CohortConfig:
        return CohortConfig(**self.config.plain(*CohortConfig.model_fields))

    @property
    def splits_config(self) -> SplitsConfig:
        """The keys that decide the splits of one repeat."""
        return SplitsConfig(
            **self.config.splits.plain(*SplitsConfig.model_fields.keys() - {"repeats", "refit"})
        )

    @property
    def decisions(self) -> DecisionsConfig:
        """The keys that turn a saved model's scores into decisions."""
        return DecisionsConfig(**self.config.plain(*DecisionsConfig.model_fields))

    @property
    def lower_is_better(self) -> bool:
        return is_lower_better(self.dataset_config, self.config)

    @property
    def decides_from_fits(self) -> bool:
        """Whether a saved model's cut-off or baseline hazard is made from its held-out scores."""
        return self.config.task_type.is_censored or self.config.cutoff.is_learned

    @property
    def searches(self) -> bool:
        return (
            self.config.search.trials > 1
            and MODELS[self.variant_config.model].uses_features
            and not self.study
        )

    @property
    def references(self) -> list[ReferenceConfig]:
        """The references that this job's variant learns from."""
        can_learn = MODELS[self.variant_config.model].references
        return [reference for reference in self.config.references if reference.learn and can_learn]

    @property
    def dataset_names(self) -> list[str]:
        """All that the datasets are called: their keys, their sources, and their files with each one's folder."""
        names = []
        for name in self.config.datasets:
            dataset = self.settings.datasets[name]
            files = ["/".join(Path(path).parts[-2:]) for path in dataset.paths.values()]
            names += [name, *dataset.source_names, *files]
        return names

    # Models, by name

    @property
    def ensemble(self) -> list[str]:
        return [ENSEMBLE] if ENSEMBLE in self.config.models else []

    @property
    def members(self) -> list[str]:
        return specs.ensemble_members(self.variants)

    @property
    def candidates(self) -> list[str]:
        """The models that can be the best."""
        return specs.candidates(self.variants) + self.ensemble

    @property
    def ranked(self) -> list[str]:
        return specs.ranked(self.config, self.variants)

    @property
    def saved(self) -> list[str]:
        """The models that are fitted on all samples and kept, with the signature last."""
        every = ["naive", *specs.candidates(self.variants), *self.members, *self.ensemble]
        chosen = every if self.config.bundles is None else self.config.bundles
        return [name for name in dict.fromkeys(chosen) if name != SIGNATURE] + specs.signatures(self.config)

    # Parts

    @property
    def repeats(self) -> list[str]:
        return [str(repeat) for repeat in range(self.config.splits.repeats)]

    @property
    def part_repeat(self) -> str:
        """The repeat that this job's splits come from."""
        return self.repeat or self.part.partition(".")[0] or FINAL

    def parts(self, split_limit: int | None = None) -> list[str]:
        """Return a part for each repeat, or with `job_per_split` for each split, among the first so many splits."""
        config, folds = self.config, self.config.splits.folds
        splits = [divmod(number, folds) for number in range(config.splits.repeats * folds)][:split_limit]
        parts = (f"{repeat}.{fold}" if config.job_per_split else f"{repeat}" for repeat, fold in splits)
        return list(dict.fromkeys(parts))

    @property
    def split_limit(self) -> int | None:
        """How many of the experiment's splits this job's ablation uses; None for all."""
        study = self.config.studies.chosen[self.study]
        return study.splits if isinstance(study, RepeatedAblationConfig) else 1

    # Files

    def file(self, name: str, **wildcards: str) -> File:
        """Return one of `files.FILES`. The wildcards that are not given are this job's."""
        return self._file(name, files.FILES[name], wildcards)

    def table(self, name: str, **wildcards: str) -> File:
        return self._file(name, files.table(name), wildcards)

    def _file(self, name: str, stored: Stored, stated: dict[str, str]) -> File:
        keys = [key for _, key, _, _ in Formatter().parse(stored.pattern) if key]
        wildcards = {key: stated[key] if key in stated else getattr(self, key) for key in keys}
        return File(name, stored.pattern.format(**wildcards), stored, wildcards)

    def fits(self, variants: list[str], with_controls: bool = False) -> Call:
        """Return these variants' fits on all splits, as one list. Controls are the fits with a shuffled prior."""
        folders = [
            self.file("fits", variant=name, prior=prior, part=part)
            for name in variants
            for prior in specs.fitted_priors(self.variants[name])
            if with_controls or prior != "shuffled"
            for part in self.parts()
        ]
        return Call(concatenate, lists=folders)

    def bundle(self, model: str) -> File:
        if model in (ENSEMBLE, SIGNATURE):
            return self.file(f"{model}_bundle")
        return self.file("bundle", variant=model)

    def mask_file(self, mask: str, repeat: str) -> File:
        is_walks = isinstance(self.settings.masks[mask], WalksMask)
        return self.file("walks", mask=mask, repeat=repeat) if is_walks else self.file("mask", mask=mask)

    @property
    def mask_files(self) -> list[File]:
        masks = [variant.mask for variant in self.variants.values() if variant.mask]
        return [self.mask_file(mask, repeat) for mask in masks for repeat in self.repeats]

    @property
    def prior_arrays(self) -> Call:
        """The arrays of this job's variant's graph and mask."""
        variant = self.variant_config
        priors = [self.file("aligned_graph", graph=variant.graph)] if variant.graph else []
        priors += [self.mask_file(variant.mask, self.part_repeat)] if variant.mask else []
        return Call(merge, mappings=priors)

    @property
    def graph_files(self) -> dict[str, list[str]]:
        """For each graph in use, the files of its folder that the report shows. Only a variant's is embedded."""
        embedded = [variant.graph for variant in self.variants.values()]
        tables = ["nodes.parquet", "edges.parquet", "summary.tsv", "account.tsv"]
        return {
            graph: [*tables, "embedding_quality.tsv"] if graph in embedded else tables
            for graph in filter(None, [self.config.graph, *embedded])
        }

    def ablation_parts(self, study: str) -> list[File]:
        return [
            self.file("ablation_part", study=study, variant=variant, part=part)
            for variant in studied(self.settings, self.experiment, study, self.variants)
            for part in self.parts(self.at(study=study).split_limit)
        ]
