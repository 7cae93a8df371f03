from priortab.pipeline.job import job
from priortab.pipeline.stage_job import run_stage

with job(snakemake.log[0], snakemake.threads):
    run_stage(snakemake.params.job, snakemake.resources)
