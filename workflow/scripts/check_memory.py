from pathlib import Path

from priortab.pipeline.job import job
from priortab.pipeline.resources import check_estimates

with job(snakemake.log[0], snakemake.threads):
    settings = snakemake.params.settings
    check_estimates(Path(snakemake.output.memory), settings, settings.variants)
