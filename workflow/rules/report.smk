from priortab.pipeline.report import report_code, report_inputs
from priortab.report.protocol import protocols
from priortab.stages.sources import source_path


rule report:
    """Write one offline page for all experiments of the run, its answers and figures, and the settings behind it."""
    input:
        results=lambda wildcards: sorted(set().union(*report_inputs(SETTINGS).values())),
        sources=rules.record_sources.output.table,
    output:
        page=report("results/report.html", category="Report"),
        answers="results/answers.json",
        supplement="results/supplement.xlsx",
        figures=report(
            directory("results/figures"),
            patterns=["{experiment}/{figure}.svg"],
            category="Figures",
            subcategory="{experiment}",
        ),
        protocols=expand("results/experiments/{experiment}/protocol.json", experiment=SETTINGS.run),
    log:
        "logs/report.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2000, 0.2),
        runtime=sized(15, 0.01),
    params:
        settings=lambda wildcards: protocols(SETTINGS),
        missing=SETTINGS.missing,
        nomenclature=source_path(SETTINGS, SETTINGS.nomenclature),
        code=lambda wildcards: report_code(),
    script:
        "../scripts/report.py"
