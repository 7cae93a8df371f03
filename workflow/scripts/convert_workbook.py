from priortab.pipeline.job import job
from priortab.sources.columns import convert_workbook

with job(snakemake.log[0], snakemake.threads):
    convert_workbook(snakemake.input.workbook, snakemake.params.settings["sheets"], snakemake.output.sheets)
