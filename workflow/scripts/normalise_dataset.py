from priortab.data.assembly import normalise
from priortab.data.dataset import Dataset
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    normalise(Dataset.load(snakemake.input.dataset)).save(snakemake.output.dataset)
