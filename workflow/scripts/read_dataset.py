from priortab.config.datasets import parse_dataset
from priortab.pipeline.job import job
from priortab.sources.cohorts.registry import build_dataset

with job(snakemake.log[0], snakemake.threads):
    config = parse_dataset(snakemake.params.settings)
    sources = dict(zip(config.source_names, snakemake.input.sources, strict=True))
    nomenclature = next(iter(snakemake.input.nomenclature), None)
    build_dataset(config, sources, nomenclature).save(snakemake.output.dataset)
