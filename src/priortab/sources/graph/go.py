"""The Gene Ontology: its terms with all their relations, and the genes annotated to them."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.ontology import Ontology, read_annotations

BRANCHES = ("biological_process", "molecular_function", "cellular_component")
# GAF 2.2 spells out the other qualifiers, which 2.1 leaves empty. One relation for them suits both versions.
OWN_RELATIONS = ("contributes_to", "colocalizes_with")


def read(genes: GeneTable, obo: Path, gaf: Path) -> EdgeTable:
    found, ontology = EdgeTable(), Ontology.read(obo)
    terms = ontology.terms[ontology.terms["namespace"].isin(BRANCHES)]
    nodes = terms["namespace"] + ":" + terms.index
    found.describe(nodes, "name", terms["name"])
    links = ontology.links
    found.link(links["child"].map(nodes), links["relation"], links["parent"].map(nodes))
    rows = read_annotations(gaf, ontology, genes, found.account)
    relation = rows["qualifier"].where(rows["qualifier"].isin(OWN_RELATIONS), "associated_with")
    found.link(
        "gene:" + rows["gene"], relation.mask(rows["negated"], "not_" + relation), rows["term"].map(nodes)
    )
    return found
