from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.sources.catalogue import Source
from priortab.stages.sources import describe_sources

with job(snakemake.log[0], snakemake.threads):
    sources = [Source(**source) for source in snakemake.params.settings.values()]
    write_tsv(describe_sources(sources, [source.file for source in sources]), snakemake.output.table)
