from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.stages.sources import describe_sources

with job(snakemake.log[0], snakemake.threads):
    sources = snakemake.params.settings
    write_tsv(describe_sources(sources, [source.file for source in sources]), snakemake.output.table)
