"""The other names under which `predict` would find a model's genes."""

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.data.mouse import orthologues

# HGNC's columns, from the surest kind of name to the weakest.
KINDS = {
    "ensembl_gene_id": "ensembl",
    "prev_symbol": "previous",
    "entrez_id": "entrez",
    "uniprot_ids": "uniprot",
    "alias_symbol": "alias",
}


def find_synonyms(
    names: pd.Series, identifiers: str, genes: GeneTable | None, are_proteins: bool
) -> pd.DataFrame:
    """Return each `synonym` that means one of `names` and no other gene, with its `kind` and that name's `position`."""
    if identifiers == "mouse":
        table = orthologues().melt("symbol", ["ensembl", "entrez"], "kind", "synonym")
    elif identifiers == "hgnc" and genes is not None:
        columns = [column for column, kind in KINDS.items() if are_proteins or kind != "uniprot"]
        table = genes.table[genes.table["symbol"].isin(names)].melt("symbol", columns, "kind", "synonym")
        table = table.assign(kind=table["kind"].map(KINDS), synonym=table["synonym"].str.split("|"))
        table = table.explode("synonym").dropna()
        table = table[table["synonym"] != ""]
        table = table[genes.resolve(table["synonym"]).fillna("").to_numpy() == table["symbol"].to_numpy()]
    else:
        table = pd.DataFrame(columns=["symbol", "kind", "synonym"], dtype=object)
    table = table.assign(position=pd.Index(names).get_indexer(table["symbol"]))
    is_plain = table["synonym"].str.fullmatch(r"[A-Za-z\d][A-Za-z\d._-]*").astype(bool)
    table = table[is_plain & (table["position"] >= 0) & ~table["synonym"].isin(names)]
    return table.drop_duplicates("synonym")[["synonym", "kind", "position"]]
