import json
from pathlib import Path

from priortab.data.cohort import Cohort
from priortab.data.export import read_tsv, write_tsv
from priortab.data.splits import load_splits
from priortab.evaluation.comparison import Evidence, judge
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    settings, metrics = snakemake.params.settings, read_tsv(snakemake.input.metrics, text=("model",))
    splits = [split for path in snakemake.input.splits for split in load_splits(path)]
    comparison, summary = judge(
        metrics, cohort, Evidence.of(cohort, splits, settings["unit"]), settings["contenders"]
    )
    write_tsv(comparison, snakemake.output.comparison)
    Path(snakemake.output.summary).write_text(json.dumps(summary, indent=2), encoding="utf-8")
