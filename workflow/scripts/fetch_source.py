from pathlib import Path

from priortab.pipeline.job import job
from priortab.sources.download import fetch

with job(snakemake.log[0], snakemake.threads):
    (source,) = snakemake.params.settings
    fetch(source, Path(snakemake.output[0]))
