"""BioGRID's human interactions, with a relation for each experimental system."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.archives import open_data
from priortab.sources.columns import stream_columns

GENES = ["Entrez Gene Interactor A", "Entrez Gene Interactor B"]
ORGANISMS = ["Organism ID Interactor A", "Organism ID Interactor B"]
SYSTEM = "Experimental System"


def read(genes: GeneTable, tab3: Path) -> EdgeTable:
    found = EdgeTable()
    with open_data(tab3, "*Homo_sapiens*.tab3.txt") as stream:
        rows = pd.concat(stream_columns(stream, tab3, [*GENES, *ORGANISMS, SYSTEM]), ignore_index=True)
    rows = found.keep(rows, (rows[ORGANISMS] == "9606").all(axis=1), "not between two human genes")
    written = pd.Series(pd.unique(rows[GENES].to_numpy().ravel()), dtype=object)
    nodes = dict(zip(written, found.genes(written, genes.entrez(written)), strict=True))
    relation = rows[SYSTEM].str.lower().str.replace(r"\W+", "_", regex=True)
    found.link(rows[GENES[0]].map(nodes), relation, rows[GENES[1]].map(nodes), directed=False)
    return found
