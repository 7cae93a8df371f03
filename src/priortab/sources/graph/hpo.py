"""The Human Phenotype Ontology: its hierarchy, and the phenotypes of rare diseases."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns
from priortab.sources.ontology import Ontology

COLUMNS = ["database_id", "disease_name", "qualifier", "hpo_id", "frequency", "aspect"]
NEVER_SEEN = r"0/\d+|0(?:\.0+)?%|HP:0040285"


def read(genes: GeneTable, obo: Path, annotations: Path) -> EdgeTable:
    found, ontology = EdgeTable(), Ontology.read(obo)
    terms, links = ontology.terms, ontology.links
    found.describe("phenotype:" + terms.index.to_series(), "name", terms["name"])
    found.link("phenotype:" + links["child"], links["relation"], "phenotype:" + links["parent"])
    concepts = terms["xrefs"].explode().dropna().astype(str).str.extract(r"^(UMLS:C\d+)", expand=False)
    found.describe("phenotype:" + concepts, "same_as", "phenotype:" + concepts.index.to_series())

    rows = read_columns(annotations, COLUMNS, preamble=b"#")
    rows = found.keep(rows, rows["aspect"] == "P", "about inheritance, onset or course, not a phenotype")
    absent = (rows["qualifier"] == "NOT") | rows["frequency"].fillna("").str.fullmatch(NEVER_SEEN)
    rows = found.keep(rows, ~absent, "the phenotype is stated to be absent")
    diseases = "disease:" + rows["database_id"]
    found.link(diseases, "has_phenotype", "phenotype:" + ontology.current(rows["hpo_id"], found.account))
    found.describe(diseases, "name", rows["disease_name"])
    return found
