"""Every gene's symbols, IDs and full name."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import COLUMNS
from priortab.data.mouse import orthologues
from priortab.paths import ROOT

FULL_NAMES = ROOT / "resources" / "gene_names.tsv.gz"


def read_gene_names(path: Path, with_mouse: bool) -> pd.DataFrame:
    """Read HGNC's approved genes. The shipped list gives each its full `name`, if the table has none.

    The mouse's genes follow, under the full names of their human orthologues.
    """
    wanted = {"name", *COLUMNS}
    human = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, usecols=lambda name: name in wanted)
    if "name" not in human:
        names = pd.read_csv(FULL_NAMES, sep="\t", skiprows=2, index_col="hgnc_id")["name"]
        human["name"] = human["hgnc_id"].map(names).fillna("")
    human = human[human["status"] == "Approved"].sort_values("symbol")
    if not with_mouse:
        return human
    mouse = orthologues().rename(columns={"entrez": "entrez_id", "ensembl": "ensembl_gene_id"})
    mouse["name"] = mouse["human"].map(dict(zip(human["symbol"], human["name"], strict=True)))
    return pd.concat([human, mouse]).fillna("")
