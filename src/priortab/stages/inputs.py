"""The stages before any fit, run in this process: datasets, graphs, gene sets, cohorts and splits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.config.training import TrainingConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.splits import Split
from priortab.evaluation.design import FINAL, split_cohort
from priortab.io.account import Account
from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.prediction.training import TrainingMetadata
from priortab.priors.cohorts import make_cohort
from priortab.priors.graph import Graph
from priortab.runtime.cache import cache_path
from priortab.runtime.gpus import device_for, may_use_gpu
from priortab.runtime.hardware import memory_limit
from priortab.sources.cohorts.registry import build_dataset
from priortab.stages import readings
from priortab.stages.embeddings import CHECKPOINT, embed_graph, evaluate_embedding
from priortab.stages.graphs import assemble_graph, read_edges
from priortab.stages.memory import estimate_memory, refuse_too_large
from priortab.stages.plan import Job, Plan
from priortab.stages.reading import read_gene_sets
from priortab.stages.references import LinedUp, Trained, line_up_reference
from priortab.stages.sources import source_of


@dataclass(frozen=True)
class Inputs:
    """Each is made once. `datasets` and `graphs` may start with some that are at hand."""

    settings: Settings
    datasets: dict[str, Dataset] = field(default_factory=dict)
    graphs: dict[str, Path] = field(default_factory=dict)
    given: Mapping[str, Any] = field(
        default_factory=dict
    )  # references in memory, by the path that stands for each

    def source(self, name: str) -> str:
        """A source's file. One that this folder has not downloaded is fetched into the user's cache."""
        source = source_of(self.settings, name)
        if not source.url or Path(source.file).exists():
            return source.file
        if not (file := cache_path("downloads", Path(source.file).name)).exists():
            from priortab.sources.download import fetch

            fetch(source, file)
        return str(file)

    def dataset(self, name: str) -> Dataset:
        if name not in self.datasets:
            config = self.settings.datasets[name]
            sources = {source: self.source(source) for source in config.source_names}
            nomenclature = self.source(self.settings.nomenclature) if config.has_genes else None
            self.datasets[name] = build_dataset(config, sources, nomenclature)
        return self.datasets[name]

    def graph(self, name: str) -> Path:
        if name not in self.graphs:
            edges = [
                read_edges(reading.settings(), **reading.inputs(self.settings, self.source))
                for reading in readings.graph_readings(self.settings, name)
            ]
            settings = readings.assembly_settings(self.settings, name)
            self.graphs[name] = assemble_graph(settings, edges, self.source("drug_synonyms"))
        return self.graphs[name]

    def embedding(self, name: str) -> Path:
        settings = self.settings.graphs[name].embedding.plain()
        return embed_graph(settings, self.graph(name), partial(self.device, "torch"))

    def embedding_quality(self, name: str) -> Path:
        return evaluate_embedding(self.graph(name), self.embedding(name) / CHECKPOINT)

    def device(self, library: str | None) -> str:
        return device_for(library) if library and may_use_gpu(self.settings.device) else "cpu"

    def gene_sets(self, name: str) -> Path:
        """A collection's GMT file."""
        reading = readings.gene_set_reading(self.settings, name)
        return read_gene_sets(reading.settings(), **reading.inputs(self.settings, self.source)) / "sets.gmt"

    def cohort(self, experiment: str, with_graph: bool = True) -> tuple[Cohort, Account]:
        config, given = (
            self.settings.experiments[experiment],
            Plan(self.settings).cohort_settings(Job(experiment=experiment)),
        )
        dataset = self.dataset(config.dataset)
        graph = Graph.load(self.graph(config.graph)) if config.graph and with_graph else None
        return make_cohort(dataset, CohortConfig(**given["experiment"]), graph, given["origin"])

    def genes(self, experiment: str) -> GeneTable | None:
        has_genes = self.settings.datasets[self.settings.experiments[experiment].dataset].has_genes
        return GeneTable.read(self.source(self.settings.nomenclature)) if has_genes else None

    def training(self, experiment: str, cohort: Cohort) -> TrainingMetadata:
        dataset = self.dataset(self.settings.experiments[experiment].dataset)
        about = Plan(self.settings).about_training(Job(experiment=experiment))
        return TrainingMetadata.of(dataset, cohort, TrainingConfig(**about), self.genes(experiment))

    def references(self, experiment: str, cohort: Cohort) -> list[LinedUp]:
        own, found = cache(partial(self.training, experiment, cohort)), []
        for config in self.settings.experiments[experiment].references:
            if config.experiment:
                other = self.cohort(config.experiment)[0]
                source: Any = Trained(other, self.training(config.experiment, other))
            else:
                source = self.given.get(str(config.path), locate(str(config.path)))
            found.append(line_up_reference(config, source, cohort, own, self.genes(experiment)))
        return found

    def check_memory(self, experiment: str, cohort: Cohort, graph: Callable[[str], Path | None]) -> None:
        limit = memory_limit(self.settings.max_memory_gb)
        settings = Plan(self.settings).memory_settings(Job(experiment=experiment), limit)
        refuse_too_large(estimate_memory(cohort, settings, graph), settings["variants"])

    def splits(self, experiment: str, cohort: Cohort) -> dict[str, list[Split]]:
        """By repeat, and then the final one."""
        config = SplitsConfig(**Plan(self.settings).split_settings(Job(experiment=experiment)))
        repeats = map(str, range(self.settings.experiments[experiment].splits.repeats))
        return {repeat: split_cohort(cohort, config, repeat) for repeat in (*repeats, FINAL)}
