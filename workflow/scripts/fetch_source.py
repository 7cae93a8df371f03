from pathlib import Path

from priortab.pipeline.job import job
from priortab.sources.catalogue import Source
from priortab.sources.download import fetch

with job(snakemake.log[0], snakemake.threads):
    (source,) = snakemake.params.settings.values()
    fetch(Source(**source), Path(snakemake.output[0]))
