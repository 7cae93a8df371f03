from priortab.pipeline.job import job
from priortab.pipeline.results import load_results, save_protocols
from priortab.report.page import write_report

with job(snakemake.log[0], snakemake.threads):
    save_protocols("results", snakemake.params.settings)
    write_report(
        load_results("results", snakemake.params.settings), snakemake.output.page, snakemake.output.figures
    )
