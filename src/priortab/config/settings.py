"""The whole config, with its defaults filled in and its names checked."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from priortab.config.datasets import AnyDataset, DatasetConfig
from priortab.config.experiments import ExperimentConfig
from priortab.config.masks import GeneSetMask, MaskConfig, RandomMask, WalksMask
from priortab.config.predictions import PredictionConfig
from priortab.config.priors import (
    BUILT_IN_GENE_SETS,
    BUILT_IN_GRAPHS,
    GeneSetsConfig,
    GraphConfig,
    SourceConfig,
    over_built_ins,
)
from priortab.config.references import with_references_named
from priortab.config.section import Name, Section, require


class Config(Section):
    run: list[Name] = Field(default=[])
    """The experiments to run, as in `--config run=[response]`; by default all."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where models are fitted. `auto` looks for a GPU in local runs only."""
    max_memory_gb: PositiveInt = 16
    """The most that one fit may take, or the host's memory if that is less. A search passes over larger trials."""
    nomenclature: Name = "example_hgnc"
    """The HGNC table: the embedded one of July 2024, or `hgnc`, the download that `full.yaml` uses."""
    sources: dict[Name, SourceConfig] = Field(default={})
    """Other addresses or local files for the catalogue's sources, or new sources."""
    graphs: dict[Name, GraphConfig] = Field(default={})
    """Your own graphs, or changes to the built-in ones."""
    gene_sets: dict[Name, GeneSetsConfig] = Field(default={})
    """Your own collections of gene sets, or changes to the built-in ones."""
    masks: dict[Name, MaskConfig] = Field(default={})
    """Masks with other settings than the built-in ones."""
    datasets: dict[Name, DatasetConfig] = Field(default={})
    """The cohorts: your own files, or a `reader` for a public one."""
    models: dict[Name, dict[str, Any]] = Field(default={})
    """Models' settings for all experiments, and variants under new names."""
    experiments: dict[Name, ExperimentConfig] = Field(default={})
    """What to predict from which dataset, and with which models."""
    predictions: dict[Name, PredictionConfig] = Field(default={})
    """New cohorts to score."""

    @model_validator(mode="before")
    @classmethod
    def _name_references(cls, written: Any) -> Any:
        return with_references_named(written) if isinstance(written, dict) else written

    @model_validator(mode="after")
    def _fill_in(self) -> Self:
        self.graphs.update(over_built_ins(self.graphs, BUILT_IN_GRAPHS))
        self.gene_sets.update(over_built_ins(self.gene_sets, BUILT_IN_GENE_SETS))
        built_in = {name: GeneSetMask(gene_sets=name) for name in self.gene_sets}
        self.masks.update({**built_in, "walks": WalksMask(), "random": RandomMask(), **self.masks})
        for name, mask in self.masks.items():
            if isinstance(mask, GeneSetMask):
                require(f"masks.{name}.gene_sets", mask.gene_sets, self.gene_sets)
        for name in self.run:
            require("run", name, self.experiments)
        self.run[:] = dict.fromkeys(self.run or self.experiments)
        for name, experiment in self.experiments.items():
            self.experiments[name] = self._completed(f"experiments.{name}", experiment)
        return self

    def _completed(self, key: str, experiment: ExperimentConfig) -> ExperimentConfig:
        for name in experiment.datasets:
            require(f"{key}.dataset", name, self.datasets)
            if experiment.has_cohorts and self.datasets[name].has_treatments:
                raise ValueError(
                    f'{key}.dataset: "{name}" is a screen, and screens cannot be joined; study one, and name an '
                    "experiment on the other under `references`"
                )
        dataset, stated = self.dataset_of(experiment), experiment.model_fields_set
        filled = (
            {"graph": "core", "mask": "go", "enrichment": ["go", "reactome"]} if dataset.has_genes else {}
        )
        experiment = experiment.model_copy(update={name: filled[name] for name in filled.keys() - stated})
        if experiment.graph == "none":
            experiment = experiment.model_copy(update={"graph": None})
        if experiment.splits.unit != "samples" and not dataset.has_treatments:
            raise ValueError(
                f'{key}.splits.unit: dataset "{experiment.dataset}" has no treatments; remove this key'
            )
        if dataset.has_treatments:
            if isinstance(experiment.signature, int):
                raise ValueError(
                    f"{key}.signature: a screen has none, as each treatment needs its own genes; remove this key"
                )
            experiment = experiment.model_copy(update={"signature": "none"})
        if experiment.graph:
            require(f"{key}.graph", experiment.graph, self.graphs)
        require(f"{key}.mask", experiment.mask, [*self.masks, "none"])
        for name in experiment.enrichment:
            require(f"{key}.enrichment", name, self.gene_sets)
        for reference in experiment.references:
            if reference.experiment:
                require(f"{key}.references", reference.experiment, self.experiments)
        if experiment.transfer and experiment.transfer.experiment:
            require(f"{key}.transfer.source", experiment.transfer.source, self.experiments)
            if set(self.experiments[experiment.transfer.source].datasets) & set(experiment.datasets):
                raise ValueError(
                    f"{key}.transfer.source: its models have seen this dataset's test samples; "
                    "name an experiment on another dataset"
                )
        return experiment

    def dataset_of(self, experiment: ExperimentConfig) -> AnyDataset:
        """Return an experiment's dataset. Of several, the first with human genes, or else any genes, speaks for all."""
        datasets = [self.datasets[name] for name in experiment.datasets]
        return min(datasets, key=lambda dataset: (dataset.identifiers != "hgnc", not dataset.has_genes))

    @property
    def skipped_sources(self) -> set[str]:
        return {name for name, source in self.sources.items() if source.skip}

    @property
    def used_experiments(self) -> list[str]:
        return self.with_earlier(self.run)

    def with_earlier(self, experiments: Iterable[str]) -> list[str]:
        """List these experiments, and those whose saved models or cohorts they learn from."""
        names = list(experiments)
        for name in names:
            experiment = self.experiments[name]
            earlier = [experiment.transfer.experiment if experiment.transfer else None]
            earlier += [reference.experiment for reference in experiment.references]
            names += [other for other in dict.fromkeys(earlier) if other and other not in names]
        return names

    @property
    def used_datasets(self) -> list[str]:
        return sorted(
            {dataset for name in self.used_experiments for dataset in self.experiments[name].datasets}
        )
