"""Gene sets from GO, Reactome, Enrichr and users' GMT files."""

from collections import defaultdict
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.priors.gene_sets import GeneSet, parse_gmt
from priortab.sources.archives import open_data
from priortab.sources.gene_names import resolve_genes
from priortab.sources.ontology import Ontology, read_annotations


def read_go(genes: GeneTable, obo: Path, gaf: Path) -> tuple[list[GeneSet], ProcessingLog]:
    """Make a set for each term: its genes, and those of all terms below it by `is_a` and `part_of`."""
    account, ontology = ProcessingLog(), Ontology.read(obo)
    annotations = read_annotations(gaf, ontology, genes, account)
    account.note("rows", "dropped", int(annotations["negated"].sum()), "qualified with NOT")
    members: dict[str, set[str]] = defaultdict(set)
    for term, gene in annotations.loc[~annotations["negated"], ["term", "gene"]].to_numpy():
        members[term].add(gene)
    children = defaultdict(list)
    for child, relation, parent in ontology.links.to_numpy():
        if relation in ("is_a", "part_of"):
            children[parent].append(child)
    for term in TopologicalSorter(children).static_order():
        members[term].update(*(members[child] for child in children.get(term, ())))
    names = ontology.terms["name"].to_dict()
    return _drop_empty(
        [GeneSet(names[term], term, sorted(members[term])) for term in sorted(members)], gaf, account
    )


def read_reactome(genes: GeneTable, gmt: Path) -> tuple[list[GeneSet], ProcessingLog]:
    """Read pathways by exact symbols, and not by aliases, as they also hold viral genes such as `gag`."""
    return _resolve_sets(_parse(gmt), gmt, lambda written: genes.symbols(written, aliases=False))


def read_library(genes: GeneTable | None, gmt: Path) -> tuple[list[GeneSet], ProcessingLog]:
    """Read a GMT file with identifiers of any kind. Without `genes` they stay as they are."""
    sets = _parse(gmt)
    _require_descriptions(sets, genes, gmt)
    return _resolve_sets(sets, gmt, lambda written: resolve_genes(written, genes, gmt))


def _parse(gmt: Path) -> list[GeneSet]:
    with open_data(gmt, "*.gmt") as stream:
        return parse_gmt(stream, gmt)


def _require_descriptions(sets: list[GeneSet], genes: GeneTable | None, gmt: Path) -> None:
    """Refuse a file without the column of descriptions, where each set would lose its first gene."""
    known = {gene for one in sets for gene in one.genes if not gene.isdigit()}
    if genes is not None:
        known.update(genes.table["symbol"])
    suspects = [one for one in sets if one.id in known and one.id not in (one.name, *one.genes)]
    if 2 * len(suspects) > len(sets):
        raise InputError(
            f'{gmt}: set "{suspects[0].name}" has the gene {suspects[0].id} where its description belongs; '
            "add a column, which may be empty, between each set's name and its genes"
        )


def _resolve_sets(
    sets: list[GeneSet], gmt: Path, resolve: Callable[[pd.Series], pd.Series]
) -> tuple[list[GeneSet], ProcessingLog]:
    written = pd.Series(sorted({gene for one in sets for gene in one.genes}), dtype=object)
    symbols, account = resolve(written), ProcessingLog()
    account.note("gene identifiers", "dropped", list(written[symbols.isna()]), "no one approved gene fits")
    known = dict(zip(written[symbols.notna()], symbols.dropna(), strict=True))
    sets = [one._replace(genes=sorted({known[gene] for gene in one.genes if gene in known})) for one in sets]
    return _drop_empty(sets, gmt, account)


def _drop_empty(
    sets: list[GeneSet], origin: Path, account: ProcessingLog
) -> tuple[list[GeneSet], ProcessingLog]:
    kept = [one for one in sets if one.genes]
    if not kept:
        raise InputError(f"{origin} gives no set with a gene in it; check that it is the right file")
    account.note("gene sets", "dropped", len(sets) - len(kept), "no gene")
    account.note("gene sets", "kept", len(kept))
    return kept, account
