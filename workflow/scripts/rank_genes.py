from priortab.analysis.genes.table import gene_tables
from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    for name, table in gene_tables(Cohort.load(snakemake.input.cohort)).items():
        write_tsv(table, snakemake.output[name])
