from priortab.stages.readings import needed_sources
from priortab.stages.sources import downloads, pending_downloads, sources_of, source_path

DOWNLOADS = downloads(SETTINGS)


rule fetch_source:
    """Download one source. This runs on the submitting host, as compute nodes are often offline."""
    output:
        "resources/downloads/{file}",
    log:
        "logs/fetch_source/{file}.log",
    wildcard_constraints:
        file=pending_downloads(SETTINGS),
    localrule: True
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 500 * attempt,
        runtime=240,
    params:
        settings=lambda wildcards: sources_of(SETTINGS, [DOWNLOADS[wildcards.file]]),
    script:
        "../scripts/fetch_source.py"


rule download:
    """Fetch all that the run needs, so that the rest can run offline."""
    input:
        lambda wildcards: [source_path(SETTINGS, name) for name in needed_sources(SETTINGS)],
    localrule: True


rule check_sources:
    """Try the addresses that the run needs, and fail if one is dead. With no output, it runs when asked."""
    log:
        "logs/check_sources.log",
    localrule: True
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 500 * attempt,
        runtime=60,
    params:
        settings=lambda wildcards: sources_of(SETTINGS, needed_sources(SETTINGS)),
    script:
        "../scripts/check_sources.py"


rule record_sources:
    """List the version, checksum, licence and citation of every source that the run uses."""
    input:
        lambda wildcards: [source_path(SETTINGS, name) for name in needed_sources(SETTINGS)],
    output:
        table="results/sources.tsv",
    log:
        "logs/record_sources.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 500 * attempt,
        runtime=20,
    params:
        settings=lambda wildcards: sources_of(SETTINGS, needed_sources(SETTINGS)),
        contents=lambda wildcards: contents(source_path(SETTINGS, name) for name in needed_sources(SETTINGS)),
        code=fingerprint("record_sources"),
    script:
        "../scripts/record_sources.py"
