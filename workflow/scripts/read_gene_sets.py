from shutil import copyfile

from priortab.pipeline.job import job
from priortab.stages.readings import read_gene_sets

with job(snakemake.log[0], snakemake.threads):
    sets = read_gene_sets(snakemake.params.settings, snakemake.input.nomenclature, snakemake.input.files)
    copyfile(sets / "sets.gmt", snakemake.output.gmt)
    copyfile(sets / "account.tsv", snakemake.output.account)
