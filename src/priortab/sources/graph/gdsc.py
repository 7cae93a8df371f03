"""The targets and synonyms of GDSC's compounds. No response is read."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns
from priortab.sources.targets import Targets, drug_nodes

# Entries in the synonym column that name no drug, or a different one.
FALSE_SYNONYMS = ["NA", "None", "sigma", "WIMM synthesis", "back-up solution from YWKim", "Octanoic acid"]


def read(genes: GeneTable, compounds: Path, families: Path) -> EdgeTable:
    found = EdgeTable()
    rows = read_columns(compounds, ["DRUG_NAME", "SYNONYMS", "TARGET"], separator=",", quoted=True)
    rows = rows.dropna(subset="DRUG_NAME")
    Targets(genes, families, "gdsc").link(found, rows["DRUG_NAME"], rows["TARGET"])
    # A comma before a locant, as in "4,5-dihydro" or "N,N-dimethyl", is part of a chemical name.
    rows = rows.assign(synonym=rows["SYNONYMS"].fillna("").str.split(r";|,(?!\d|N-)", regex=True)).explode(
        "synonym"
    )
    synonyms = rows["synonym"].str.strip()
    found.describe(drug_nodes(rows["DRUG_NAME"]), "synonym", synonyms.mask(synonyms.isin(FALSE_SYNONYMS)))
    return found
