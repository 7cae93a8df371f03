"""A Prior for a table's columns, from a graph's folder or from gene sets."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.masks import GeneSetMask
from priortab.data.genes import GeneTable
from priortab.errors import InputError, listing
from priortab.paths import EXAMPLE, locate
from priortab.priors.alignment import align_graph
from priortab.priors.cohorts import LEAST_COVERAGE
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.priors.masks import gene_set_mask
from priortab.priors.prior import Prior
from priortab.sources.gene_sets import read_library

GeneSets = str | Path | Mapping[str, Iterable[str]]


def genes_of(names: Iterable[str] | None, identifiers: str) -> list[str]:
    """With "hgnc", approved symbols where a gene fits."""
    if names is None:
        raise InputError(
            "the prior is matched to features by name, so X must be a DataFrame whose column names are text; "
            'in a Pipeline, call .set_output(transform="pandas")'
        )
    if identifiers not in ("as_is", "hgnc"):
        raise InputError(f'identifiers: should be "as_is" or "hgnc", not {identifiers!r}')
    written = pd.Series(list(names), dtype=object)
    symbols = _nomenclature().resolve(written) if identifiers == "hgnc" else written
    return symbols.where(symbols.notna(), written).tolist()


def graph_prior(folder: str | Path | None, genes: list[str]) -> tuple[Prior, np.ndarray]:
    """The prior of the columns that have a node, and those columns."""
    if folder is None or not Path(folder, "embedding.safetensors").is_file():
        raise InputError(
            f"graph={folder!r} is not a folder with an embedding; make one with `priortab run embeddings`, "
            'and pass graph="results/graphs/core"'
        )
    graph, embedding = Graph.load(folder), Embedding.load(Path(folder, "embedding.safetensors"))
    found = graph.find_genes(genes) >= 0
    if found.mean() < LEAST_COVERAGE:
        raise InputError(
            f"only {found.sum():,} of {len(found):,} columns have a node in {folder} (not "
            f'{listing(np.array(genes)[~found], 3)}); name them as the graph does, or pass identifiers="hgnc"'
        )
    prior, distinct = _by_gene(np.array(genes, object)[found])
    known: dict[str, Any] = align_graph(graph, embedding, distinct, [])
    return replace(prior, embedding=known["embedding"], neighbours=known["neighbours"]), np.flatnonzero(found)


def gene_set_prior(gene_sets: GeneSets, genes: list[str], identifiers: str, mask: dict[str, Any]) -> Prior:
    sizes = GeneSetMask(gene_sets="given", **mask)
    if not isinstance(gene_sets, Mapping):
        if not Path(gene_sets).is_file():
            raise InputError(f"gene_sets: {gene_sets} does not exist; name a GMT file, or pass a dict")
        gene_sets = {one.name: one.genes for one in read_library(None, Path(gene_sets))[0]}
    members = {name: list(map(str, each)) for name, each in gene_sets.items()}
    written = sorted({gene for each in members.values() for gene in each})
    symbol = dict(zip(written, genes_of(written, identifiers), strict=True))
    sets = {name: [symbol[gene] for gene in each] for name, each in members.items()}
    prior, distinct = _by_gene(np.array(genes, object))
    try:
        return replace(prior, membership=gene_set_mask(sets, distinct, sizes.min_size, sizes.max_size)[0])
    except InputError as error:
        raise InputError(
            f'{str(error).split("; ")[0]}; name the columns as the sets do, pass identifiers="hgnc", '
            'or change the sizes, as in mask={"min_size": 2}'
        ) from None


def _by_gene(genes: np.ndarray) -> tuple[Prior, list[str]]:
    position, distinct = pd.factorize(genes)
    return Prior(position, np.zeros(len(genes), int)), list(distinct)


@cache
def _nomenclature() -> GeneTable:
    return GeneTable.read(locate(f"{EXAMPLE}hgnc.tsv.gz"))
