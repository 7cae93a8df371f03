"""An estimator's `graph`, `gene_sets`, `mask` and `references`, as prior arrays."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import TypeAdapter

from priortab.config.masks import MaskConfig, WalksMask
from priortab.config.priors import BUILT_IN_GENE_SETS, BUILT_IN_GRAPHS
from priortab.config.references import ReferenceConfig
from priortab.data.cohort import Cohort
from priortab.data.genes import GeneTable
from priortab.data.splits import Split
from priortab.errors import InputError, listing
from priortab.paths import EXAMPLE, locate
from priortab.priors.alignment import align_graph
from priortab.priors.cohorts import MIN_GRAPH_COVERAGE
from priortab.priors.effect_tables import reference_from_file, reference_from_table
from priortab.priors.embedding import Embedding
from priortab.priors.gene_sets import read_gmt
from priortab.priors.graph import Graph
from priortab.priors.prior import PriorArrays
from priortab.priors.wiring import fixed_mask, walk_masks
from priortab.stages.graphs import EMBEDDING
from priortab.stages.loading import load_settings
from priortab.stages.shared import SharedInputs

GraphLike = str | os.PathLike[str] | Mapping[str, Any]
GeneSetsLike = str | os.PathLike[str] | Mapping[str, Iterable[str]]
OWN = "own"  # the name, in a config, of a user's graph or gene sets


@dataclass(frozen=True)
class EstimatorPriors:
    """A cohort, and the priors that have been lined up with it so far."""

    cohort: Cohort
    identifiers: str
    arrays: PriorArrays = field(default_factory=dict)

    @classmethod
    def start(cls, cohort: Cohort, identifiers: str) -> Self:
        if identifiers not in ("as_is", "hgnc"):
            raise InputError(f'identifiers: should be "as_is" or "hgnc", not {identifiers!r}')
        features = cohort.features.assign(gene=_genes_of(cohort.features["feature"], identifiers))
        return cls(replace(cohort, features=features), identifiers)

    def with_graph(self, source: GraphLike, device: str = "cpu") -> Self:
        """Add the embedding and the edges of the columns' genes."""
        graph, embedding = self._graph(source, device)
        features = self.cohort.features
        found = graph.find_genes(features["gene"]) >= 0
        if found.mean() < MIN_GRAPH_COVERAGE:
            raise InputError(
                f"only {found.sum():,} of {len(found):,} columns have a node in the graph (not "
                f"{listing(features['feature'][~found], 3)}); {self._how_to_name('the graph does')}"
            )
        return self._with(align_graph(graph, embedding, self.cohort.genes[1], []))

    def with_mask(self, gene_sets: GeneSetsLike | None, mask: Mapping[str, Any] | None, split: Split) -> Self:
        """Add a mask. Without gene sets, it is of walks unless it names another `kind`."""
        usual: dict[str, Any] = {"kind": "walks", "seed": split.number}
        if gene_sets is not None:
            usual = {"kind": "gene_sets", "gene_sets": OWN}
        config: Any = TypeAdapter(MaskConfig).validate_python(usual | dict(mask or {}))
        if isinstance(config, WalksMask):
            return self._with(walk_masks(self.cohort, [split], config))
        library = {} if gene_sets is None else self._library(gene_sets)
        try:
            return self._with({"membership": fixed_mask(self.cohort, config, library)[0]})
        except InputError as error:
            raise InputError(
                f"{str(error).split('; ')[0]}; {self._how_to_name('the sets do')}; "
                'or change the sizes, as in mask={"min_size": 2}'
            ) from None

    def with_reference(self, config: ReferenceConfig, source: Any) -> Self:
        is_file = isinstance(source, str) and Path(locate(source)).is_file()
        if not is_file and not isinstance(source, pd.DataFrame):
            what = f"{source} is no file" if isinstance(source, str) else "this is an earlier model"
            raise InputError(
                f'references: {what}; give a table of effects, its path, or genes as [["ESR1", "PGR"]]. '
                "Only `study` takes earlier studies and saved models, as it can check that they share no samples"
            )
        genes = _nomenclature() if self.identifiers == "hgnc" else None
        read: Any = reference_from_file if is_file else reference_from_table
        source = locate(source) if is_file else source
        return self._with(
            read(config.name, source, self.cohort, genes, config.column, config.higher_in).arrays()
        )

    def _with(self, arrays: PriorArrays) -> Self:
        return replace(self, arrays=self.arrays | arrays)

    def _graph(self, source: GraphLike, device: str) -> tuple[Graph, Embedding]:
        if isinstance(source, str | os.PathLike) and (file := Path(source, EMBEDDING).expanduser()).is_file():
            return Graph.load(file.parent), Embedding.load(file)
        keys: dict[str, Any] = {"identifiers": self.identifiers}
        if isinstance(source, Mapping):
            keys = dict(source) if source.get("sources") else keys | dict(source)
        elif not _is_built_in(source, BUILT_IN_GRAPHS):
            forms = "an edge list, or a folder that `priortab run embeddings` made"
            keys["edge_lists"] = [_file("graph", source, BUILT_IN_GRAPHS, forms)]
        name = str(source) if _is_built_in(source, BUILT_IN_GRAPHS) else OWN
        inputs = _inputs(graphs={OWN: keys}, device="cpu" if device == "cpu" else "cuda")
        return Graph.load(inputs.graph(name)), Embedding.load(inputs.embedding(name) / EMBEDDING)

    def _library(self, source: GeneSetsLike) -> Mapping[str, list[str]]:
        if isinstance(source, Mapping):
            members = {name: list(map(str, genes)) for name, genes in source.items()}
            written = sorted({gene for genes in members.values() for gene in genes})
            symbol = dict(zip(written, _genes_of(written, self.identifiers), strict=True))
            return {name: [symbol[gene] for gene in genes] for name, genes in members.items()}
        if _is_built_in(source, BUILT_IN_GENE_SETS):
            return read_gmt(_inputs().gene_sets(str(source)))
        keys = {"path": _file("gene_sets", source, BUILT_IN_GENE_SETS, "a GMT file, or a dict")}
        return read_gmt(_inputs(gene_sets={OWN: keys | {"identifiers": self.identifiers}}).gene_sets(OWN))

    def _how_to_name(self, model: str) -> str:
        if self.cohort.features["feature"].str.fullmatch(r"x\d+").all():
            return (
                "the prior is matched to features by name, so X must be a DataFrame whose column names are text; "
                'in a Pipeline, call .set_output(transform="pandas")'
            )
        return f"name the columns as {model}" + (
            "" if self.identifiers == "hgnc" else ', or pass identifiers="hgnc"'
        )


def _inputs(**sections: Any) -> SharedInputs:
    return SharedInputs(load_settings({"datasets": {}, **sections}))


def _is_built_in(source: Any, built_in: Mapping[str, Any]) -> bool:
    return isinstance(source, str) and source in built_in


def _file(key: str, source: Any, built_in: Iterable[str], forms: str) -> str:
    if isinstance(source, str | os.PathLike):
        if (file := Path(locate(os.fspath(source)))).is_file():
            return str(file)
        fault = f"{source} {'is not a file' if file.exists() else 'does not exist'}"
    else:
        fault = f"cannot take a {type(source).__name__}"
    raise InputError(f"{key}: {fault}; give a built-in name ({', '.join(built_in)}), {forms}")


def _genes_of(names: Iterable[str], identifiers: str) -> list[str]:
    """Convert names to genes: with "hgnc", to approved symbols where a gene fits."""
    written = pd.Series(list(names), dtype=object)
    symbols = _nomenclature().resolve(written) if identifiers == "hgnc" else written
    return symbols.where(symbols.notna(), written).tolist()


@cache
def _nomenclature() -> GeneTable:
    return GeneTable.read(locate(f"{EXAMPLE}hgnc.tsv.gz"))
