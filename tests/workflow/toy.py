"""Small files for every kind of experiment, with a known signal. `python toy.py FOLDER` writes them."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from priortab.paths import ROOT

SETS, SET_SIZE = 12, 10
NOMENCLATURE = (
    pd.read_csv(ROOT / "resources" / "example" / "hgnc.tsv.gz", sep="\t", dtype=str, nrows=2000)
    .query("locus_group == 'protein-coding gene' and status == 'Approved'")
    .head(SETS * SET_SIZE)
)
GENES = NOMENCLATURE["symbol"].tolist()
PATHWAYS = {f"pathway_{index}": GENES[index * SET_SIZE :][:SET_SIZE] for index in range(SETS)}
# `status` follows this pathway, `level` this gene, and survival the pathway and age.
PLANTED_PATHWAY, PLANTED_GENE = "pathway_3", GENES[77]
DRUGS = [f"drug{letter}" for letter in "abcdefghijkl"]


def write_toy(folder: Path) -> None:
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("toy.yaml"), folder / "config.yaml")
    NOMENCLATURE.to_csv(folder / "hgnc.tsv", sep="\t", index=False)
    (folder / "pathways.gmt").write_text(
        "".join("\t".join([name, name, *genes]) + "\n" for name, genes in PATHWAYS.items())
    )
    edges = [(a, b) for genes in PATHWAYS.values() for a in genes for b in genes if a < b]
    pd.DataFrame(edges, columns=["gene_a", "gene_b"]).to_csv(folder / "edges.csv", index=False)
    for name, count in {"tumours": 300, "others": 90}.items():
        expression, activity = profiles(name, count, rng)
        expression.to_csv(folder / f"{name}.csv")
        outcomes(expression, activity, rng).to_csv(folder / f"{name}_samples.csv")
    write_screen(folder, rng)
    write_cells(folder, rng)


def profiles(name: str, count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Log expression, in which a pathway's genes vary together, and the planted pathway's activity."""
    activity = rng.normal(size=(count, SETS))
    values = 8 + activity.repeat(SET_SIZE, axis=1) + rng.normal(scale=0.7, size=(count, len(GENES)))
    samples = pd.Index([f"{name}{index}" for index in range(count)], name="sample")
    return pd.DataFrame(values.round(3), samples, GENES), activity[:, list(PATHWAYS).index(PLANTED_PATHWAY)]


def outcomes(expression: pd.DataFrame, activity: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    count = len(expression)
    age = rng.normal(60, 10, count).round()
    death, censoring = rng.exponential(np.exp(-1.5 * activity - (age - 60) / 12)), rng.exponential(10, count)
    columns = {
        "status": np.where(activity + rng.normal(scale=0.2, size=count) > 0, "positive", "negative"),
        "level": (expression[PLANTED_GENE] + rng.normal(scale=0.3, size=count)).round(3),
        "months": (1 + 12 * np.minimum(death, censoring)).round(2),
        "died": (death <= censoring).astype(int),
        "age": age,
        "site": rng.choice(["east", "north", "west"], count),
    }
    return pd.DataFrame(columns, index=expression.index)


def write_screen(folder: Path, rng: np.random.Generator) -> None:
    """Half of the drugs hit the planted pathway, and are the more potent."""
    expression, activity = profiles("line", 30, rng)
    expression.to_csv(folder / "lines.csv")
    hits = {drug: PLANTED_PATHWAY if index % 2 else "pathway_0" for index, drug in enumerate(DRUGS)}
    targets = [(drug, ";".join(rng.choice(PATHWAYS[hits[drug]], 6, replace=False))) for drug in DRUGS]
    pd.DataFrame(targets, columns=["treatment", "targets"]).to_csv(folder / "drugs.csv", index=False)
    rows = [
        (sample, drug, round(rng.normal(-level - 2 * (hits[drug] == PLANTED_PATHWAY), 0.3), 3))
        for sample, level in zip(expression.index, activity, strict=True)
        for drug in DRUGS
    ]
    pd.DataFrame(rows, columns=["sample", "treatment", "growth"]).to_csv(folder / "screen.csv", index=False)


def write_cells(folder: Path, rng: np.random.Generator) -> None:
    """Raw counts, mostly zeros. Each of three cell types has a pathway of its own switched on."""
    kind = rng.integers(3, size=240)
    rate = 0.3 + 3 * (kind[:, None] == np.arange(len(GENES)) // SET_SIZE)
    cells = pd.DataFrame(
        {"cell_type": np.array(["B", "T", "tumour"])[kind], "patient": [f"p{i % 8}" for i in range(240)]},
        index=[f"cell{index}" for index in range(240)],
    )
    counts = sparse.csr_matrix(rng.poisson(rate).astype(np.float32))
    AnnData(counts, cells, pd.DataFrame(index=GENES)).write_h5ad(folder / "cells.h5ad")


if __name__ == "__main__":
    write_toy(Path(sys.argv[1]))
