from priortab.pipeline.job import job
from priortab.pipeline.reference_job import reference_for

with job(snakemake.log[0], snakemake.threads):
    reference_for(snakemake.input, snakemake.params.settings).save(snakemake.output.reference)
