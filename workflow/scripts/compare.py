import json
from pathlib import Path

from priortab.data.arrays import load_arrays
from priortab.data.cohort import Cohort
from priortab.data.export import read_tsv, write_tsv
from priortab.data.splits import load_splits
from priortab.evaluation.fits import load_fits
from priortab.evaluation.verdicts import judge
from priortab.pipeline.job import job


def knowledge(model):
    paths = snakemake.input[f"prior_{sorted(settings['without_prior']).index(model)}"]
    return {name: array for path in paths for name, array in load_arrays(path).items()}


with job(snakemake.log[0], snakemake.threads):
    cohort, fits = Cohort.load(snakemake.input.cohort), load_fits(snakemake.input.fits)
    settings, metrics = snakemake.params.settings, read_tsv(snakemake.input.metrics, text=("model",))
    splits = [split for path in snakemake.input.splits for split in load_splits(path)]
    tables, summary = judge(cohort, splits, fits, metrics, settings, knowledge)
    for name, table in tables.items():
        write_tsv(table, snakemake.output[name])
    Path(snakemake.output.summary).write_text(json.dumps(summary, indent=2), encoding="utf-8")
