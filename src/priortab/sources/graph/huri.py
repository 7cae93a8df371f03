"""The Human Reference Interactome: pairs of Ensembl genes found by yeast two-hybrid screens."""

from pathlib import Path

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.columns import read_columns


def read(genes: GeneTable, pairs: Path) -> EdgeTable:
    found = EdgeTable()
    written = read_columns(pairs, [0, 1]).stack(future_stack=True)
    ends = found.genes(written, genes.ensembl(written)).unstack()
    found.link(ends[0], "two_hybrid", ends[1], directed=False)
    return found
