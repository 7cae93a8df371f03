"""The Drug Repurposing Hub: targets, and the chemical identifiers that join its drugs to other sources'."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns

LAYOUT = {"preamble": b"!", "quoted": True, "encoding": "latin-1"}


def read(genes: GeneTable, drugs: Path, samples: Path) -> EdgeTable:
    found = EdgeTable()
    rows = read_columns(drugs, ["pert_iname", "target"], **LAYOUT)
    found.describe("drug:" + rows["pert_iname"], "name", rows["pert_iname"])
    rows = rows.dropna()
    rows = rows.assign(target=rows["target"].str.split("|")).explode("target")
    targets = found.genes(rows["target"], genes.symbols(rows["target"], aliases=False))
    found.link("drug:" + rows["pert_iname"], "targets", targets)

    rows = read_columns(samples, ["pert_iname", "InChIKey", "pubchem_cid"], **LAYOUT)
    nodes = "drug:" + rows["pert_iname"]
    found.describe(nodes, "name", rows["pert_iname"])
    found.describe(nodes, "inchikey", rows["InChIKey"])
    found.describe(nodes, "pubchem", rows["pubchem_cid"])
    return found
