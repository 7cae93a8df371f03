from pathlib import Path

from priortab.pipeline.job import job
from priortab.report.page import write_report
from priortab.report.results import Results, save_protocols

with job(snakemake.log[0], snakemake.threads):
    root, protocols = Path(snakemake.output.page).parent, snakemake.params.settings
    save_protocols(root, protocols)
    write_report(Results.load(root, protocols), snakemake.output.page, snakemake.output.figures)
