"""STRING: confident associations between proteins, and their modes of action."""

from pathlib import Path

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.priors.edge_table import EdgeTable
from priortab.sources.archives import open_data
from priortab.sources.columns import read_columns, stream_columns

HIGH_CONFIDENCE = 700


def read_pairs(genes: GeneTable, pairs: Path) -> EdgeTable:
    """The embedded physical links, which are pairs of symbols."""
    found = EdgeTable()
    written = read_columns(pairs, ["gene_a", "gene_b"]).stack(future_stack=True)
    ends = found.genes(written, genes.symbols(written, aliases=False)).unstack()
    found.link(ends["gene_a"], "physical_interaction", ends["gene_b"], directed=False)
    return found


def read_links(genes: GeneTable, links: Path, info: Path) -> EdgeTable:
    found = EdgeTable()
    rows = _confident(links, ["protein1", "protein2", "combined_score"], " ", found)
    first, second = _gene_nodes(rows["protein1"], rows["protein2"], genes, info, found)
    found.link(first, "functional_association", second, directed=False)
    return found


def read_actions(genes: GeneTable, actions: Path, info: Path) -> EdgeTable:
    """`info` must be of the same release as `actions`, because protein IDs change between releases."""
    found = EdgeTable()
    columns = ["item_id_a", "item_id_b", "mode", "is_directional", "a_is_acting", "score"]
    rows = _confident(actions, columns, "\t", found)
    first, second = _gene_nodes(rows["item_id_a"], rows["item_id_b"], genes, info, found)
    forward = rows["a_is_acting"] == "t"
    relation = rows["mode"].replace({"ptmod": "post_translational_modification"})
    found.link(
        first.where(forward, second), relation, second.where(forward, first), rows["is_directional"] == "t"
    )
    return found


def _confident(path: Path, columns: list[str], separator: str, found: EdgeTable) -> pd.DataFrame:
    """Rows whose score, the last of `columns`, is high. The whole table has over ten million."""
    kept, total = [], 0
    with open_data(path) as stream:
        for rows in stream_columns(stream, path, columns, separator):
            total += len(rows)
            kept.append(rows[rows[columns[-1]].astype(float) >= HIGH_CONFIDENCE])
    found.account.note("rows", "dropped", total - sum(map(len, kept)), f"score below {HIGH_CONFIDENCE}")
    return pd.concat(kept, ignore_index=True)


def _gene_nodes(
    first: pd.Series, second: pd.Series, genes: GeneTable, info: Path, found: EdgeTable
) -> tuple[pd.Series, pd.Series]:
    names = dict(read_columns(info, [0, 1]).to_numpy())  # by position: the headings differ between releases
    proteins = pd.concat([first, second]).drop_duplicates()
    symbols = genes.symbols(proteins.map(names), aliases=False)
    nodes = dict(zip(proteins, found.genes(proteins, symbols), strict=True))
    return first.map(nodes), second.map(nodes)
