from priortab.pipeline.job import job
from priortab.sources.download import check

with job(snakemake.log[0], snakemake.threads):
    check(snakemake.params.settings)
