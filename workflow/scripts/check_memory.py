from pathlib import Path

from priortab.pipeline.estimates import check_estimates
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    settings = snakemake.params.settings
    check_estimates(Path(snakemake.output.memory), settings, settings.variants)
