"""What experiments share, made in this process: sources, datasets, graphs, embeddings and gene sets."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from priortab.data.dataset import Dataset
from priortab.models.settings import Settings
from priortab.runtime.gpus import device_for, may_use_gpu
from priortab.sources.cohorts.registry import build_dataset
from priortab.stages import readings
from priortab.stages.graphs import CHECKPOINT, EMBEDDING, assemble_graph, embed_graph, evaluate_embedding
from priortab.stages.lazy import LazyMapping
from priortab.stages.sources import downloads, source_of
from priortab.stages.values import File


@dataclass(frozen=True)
class SharedInputs:
    """Makes each once, or finds it in the user's cache. `datasets` and `graphs` may be given at the start."""

    settings: Settings
    datasets: dict[str, Dataset] = field(default_factory=dict)
    graphs: dict[str, Path] = field(default_factory=dict)

    def source(self, name: str) -> str:
        """Return a source's file. One that this folder has not downloaded is fetched into the user's cache."""
        source = source_of(self.settings, name)
        if not source.url or Path(source.file).exists():
            return source.file
        from priortab.sources.download import fetch_to_cache

        return str(fetch_to_cache(source))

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
                readings.read_edges(reading.call, **reading.inputs(self.settings, self.source))
                for reading in readings.graph_readings(self.settings, name)
            ]
            settings = readings.assembly_settings(self.settings, name)
            self.graphs[name] = assemble_graph(settings, edges, self.source("drug_synonyms"))
        return self.graphs[name]

    def embedding(self, name: str) -> Path:
        return embed_graph(
            self.settings.graphs[name].embedding, self.graph(name), partial(self.device, "torch")
        )

    def embedding_quality(self, name: str) -> Path:
        return evaluate_embedding(self.graph(name), self.embedding(name) / CHECKPOINT)

    def graph_folders(self, name: str, files: list[str]) -> LazyMapping[Path]:
        """Return the folder of each of a graph's files, by its table's name. The embedding is scored on first use."""
        return LazyMapping(
            (Path(file).stem for file in files),
            lambda table: self.embedding_quality(name) if table == "embedding_quality" else self.graph(name),
        )

    def device(self, library: str | None) -> str:
        return device_for(library) if library and may_use_gpu(self.settings.device) else "cpu"

    def gene_sets(self, name: str) -> Path:
        """Return a collection's GMT file."""
        reading = readings.gene_set_reading(self.settings, name)
        return (
            readings.read_gene_sets(reading.call, **reading.inputs(self.settings, self.source)) / "sets.gmt"
        )

    def load(self, file: File) -> object:
        """Load a file that no stage of an experiment makes, from where this process has it."""
        wildcards = file.wildcards
        match file.name:
            case "dataset":
                return self.dataset(wildcards["dataset"])
            case "graph":
                path = self.graph(wildcards["graph"])
            case "embedding":
                path = self.embedding(wildcards["graph"]) / EMBEDDING
            case "gene_sets":
                path = self.gene_sets(wildcards["gene_sets"])
            case "nomenclature":
                path = Path(self.source(self.settings.nomenclature))
            case "source" if download := downloads(self.settings).get(Path(file.path).name):
                path = Path(self.source(download))
            case _:
                path = Path(file.path)
        return file.stored.load(path)
