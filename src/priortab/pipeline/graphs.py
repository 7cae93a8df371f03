"""Inputs and settings of the rules that read sources of edges, assemble graphs and read gene sets."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from priortab.config.priors import GraphConfig
from priortab.config.settings import Settings
from priortab.paths import locate
from priortab.pipeline.code import fingerprint
from priortab.pipeline.sources import source_of, source_path
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES, Reader


@dataclass(frozen=True)
class Reading:
    """One call of a reader: on the user's `own_files`, then on those of the reader's sources."""

    label: str
    reader: Reader
    own_files: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    uses_hgnc: bool = True

    @property
    def module(self) -> str:
        return f"priortab.sources.{self.reader.module}"

    @property
    def key(self) -> str:
        """The name of its cached result, which graphs share."""
        if not self.own_files:
            return self.label
        digest = hashlib.sha256(repr((self.own_files, self.options, self.uses_hgnc)).encode()).hexdigest()
        return f"{self.reader.module.rpartition('.')[2]}-{digest[:8]}"

    def source_names(self, settings: Settings) -> list[str]:
        return [*([settings.nomenclature] if self.uses_hgnc else []), *self.reader.sources]

    def inputs(self, settings: Settings) -> dict[str, list[str]]:
        return {
            "nomenclature": [source_path(settings, settings.nomenclature)] if self.uses_hgnc else [],
            "files": [*self.own_files, *(source_path(settings, name) for name in self.reader.sources)],
        }

    def settings(self) -> dict[str, Any]:
        return {"function": self.reader.function, "module": self.module, "options": self.options}

    def code(self, script: str) -> str:
        return fingerprint(script, self.module)


def left_out(settings: Settings, graph: str) -> list[str]:
    """The graph's sources that need an account, and for which the user gave neither a file nor a login."""
    return [
        name
        for name in dict.fromkeys(settings.graphs[graph].sources)
        if name in GRAPH_SOURCES
        and any(source_of(settings, source).lacks_account for source in GRAPH_SOURCES[name].sources)
    ]


def graph_readings(settings: Settings, graph: str) -> list[Reading]:
    config, absent = settings.graphs[graph], left_out(settings, graph)
    names = [name for name in dict.fromkeys(config.sources) if name in GRAPH_SOURCES and name not in absent]
    return [*(Reading(name, GRAPH_SOURCES[name]) for name in names), *_own_readings(config)]


def _own_readings(config: GraphConfig) -> list[Reading]:
    edges, drugs = Reader("graph.edge_list", ()), Reader("graph.drug_table", ("target_families",))
    readings: dict[str, Reading] = {}
    for reader, tables in ((edges, config.edge_lists), (drugs, config.drug_tables)):
        for table in tables:
            options = {key: value for key, value in table.plain().items() if key != "path"}
            label = Path(table.path).name
            if label in readings or label in GRAPH_SOURCES:
                label = f"{label} ({len(readings) + 1})"
            readings[label] = Reading(
                label, reader, (locate(table.path),), options, config.identifiers == "hgnc"
            )
    return list(readings.values())


def edge_readings(settings: Settings) -> dict[str, Reading]:
    """Every job of `read_edges`, by its wildcard."""
    return {reading.key: reading for graph in settings.graphs for reading in graph_readings(settings, graph)}


def assembly_settings(settings: Settings, graph: str) -> dict[str, Any]:
    return {
        "labels": [reading.label for reading in graph_readings(settings, graph)],
        "left_out": left_out(settings, graph),
        "node_types": settings.graphs[graph].node_types,
    }


def gene_set_reading(settings: Settings, name: str) -> Reading:
    config = settings.gene_sets[name]
    if config.path:
        reader = Reader("gene_sets", (), "read_library")
        return Reading(name, reader, (locate(config.path),), uses_hgnc=config.identifiers == "hgnc")
    return Reading(name, GENE_SET_SOURCES[str(config.source)])
