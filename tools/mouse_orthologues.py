"""Write resources/mouse_orthologues.tsv.gz from babelgene's table of HCOP's mouse and human pairs.

python tools/mouse_orthologues.py PAIRS.tsv.gz
"""

import gzip
import sys

import pandas as pd

from priortab.data.genes import GeneTable
from priortab.paths import ROOT

MIN_SUPPORT = 3  # of HCOP's twelve databases
CREDIT = """\
# Mouse genes and their one-to-one human orthologues. Written by tools/mouse_orthologues.py.
# From the HGNC Comparison of Orthology Predictions (HCOP), through Igor Dolgalev's R package babelgene 22.9 (MIT).
"""


def one_to_one(pairs: pd.DataFrame) -> dict[str, str]:
    """Pairs in which each gene is the other's one best match: by support, and then by having the same name."""
    pairs = pairs[pairs["support_n"].astype(int) >= MIN_SUPPORT].dropna(subset=["symbol", "human"])
    score = 2 * pairs["support_n"].astype(int) + (pairs["symbol"].str.upper() == pairs["human"])
    score = score.groupby([pairs["symbol"], pairs["human"]]).max()
    is_best = [score.groupby(level=side).rank(method="max", ascending=False) == 1 for side in (0, 1)]
    return dict(score.index[is_best[0] & is_best[1]].tolist())


def main(path: str) -> None:
    pairs, genes = (
        pd.read_csv(path, sep="\t", dtype=str),
        GeneTable.read(ROOT / "resources/example/hgnc.tsv.gz"),
    )
    pairs["human"] = genes.entrez(pairs["human_entrez"])
    # Where Ensembl joins two of NCBI's genes, its ID and its evidence belong to the one with the human name.
    is_namesake = pairs["symbol"].str.upper() == pairs["human"]
    owners = pairs[is_namesake].dropna(subset="ensembl").groupby("ensembl")["symbol"].first()
    owner = pairs["ensembl"].map(owners)
    pairs.loc[owner.notna() & (owner != pairs["symbol"]) & ~is_namesake, ["ensembl", "human"]] = None
    table = pairs[["symbol", "entrez", "ensembl"]].dropna(subset="symbol").drop_duplicates()
    table = table.assign(human=table["symbol"].map(one_to_one(pairs))).sort_values(["symbol", "ensembl"])
    text = CREDIT + table.to_csv(sep="\t", index=False, lineterminator="\n")
    (ROOT / "resources/mouse_orthologues.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
