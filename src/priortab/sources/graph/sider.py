"""SIDER: the side effects of marketed drugs, as MedDRA's preferred terms."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns

COLUMNS = {0: "flat", 1: "stereo", 3: "level", 4: "concept", 5: "name"}


def read(genes: GeneTable, side_effects: Path) -> EdgeTable:
    found = EdgeTable()
    rows = read_columns(side_effects, list(COLUMNS)).rename(columns=COLUMNS)
    rows = found.keep(rows, rows["level"] == "PT", "not a preferred term")
    compounds = _pubchem(rows["stereo"])
    drugs, effects = "drug:pubchem:" + compounds, "phenotype:UMLS:" + rows["concept"]
    found.link(drugs, "has_side_effect", effects)
    found.describe(drugs, "pubchem", compounds)
    found.describe(drugs, "pubchem_parent", _pubchem(rows["flat"]))
    found.describe(effects, "name", rows["name"])
    return found


def _pubchem(stitch: pd.Series) -> pd.Series:
    """CID100000085 and CID000000085 are both compound 85: the first digit says whether the ID is flat."""
    return stitch.str[4:].str.lstrip("0")
