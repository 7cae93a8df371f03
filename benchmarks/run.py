"""Measure the named rows, or all, and write results/benchmarks.tsv. Rows that are not named are kept."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from priortab.paths import ROOT

ROWS = {
    "study_joint": "studies:joint",
    "study_joint_process": "studies:joint_with_start",
    "study_default": "studies:default_models",
    "study_first": "studies:first_study",
    "study_1000_samples": "sizes:samples_1000",
    "study_5000_samples": "sizes:samples_5000",
    "study_cpgs": "sizes:cpgs",
    "study_850k_cpgs": "sizes:cpgs_850k",
    "run_htseq": "studies:htseq_run",
    "run_ridge": "studies:ridge_run",
    "example": "studies:example",
    "predict": "studies:predict",
    "plato_epoch": "networks:plato_epoch",
    "plato_cohort_epoch": "networks:plato_cohort_epoch",
    "sparse_layer": "networks:sparse_layer",
    "walk_mask": "walk_mask:measure",
    "embedding": "embedding:measure",
    "plato_base": "scaling:plato_base",
    "plato_10x_samples": "scaling:plato_10x_samples",
    "plato_10x_edges": "scaling:plato_10x_edges",
    "stabnet_base": "scaling:stabnet_base",
    "stabnet_10x_samples": "scaling:stabnet_10x_samples",
    "stabnet_10x_edges": "scaling:stabnet_10x_edges",
    "plato_attention": "networks:plato_attention",
    "read_integers": "reading:integers",
    "read_decimals": "reading:decimals",
    "read_wide": "reading:wide",
    "read_htseq": "reading:htseq",
    "drugbank": "drugbank:measure",
    "cbioportal": "cbioportal:measure",
    "single_cell": "single_cell:measure",
}
NEEDS = {
    "plato_epoch": "results/experiments/pdx_brca/graphs/biomedical.safetensors",
    "embedding": "results/graphs/biomedical/edges.parquet",
}
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def measure(name: str) -> dict:
    module, function = ROWS[name].split(":")
    return getattr(import_module(module), function)()


def build(target: str) -> None:
    """From the stand-ins if they lie beside the working directory, and otherwise from downloads."""
    configs = ["config/full.yaml", *["tests/realdata/config.yaml"] * Path("../shared/data").is_dir()]
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "all"]
    command += ["--configfile", *(ROOT / config for config in configs), "--config", "run=[pdx_brca]"]
    subprocess.run([*command, "--", target], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"there is no row {', '.join(unknown)}")
    path = Path("results/benchmarks.tsv")
    path.parent.mkdir(exist_ok=True)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    for name in names:
        if name in NEEDS and not Path(NEEDS[name]).exists():
            build(NEEDS[name])
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that each row has its own peak
            row = fresh.submit(measure, name).result()
        ratio = row["baseline"] / row["ours"] if row.get("baseline") else None
        rows = pd.read_csv(path, sep="\t").set_index("name").to_dict("index") if path.exists() else {}
        rows[name] = {
            "ours": row["ours"],
            "baseline": row.get("baseline"),
            "ratio": ratio,
            "peak_mb": row["peak_mb"],
        }
        table = pd.DataFrame([{"name": each} | rows[each] for each in ROWS if each in rows])
        table.to_csv(path, sep="\t", index=False, float_format="%.4g", na_rep="NA")
        print(name, rows[name], flush=True)


if __name__ == "__main__":
    main()
