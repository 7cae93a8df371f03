"""Interactions between proteins, from BioGRID, HuRI and STRING."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.archives import open_data
from priortab.sources.columns import read_columns, stream_columns

BIOGRID_GENES = ["Entrez Gene Interactor A", "Entrez Gene Interactor B"]
BIOGRID_ORGANISMS = ["Organism ID Interactor A", "Organism ID Interactor B"]
BIOGRID_SYSTEM = "Experimental System"
HIGH_CONFIDENCE = 700  # STRING's own threshold

Lookup = Callable[[pd.Series], pd.Series]  # from identifiers to approved symbols


def read_biogrid(genes: GeneTable, tab3: Path) -> EdgeTable:
    """Read BioGRID's human interactions, with a relation for each experimental system."""
    found = EdgeTable()
    rows = read_columns(tab3, [*BIOGRID_GENES, *BIOGRID_ORGANISMS, BIOGRID_SYSTEM], "*Homo_sapiens*.tab3.txt")
    rows = found.keep(rows, (rows[BIOGRID_ORGANISMS] == "9606").all(axis=1), "not between two human genes")
    first, second = _ends(rows[BIOGRID_GENES], genes.entrez, found)
    relation = rows[BIOGRID_SYSTEM].str.lower().str.replace(r"\W+", "_", regex=True)
    found.link(first, relation, second, directed=False)
    return found


def read_huri(genes: GeneTable, pairs: Path) -> EdgeTable:
    """Read the Human Reference Interactome: pairs of Ensembl genes found by yeast two-hybrid screens."""
    found = EdgeTable()
    first, second = _ends(read_columns(pairs, [0, 1]), genes.ensembl, found)
    found.link(first, "two_hybrid", second, directed=False)
    return found


def read_string_pairs(genes: GeneTable, pairs: Path) -> EdgeTable:
    """Read STRING's embedded physical links, which are pairs of symbols."""
    found = EdgeTable()
    first, second = _ends(
        read_columns(pairs, ["gene_a", "gene_b"]), partial(genes.symbols, aliases=False), found
    )
    found.link(first, "physical_interaction", second, directed=False)
    return found


def read_string_links(genes: GeneTable, links: Path, info: Path) -> EdgeTable:
    """Read STRING's confident associations of any kind."""
    found = EdgeTable()
    rows = _confident(links, ["protein1", "protein2", "combined_score"], " ", found)
    first, second = _ends(rows[["protein1", "protein2"]], _string_genes(genes, info), found)
    found.link(first, "functional_association", second, directed=False)
    return found


def read_string_actions(genes: GeneTable, actions: Path, info: Path) -> EdgeTable:
    """Read STRING's modes of action. `info` must be of the same release, as protein IDs change between them."""
    found = EdgeTable()
    columns = ["item_id_a", "item_id_b", "mode", "is_directional", "a_is_acting", "score"]
    rows = _confident(actions, columns, "\t", found)
    first, second = _ends(rows[columns[:2]], _string_genes(genes, info), found)
    forward = rows["a_is_acting"] == "t"
    relation = rows["mode"].replace({"ptmod": "post_translational_modification"})
    found.link(
        first.where(forward, second), relation, second.where(forward, first), rows["is_directional"] == "t"
    )
    return found


def _confident(path: Path, columns: list[str], separator: str, found: EdgeTable) -> pd.DataFrame:
    """Read the rows whose score, the last of `columns`, is high. The whole table has over ten million."""
    kept, total = [], 0
    with open_data(path) as stream:
        for rows in stream_columns(stream, path, columns, separator):
            total += len(rows)
            kept.append(rows[rows[columns[-1]].astype(float) >= HIGH_CONFIDENCE])
    found.account.note("rows", "dropped", total - sum(map(len, kept)), f"score below {HIGH_CONFIDENCE}")
    return pd.concat(kept, ignore_index=True)


def _string_genes(genes: GeneTable, info: Path) -> Lookup:
    """Return a lookup of the genes of STRING's proteins."""
    names = dict(read_columns(info, [0, 1]).to_numpy())  # by position: the headings differ between releases
    return lambda proteins: genes.symbols(proteins.map(names), aliases=False)


def _ends(pairs: pd.DataFrame, lookup: Lookup, found: EdgeTable) -> list[pd.Series]:
    """Turn two columns of identifiers into gene nodes, looking each identifier up once."""
    written = pd.Series(pd.unique(pairs.to_numpy().ravel()), dtype=object)
    nodes = dict(zip(written, found.genes(written, lookup(written)), strict=True))
    return [column.map(nodes) for _, column in pairs.items()]
