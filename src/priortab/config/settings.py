"""The whole config."""

from typing import Any

from priortab.config.datasets import DatasetConfig
from priortab.config.priors import (
    BUILT_IN_GENE_SETS,
    BUILT_IN_GRAPHS,
    GeneSetsConfig,
    GraphConfig,
    SourceConfig,
)
from priortab.config.section import Name, Section


class Settings(Section):
    run: list[Name] = []
    nomenclature: Name = "example_hgnc"
    sources: dict[Name, SourceConfig] = {}
    graphs: dict[Name, GraphConfig] = {}
    gene_sets: dict[Name, GeneSetsConfig] = {}
    datasets: dict[Name, DatasetConfig] = {}
    experiments: dict[Name, Any] = {}

    def model_post_init(self, context: Any) -> None:
        self.graphs.update(BUILT_IN_GRAPHS | self.graphs)
        self.gene_sets.update(BUILT_IN_GENE_SETS | self.gene_sets)
