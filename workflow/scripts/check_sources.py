from priortab.pipeline.job import job
from priortab.sources.catalogue import Source
from priortab.sources.download import check

with job(snakemake.log[0], snakemake.threads):
    check(Source(**source) for source in snakemake.params.settings.values())
