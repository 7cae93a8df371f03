"""A few genes, and datasets read from text, for the readers' tests."""

import pandas as pd

from priortab.config.datasets import parse_dataset
from priortab.data.genes import COLUMNS, GeneTable
from priortab.sources.cohorts import files

# HGNC ID, symbol, aliases, previous symbols, Entrez ID, Ensembl ID, UniProt accession
KNOWN = [
    (11998, "TP53", "p53", "", 7157, 141510, "P04637"),
    (3236, "EGFR", "ERBB1", "ERBB", 1956, 146648, "P00533"),
    (7553, "MYC", "c-Myc", "", 4609, 136997, "P01106"),
    (3430, "ERBB2", "HER2|NEU", "NGL", 2064, 141736, "P04626"),
    (7133, "KMT2D", "MLL4", "MLL2", 8085, 167548, "O14686"),
    (15840, "KMT2B", "MLL4", "", 9757, 272333, "Q9UMN6"),
    (4931, "HLA-A", "", "", 3105, 206503, "P04439"),
    (7729, "SEPTIN2", "", "SEPT2", 4735, 168385, "Q15019"),
    (26077, "MARCHF1", "", "MARCH1", 55016, 145416, "Q8TCQ1"),
    (26189, "MTARC1", "", "MARC1", 64757, 186205, "Q5VT66"),
]
ROWS = [
    (
        f"HGNC:{hgnc}",
        symbol,
        "Approved",
        "protein-coding gene",
        alias,
        old,
        str(entrez),
        f"ENSG{ensembl:011}",
        uniprot,
    )
    for hgnc, symbol, alias, old, entrez, ensembl, uniprot in KNOWN
]
WITHDRAWN = ("HGNC:1", "GONE1", "Entry Withdrawn", "withdrawn", "", "", "", "", "")
GENES = GeneTable(pd.DataFrame([*ROWS, WITHDRAWN], columns=COLUMNS))

COUNTS = "gene,S1,S2,007\nTP53,10,200,3000\nEGFR,40,0,60\nMYC,700,80,9\n"
COUNTED = {"S1": [10, 40, 700], "S2": [200, 0, 80], "007": [3000, 60, 9]}


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read_files(path, scale="counts", matrix=None, **entry):
    """The dataset, before normalisation, of one matrix file and any further keys."""
    matrices = {"expression": {"path": str(path), "scale": scale, **(matrix or {})}, **entry.pop("more", {})}
    return files.read(parse_dataset({"matrices": matrices, **entry}), {}, GENES)


def read_texts(folder, counts=COUNTS, scale="counts", samples=None, responses=None, **entry):
    for key, text in (("samples", samples), ("responses", responses)):
        if text is not None:
            entry[key] = {"path": str(write(folder, f"{key}.csv", text)), **entry.pop(f"{key}_keys", {})}
    return read_files(write(folder, "matrix.csv", counts), scale, **entry)


def frame(dataset):
    values = dataset.matrix.toarray() if hasattr(dataset.matrix, "toarray") else dataset.matrix
    return pd.DataFrame(values, dataset.samples.index, dataset.features.index)


def by_sample(dataset):
    return frame(dataset)[["TP53", "EGFR", "MYC"]].T.to_dict("list")


def noted(dataset, action, reason):
    """The count and the names of the one entry of the account with this action and reason."""
    (entry,) = [each for each in dataset.account.entries if each[1] == action and reason in each[3]]
    return entry[2], entry[4]
