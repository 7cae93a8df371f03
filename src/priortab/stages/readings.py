"""Which readers a config's graphs and gene sets need, and running them into the user's cache."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from priortab.config.priors import GraphConfig
from priortab.data.export import write_tsv
from priortab.data.genes import GeneTable
from priortab.io.account import ProcessingLog
from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.priors.edge_table import EdgeTable
from priortab.priors.gene_sets import GeneSet, write_gmt
from priortab.runtime.cache import cached
from priortab.runtime.code import code_digest
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES, Reader
from priortab.stages.graphs import AssemblySettings
from priortab.stages.sources import source_of, source_path


class ReaderCall(NamedTuple):
    """A reader by name, so that a job depends on its own reader's code and on no other's."""

    module: str
    function: str
    options: Mapping[str, object]


@dataclass(frozen=True)
class ReaderSpec:
    """One call of a reader: on the user's `own_files`, then on those of the reader's sources."""

    label: str
    reader: Reader
    own_files: tuple[str, ...] = ()
    options: Mapping[str, object] = field(default_factory=dict)
    uses_hgnc: bool = True

    @property
    def call(self) -> ReaderCall:
        return ReaderCall(f"priortab.sources.{self.reader.module}", self.reader.function, self.options)

    @property
    def key(self) -> str:
        """The name of its cached result, which graphs share."""
        if not self.own_files:
            return self.label
        digest = hashlib.sha256(repr((self.own_files, self.options, self.uses_hgnc)).encode()).hexdigest()
        return f"{self.reader.module.rpartition('.')[2]}-{digest[:8]}"

    def inputs(self, settings: Settings, file_of: Callable[[str], str] | None = None) -> dict[str, list[str]]:
        """Return the files to read. `file_of` finds a source's file, if that is not where the workflow keeps it."""
        file_of = file_of or partial(source_path, settings)
        return {
            "nomenclature": [file_of(settings.nomenclature)] if self.uses_hgnc else [],
            "files": [*self.own_files, *map(file_of, self.reader.sources)],
        }


def left_out(settings: Settings, graph: str) -> dict[str, str]:
    """Return the sources of edges that a graph must do without, and why."""
    reasons = {}
    for name in filter(GRAPH_SOURCES.__contains__, settings.graphs[graph].sources):
        for source in GRAPH_SOURCES[name].sources:
            if source in settings.skipped_sources:
                reasons[name] = skipped(source)
            elif source_of(settings, source).lacks_account:
                reasons.setdefault(name, f"it needs an account; give its file as sources.{source}.path")
    return reasons


def skipped(source: str) -> str:
    return f"sources.{source}.skip is set"


def graph_readings(settings: Settings, graph: str) -> list[ReaderSpec]:
    config, absent = settings.graphs[graph], left_out(settings, graph)
    names = [name for name in dict.fromkeys(config.sources) if name in GRAPH_SOURCES and name not in absent]
    return [*(ReaderSpec(name, GRAPH_SOURCES[name]) for name in names), *_own_readings(config)]


def _own_readings(config: GraphConfig) -> list[ReaderSpec]:
    edges, drugs = Reader("graph.edge_list", ()), Reader("graph.drug_table", ("target_families",))
    readings: dict[str, ReaderSpec] = {}
    for reader, tables in ((edges, config.edge_lists), (drugs, config.drug_tables)):
        for table in tables:
            options = {key: value for key, value in table.plain().items() if key != "path"}
            label = Path(table.path).name
            if label in readings or label in GRAPH_SOURCES:
                label = f"{label} ({len(readings) + 1})"
            readings[label] = ReaderSpec(
                label, reader, (locate(table.path),), options, config.identifiers == "hgnc"
            )
    return list(readings.values())


def edge_readings(settings: Settings) -> dict[str, ReaderSpec]:
    """Return every job of `read_edges`, by its wildcard."""
    return {reading.key: reading for graph in settings.graphs for reading in graph_readings(settings, graph)}


def assembly_settings(settings: Settings, graph: str) -> AssemblySettings:
    labels = [reading.label for reading in graph_readings(settings, graph)]
    return AssemblySettings(labels, settings.graphs[graph].node_types, left_out(settings, graph))


def gene_set_reading(settings: Settings, name: str) -> ReaderSpec:
    config = settings.gene_sets[name]
    if config.path:
        reader = Reader("gene_sets", (), "read_library")
        return ReaderSpec(name, reader, (locate(config.path),), uses_hgnc=config.identifiers == "hgnc")
    return ReaderSpec(name, GENE_SET_SOURCES[str(config.source)])


def needed_sources(settings: Settings) -> list[str]:
    """Return the sources behind the datasets, references, graphs and gene sets that the run uses."""
    return sorted(wanted_by(settings))


def wanted_by(settings: Settings) -> dict[str, str]:
    """Return each needed source, with a config key that asks for it."""
    wanted: dict[str, str] = {}
    for name in settings.used_datasets:
        dataset = settings.datasets[name]
        wanted |= dict.fromkeys(dataset.source_names, f"datasets.{name}")
        if dataset.has_genes:
            wanted[settings.nomenclature] = "nomenclature"
    for name in settings.used_experiments:
        for reference in settings.experiments[name].references:
            wanted |= dict.fromkeys(reference.source_names, f"experiments.{name}.references")
    readings = [(f"gene_sets.{name}", gene_set_reading(settings, name)) for name in settings.used_gene_sets]
    for name in settings.used_graphs:
        wanted["drug_synonyms"] = f"graphs.{name}"
        readings += [(f"graphs.{name}", reading) for reading in graph_readings(settings, name)]
    for key, reading in readings:
        wanted |= dict.fromkeys(reading.reader.sources, key)
        if reading.uses_hgnc:
            wanted[settings.nomenclature] = "nomenclature"
    return wanted


def read_edges(call: ReaderCall, nomenclature: Sequence[str], files: Sequence[str]) -> Path:
    """Return the cached folder of one source's edges, with its genes as approved symbols."""
    return _cached_reading(read_edges, call, nomenclature, files, EdgeTable.save)


def read_gene_sets(call: ReaderCall, nomenclature: Sequence[str], files: Sequence[str]) -> Path:
    """Return a cached folder with sets.gmt, whose genes are approved symbols, and account.tsv."""

    def save(read: tuple[list[GeneSet], ProcessingLog], folder: Path) -> None:
        write_gmt(read[0], folder / "sets.gmt")
        write_tsv(read[1].table(), folder / "account.tsv")

    return _cached_reading(read_gene_sets, call, nomenclature, files, save)


def _cached_reading(
    step: Callable[..., Path],
    call: ReaderCall,
    nomenclature: Sequence[str],
    files: Sequence[str],
    save: Callable[[Any, Path], None],
) -> Path:
    """Run a reader unless its result is cached. `nomenclature` holds HGNC's file, or none for plain identifiers."""

    def make(folder: Path) -> None:
        genes = GeneTable.read(nomenclature[0]) if nomenclature else None
        reader = getattr(import_module(call.module), call.function)
        save(reader(genes, *files, **call.options), folder)

    names = [Path(file).name for file in files]  # accounts quote them
    code = code_digest(f"{__name__}:{step.__name__}", call.module)
    return cached(step.__name__.removeprefix("read_"), [*nomenclature, *files], [call, names, code], make)
