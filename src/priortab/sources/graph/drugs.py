"""Drugs' targets, names and side effects, from GDSC, PDXE, the Repurposing Hub and SIDER. No response is read."""

from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.io.tables import read_cells
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import named_columns, read_columns
from priortab.sources.gene_names import Targets, drug_nodes

# Entries in GDSC's synonym column that name no drug, or a different one.
FALSE_SYNONYMS = ["NA", "None", "sigma", "WIMM synthesis", "back-up solution from YWKim", "Octanoic acid"]
HUB_LAYOUT: dict[str, Any] = {"preamble": b"!", "quoted": True, "encoding": "latin-1"}
SIDER_COLUMNS = {0: "flat", 1: "stereo", 3: "level", 4: "concept", 5: "name"}


def read_gdsc(genes: GeneTable, compounds: Path, families: Path) -> EdgeTable:
    """Read the targets and synonyms of GDSC's compounds."""
    found = EdgeTable()
    rows = read_columns(compounds, ["DRUG_NAME", "SYNONYMS", "TARGET"], separator=",", quoted=True)
    rows = rows.dropna(subset="DRUG_NAME")
    Targets(genes, families, "gdsc").link(found, rows["DRUG_NAME"], rows["TARGET"])
    # A comma before a locant, as in "4,5-dihydro" or "N,N-dimethyl", is part of a chemical name.
    synonyms = rows["SYNONYMS"].fillna("").str.split(r";|,(?!\d|N-)", regex=True).explode().str.strip()
    synonyms = synonyms[~synonyms.isin(FALSE_SYNONYMS)]
    found.describe(drug_nodes(rows["DRUG_NAME"][synonyms.index]), "synonym", synonyms)
    return found


def read_pdxe(genes: GeneTable, workbook: Path, families: Path) -> EdgeTable:
    """Read the targets of the drugs in the PDX Encyclopedia (Gao et al. 2015)."""
    rows = named_columns(read_cells(workbook, "PCT curve metrics"), ["Treatment", "Treatment target"])
    rows = rows.dropna(subset="Treatment").drop_duplicates()
    rows = rows[rows["Treatment"] != "untreated"]
    found = EdgeTable()
    Targets(genes, families, "pdxe").link(found, rows["Treatment"], rows["Treatment target"])
    return found


def read_repurposing_hub(genes: GeneTable, drugs: Path, samples: Path) -> EdgeTable:
    """Read targets, and the chemical identifiers that join the Hub's drugs to other sources'."""
    found = EdgeTable()
    rows = read_columns(drugs, ["pert_iname", "target"], **HUB_LAYOUT)
    found.describe("drug:" + rows["pert_iname"], "name", rows["pert_iname"])
    rows = rows.dropna()
    rows = rows.assign(target=rows["target"].str.split("|")).explode("target")
    targets = found.genes(rows["target"], genes.symbols(rows["target"], aliases=False))
    found.link("drug:" + rows["pert_iname"], "targets", targets)

    rows = read_columns(samples, ["pert_iname", "InChIKey", "pubchem_cid"], **HUB_LAYOUT)
    nodes = "drug:" + rows["pert_iname"]
    found.describe(nodes, "name", rows["pert_iname"])
    found.describe(nodes, "inchikey", rows["InChIKey"])
    found.describe(nodes, "pubchem", rows["pubchem_cid"])
    return found


def read_sider(genes: GeneTable, side_effects: Path) -> EdgeTable:
    """Read the side effects of marketed drugs, as MedDRA's preferred terms."""
    found = EdgeTable()
    rows = read_columns(side_effects, list(SIDER_COLUMNS)).rename(columns=SIDER_COLUMNS)
    rows = found.keep(rows, rows["level"] == "PT", "not a preferred term")
    compounds = _pubchem(rows["stereo"])
    drugs, effects = "drug:pubchem:" + compounds, "phenotype:UMLS:" + rows["concept"]
    found.link(drugs, "has_side_effect", effects)
    found.describe(drugs, "pubchem", compounds)
    found.describe(drugs, "pubchem_parent", _pubchem(rows["flat"]))
    found.describe(effects, "name", rows["name"])
    return found


def _pubchem(stitch: pd.Series) -> pd.Series:
    """Convert STITCH's IDs to PubChem's: the flat CID100000085 and the stereo CID000000085 are both 85."""
    return stitch.str[4:].str.lstrip("0")
