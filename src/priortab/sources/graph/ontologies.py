"""Terms and their annotations, from the Gene Ontology, the Human Phenotype Ontology and Mondo."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns
from priortab.sources.ontology import Ontology, read_annotations

GO_BRANCHES = ("biological_process", "molecular_function", "cellular_component")
# GAF 2.2 spells out the other qualifiers, which 2.1 leaves empty. One relation for them suits both versions.
GO_QUALIFIERS = ("contributes_to", "colocalizes_with")
HPO_COLUMNS = ["database_id", "disease_name", "qualifier", "hpo_id", "frequency", "aspect"]
NEVER_SEEN = r"0/\d+|0(?:\.0+)?%|HP:0040285"


def read_go(genes: GeneTable, obo: Path, gaf: Path) -> EdgeTable:
    """Read GO's terms with all their relations, and the genes annotated to them."""
    found, ontology = EdgeTable(), Ontology.read(obo)
    terms = ontology.terms[ontology.terms["namespace"].isin(GO_BRANCHES)]
    nodes = terms["namespace"] + ":" + terms.index
    found.describe(nodes, "name", terms["name"])
    links = ontology.links
    found.link(links["child"].map(nodes), links["relation"], links["parent"].map(nodes))
    rows = read_annotations(gaf, ontology, genes, found.account)
    relation = rows["qualifier"].where(rows["qualifier"].isin(GO_QUALIFIERS), "associated_with")
    found.link(
        "gene:" + rows["gene"], relation.mask(rows["negated"], "not_" + relation), rows["term"].map(nodes)
    )
    return found


def read_hpo(genes: GeneTable, obo: Path, annotations: Path) -> EdgeTable:
    """Read the hierarchy of phenotypes, and those of rare diseases."""
    found, ontology = EdgeTable(), Ontology.read(obo)
    terms, links = ontology.terms, ontology.links
    found.describe("phenotype:" + terms.index.to_series(), "name", terms["name"])
    found.link("phenotype:" + links["child"], links["relation"], "phenotype:" + links["parent"])
    concepts = terms["xrefs"].explode().dropna().astype(str).str.extract(r"^(UMLS:C\d+)", expand=False)
    found.describe("phenotype:" + concepts, "same_as", "phenotype:" + concepts.index.to_series())

    rows = read_columns(annotations, HPO_COLUMNS, preamble=b"#")
    rows = found.keep(rows, rows["aspect"] == "P", "about inheritance, onset or course, not a phenotype")
    absent = (rows["qualifier"] == "NOT") | rows["frequency"].fillna("").str.fullmatch(NEVER_SEEN)
    rows = found.keep(rows, ~absent, "the phenotype is stated to be absent")
    diseases = "disease:" + rows["database_id"]
    found.link(diseases, "has_phenotype", "phenotype:" + ontology.current(rows["hpo_id"], found.account))
    found.describe(diseases, "name", rows["disease_name"])
    return found


def read_mondo(genes: GeneTable, *mappings: Path) -> EdgeTable:
    """Read exact matches. They add no edge, but make one node of a disease's UMLS, OMIM and Orphanet IDs."""
    found = EdgeTable()
    for path in mappings:
        rows = read_columns(path, ["subject_id", "subject_label", "object_id"], preamble=b"#", quoted=True)
        diseases = "disease:" + rows["subject_id"]
        found.describe("disease:" + rows["object_id"].str.replace("Orphanet:", "ORPHA:"), "same_as", diseases)
        found.describe(diseases, "name", rows["subject_label"])
    return found
