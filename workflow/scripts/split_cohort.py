from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import save_splits
from priortab.evaluation.design import split_cohort
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    splits = split_cohort(cohort, SplitsConfig(**snakemake.params.settings), snakemake.wildcards.repeat)
    save_splits(splits, len(cohort.table), snakemake.output.splits)
