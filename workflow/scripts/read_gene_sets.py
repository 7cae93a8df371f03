from priortab.data.export import write_tsv
from priortab.pipeline.job import job
from priortab.priors.gene_sets import write_gmt
from priortab.sources.reading import run_reader

with job(snakemake.log[0], snakemake.threads):
    sets, account = run_reader(snakemake.params.settings, snakemake.input.nomenclature, snakemake.input.files)
    write_gmt(sets, snakemake.output.gmt)
    write_tsv(account.table(), snakemake.output.account)
