from priortab.pipeline.job import job
from priortab.sources.reading import run_reader

with job(snakemake.log[0], snakemake.threads):
    contribution = run_reader(snakemake.params.settings, snakemake.input.nomenclature, snakemake.input.files)
    contribution.save(snakemake.output.contribution)
