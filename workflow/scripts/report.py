from dataclasses import replace

from priortab.pipeline.job import job

with job(snakemake.log[0], snakemake.threads):
    from priortab.pipeline.answers import save_answers
    from priortab.pipeline.results import load_results, save_protocols
    from priortab.report.page import write_report
    from priortab.report.supplement import write_supplement

    save_protocols("results", snakemake.params.settings)
    results = replace(
        load_results("results", snakemake.params.settings),
        missing=snakemake.params.missing,
        nomenclature=snakemake.params.nomenclature,
    )
    save_answers(write_report(results, snakemake.output.page, snakemake.output.figures))
    write_supplement(results, snakemake.output.supplement)
