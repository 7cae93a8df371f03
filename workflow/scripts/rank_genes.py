from priortab.analysis.genes.table import gene_tables
from priortab.analysis.genes.treatments import treatment_genes
from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort)
    write_tsv(treatment_genes(cohort), snakemake.output.treatment_genes)
    for name, table in gene_tables(cohort).items():
        write_tsv(table, snakemake.output[name])
