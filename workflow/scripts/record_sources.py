from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.sources.catalogue import Source
from priortab.sources.download import describe

with job(snakemake.log[0], snakemake.threads):
    sources = [Source(**source) for source in snakemake.params.settings.values()]
    write_tsv(describe(sources), snakemake.output.table)
