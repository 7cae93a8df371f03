"""DisGeNET's table of associations between diseases and genes."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.archives import open_data
from priortab.sources.columns import read_columns

COLUMNS, TYPES = ["geneId", "diseaseId", "diseaseName"], "associationType"


def read(genes: GeneTable, table: Path) -> EdgeTable:
    """Releases that list association types give a relation for each; version 7 lists none."""
    found = EdgeTable()
    with open_data(table) as stream:
        typed = TYPES.encode() in stream.read(65536)
    rows = read_columns(table, [*COLUMNS, TYPES] if typed else COLUMNS, preamble=b"#", quoted=True)
    relation: str | pd.Series = "associated_with"
    if typed:
        rows = rows.assign(kind=rows[TYPES].fillna("AssociatedWith").str.split(",")).explode("kind")
        relation = rows["kind"].str.strip().str.replace(r"(?<=[a-z])(?=[A-Z])", "_", regex=True).str.lower()
    diseases = "disease:UMLS:" + rows["diseaseId"].str.strip().str.upper().str.removeprefix("UMLS:")
    entrez = rows["geneId"].str.strip()
    found.link(diseases, relation, found.genes(entrez, genes.entrez(entrez)))
    found.describe(diseases, "name", rows["diseaseName"])
    return found
