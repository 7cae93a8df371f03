"""Diseases' genes and drugs, from DisGeNET and the Multiscale Interactome."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.archives import members, open_data, open_member
from priortab.sources.columns import read_columns, stream_columns

DISGENET_COLUMNS, TYPES = ["geneId", "diseaseId", "diseaseName"], "associationType"
PAIR = ["node_1", "node_2", "node_1_name"]
INTERACTIONS = "data/3_protein_to_protein.tsv"


def read_disgenet(genes: GeneTable, table: Path) -> EdgeTable:
    """Read diseases' genes, with a relation for each type of association. Version 7 lists no types."""
    found = EdgeTable()
    with open_data(table) as stream:
        typed = TYPES.encode() in stream.read(65536)
    rows = read_columns(
        table, [*DISGENET_COLUMNS, TYPES] if typed else DISGENET_COLUMNS, preamble=b"#", quoted=True
    )
    relation: str | pd.Series = "associated_with"
    if typed:
        rows = rows.assign(kind=rows[TYPES].fillna("AssociatedWith").str.split(",")).explode("kind")
        relation = rows["kind"].str.strip().str.replace(r"(?<=[a-z])(?=[A-Z])", "_", regex=True).str.lower()
    concepts = rows["diseaseId"].str.strip().str.upper().str.removeprefix("UMLS:")
    entrez = rows["geneId"].str.strip()
    found.link(
        _diseases(concepts, rows["diseaseName"], found), relation, found.genes(entrez, genes.entrez(entrez))
    )
    return found


def read_multiscale(genes: GeneTable, archive: Path) -> EdgeTable:
    """Read the Multiscale Interactome's drugs, diseases and proteins. Its GO tables are left to GO itself."""

    def table(member: str, columns: list[str]) -> pd.DataFrame:
        with open_member(archive, member) as stream:
            return pd.concat(stream_columns(stream, f"{member} in {archive}", columns, quoted=True))

    def proteins(entrez: pd.Series) -> pd.Series:
        return found.genes(entrez, genes.entrez(entrez))

    found = EdgeTable()
    rows = table("data/1_drug_to_protein.tsv", PAIR)
    found.link(_drugs(rows["node_1"], rows["node_1_name"], found), "targets", proteins(rows["node_2"]))
    rows = table("data/2_indication_to_protein.tsv", PAIR)
    found.link(
        _diseases(rows["node_1"], rows["node_1_name"], found), "associated_with", proteins(rows["node_2"])
    )
    rows = table("data/6_drug_indication_df.tsv", ["drug", "drug_name", "indication", "indication_name"])
    diseases = _diseases(rows["indication"], rows["indication_name"], found)
    found.link(_drugs(rows["drug"], rows["drug_name"], found), "treats", diseases)
    if INTERACTIONS in members(archive):
        rows = table(INTERACTIONS, PAIR[:2])
        found.link(proteins(rows["node_1"]), "physical_interaction", proteins(rows["node_2"]), directed=False)
    else:
        found.account.note("tables", "dropped", [INTERACTIONS], "not in the archive")
    return found


def _drugs(ids: pd.Series, names: pd.Series, found: EdgeTable) -> pd.Series:
    """Record drugs' names, and return their nodes. Most IDs are DrugBank's, and the others are names."""
    nodes, in_drugbank = "drug:" + ids, ids.str.fullmatch(r"DB\d+", na=False)
    found.describe(nodes, "name", names)
    found.describe(nodes, "name", ids.mask(in_drugbank))
    found.describe(nodes, "drugbank", ids.where(in_drugbank))
    return nodes


def _diseases(concepts: pd.Series, names: pd.Series, found: EdgeTable) -> pd.Series:
    nodes = "disease:UMLS:" + concepts
    found.describe(nodes, "name", names)
    return nodes
