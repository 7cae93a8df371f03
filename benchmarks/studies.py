"""Whole studies, in CPU seconds of a new process and all that it starts, beside glmnet on the example's er_status."""

import os
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from priortab.paths import ROOT

EXAMPLE = ROOT / "resources" / "example"
FILES = [str(EXAMPLE / f"gse1992_{name}") for name in ("expression.tsv.gz", "samples.tsv")]
PRIORTAB = [sys.executable, "-c", "from priortab.cli.app import main; main()"]
GLMNET = """
suppressMessages(library(glmnet))
files <- commandArgs(TRUE)
x <- t(as.matrix(read.delim(files[1], row.names = 1, check.names = FALSE)))
y <- read.delim(files[2], row.names = 1, na.strings = c("", "NA"))[rownames(x), "er_status"]
x <- x[!is.na(y), ]; y <- factor(y[!is.na(y)]); x[is.na(x)] <- 0
set.seed(0); fold <- sample(rep(1:5, length.out = length(y)))
ridge <- function(rows) cv.glmnet(x[rows, ], y[rows], family = "binomial", alpha = 0, nfolds = 5)
for (k in 1:5) predict(ridge(fold != k), x[fold == k, ])
"""
STUDY = """
import sys, time
from priortab import study
models = {} if sys.argv[3] == "default" else {"models": [sys.argv[3]]}
start = time.process_time()
result = study(*sys.argv[1:3], target="er_status", verbose=False, **models)
print(time.process_time() - start)
for folder in sys.argv[4:]:
    result.save(folder)
"""


def cost(command: list[str], folder: str | None = None, **environment: str) -> dict:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"ours": seconds, "peak_mb": after.ru_maxrss / 1024, "printed": done.stdout}


@cache
def glmnet() -> dict:
    """Five folds, each a ridge cv.glmnet with five inner folds. It needs Rscript and glmnet."""
    return {"baseline": cost(["Rscript", "-e", GLMNET.strip().replace("\n", "; "), *FILES])["ours"]}


def joint(models: str = "joint") -> dict:
    """The call alone."""
    row = _warm([sys.executable, "-c", STUDY, *FILES, models])
    return row | {"ours": float(row["printed"])} | glmnet()


def default_models() -> dict:
    return joint("default")


def first_study() -> dict:
    """What an empty cache adds to `joint`."""
    with TemporaryDirectory() as folder:
        first, second = (
            cost([sys.executable, "-c", STUDY, *FILES, "joint"], PRIORTAB_CACHE=folder) for _ in range(2)
        )
    return first | {"ours": first["ours"] - second["ours"]} | glmnet()


def joint_with_start() -> dict:
    return _warm([sys.executable, "-c", STUDY, *FILES, "joint"]) | glmnet()


def predict() -> dict:
    """Ridge on another cohort, with labels and so with 500 bootstrap resamples."""
    with TemporaryDirectory() as folder:
        matrix, sheet = (str(EXAMPLE / f"gse3143_{name}") for name in ("expression.tsv.gz", "samples.tsv"))
        with ProcessPoolExecutor(1) as other:
            other.submit(cost, [sys.executable, "-c", STUDY, *FILES, "ridge", "model"], folder).result()
        command = [
            *PRIORTAB,
            "predict",
            "model",
            matrix,
            "--samples",
            sheet,
            "--standardise",
            "-o",
            "new.tsv",
        ]
        return _warm(command, folder)


def ridge_run() -> dict:
    """Counts of 100 samples and 20,000 genes, with the default graph and enrichment in the cache."""
    genes = pd.read_table(EXAMPLE / "hgnc.tsv.gz", usecols=["symbol", "locus_group"])
    genes = genes.sort_values("locus_group", key=lambda group: group != "protein-coding gene", kind="stable")
    rng, samples = np.random.default_rng(0), [f"S{number}" for number in range(100)]
    responder = rng.integers(0, 2, 100)
    means = np.exp(rng.uniform(2, 8, (20_000, 1)) + 0.5 * rng.normal(size=(20_000, 100)))
    means[:100] *= np.exp(0.5 * responder)
    with TemporaryDirectory() as folder:
        pd.DataFrame(rng.poisson(means), genes["symbol"][:20_000], samples).to_csv(Path(folder, "counts.csv"))
        pd.DataFrame({"sample": samples, "responder": responder}).to_csv(
            Path(folder, "sheet.csv"), index=False
        )
        arguments = (
            "--matrix counts.csv --samples sheet.csv --target responder --set experiment.models=[ridge]"
        )
        cost([*PRIORTAB, "init", *arguments.split()], folder)
        return _warm([*PRIORTAB, "run", "--forceall"], folder) | glmnet()


def htseq_run() -> dict:
    """`init` and then `run` with `joint`, on 550 files of GENCODE's size, with the graph in the cache."""
    genes = (
        pd.read_table(EXAMPLE / "hgnc.tsv.gz", usecols=["ensembl_gene_id"])
        .iloc[:, 0]
        .dropna()
        .unique()
        .tolist()
    )
    genes = sorted(genes + [f"ENSG9{number:010}" for number in range(60_483 - len(genes))])
    rng, samples = np.random.default_rng(0), [f"S{number}" for number in range(550)]
    responder, levels = rng.integers(0, 2, 550), rng.normal(1, 3.5, len(genes)).clip(max=11)
    effects = 0.3 * (rng.random(len(genes)) < 0.003)
    with TemporaryDirectory() as folder:
        Path(folder, "counts").mkdir()
        for sample, is_responder in zip(samples, responder, strict=True):
            counts = rng.poisson(np.exp(levels + 0.5 * rng.normal(size=len(genes)) + is_responder * effects))
            text = "".join(map("{}\t{}\n".format, genes, counts.tolist()))
            Path(folder, "counts", f"{sample}.htseq.counts").write_text(text, encoding="utf-8")
        pd.DataFrame({"sample": samples, "responder": responder}).to_csv(
            Path(folder, "sheet.csv"), index=False
        )
        with ProcessPoolExecutor(1) as other:
            other.submit(cost, [sys.executable, "-c", STUDY, *FILES, "joint"]).result()
        arguments = (
            "init --matrix counts --samples sheet.csv --target responder --set experiment.models=[joint]"
        )
        init, run = (cost([*PRIORTAB, *words.split()], folder) for words in (arguments, "run"))
    return run | {"ours": init["ours"] + run["ours"]} | glmnet()


def example() -> dict:
    """From nothing: its cache is empty."""
    with TemporaryDirectory() as folder:
        return cost([*PRIORTAB, "run"], folder, PRIORTAB_CACHE=str(Path(folder, "cache"))) | glmnet()


def _warm(command: list[str], folder: str | None = None) -> dict:
    """The second of two calls. The first has another parent, so that its peak memory does not count."""
    with ProcessPoolExecutor(1) as other:
        other.submit(cost, command, folder).result()
        return cost(command, folder)
