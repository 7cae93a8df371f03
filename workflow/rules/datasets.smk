from priortab.pipeline import datasets
from priortab.stages.sources import source_path


rule convert_workbook:
    """Turn the sheets of a big upstream workbook into text, once for all datasets."""
    input:
        workbook=lambda wildcards: source_path(SETTINGS, wildcards.source),
    output:
        sheets=directory(datasets.WORKBOOK),
    log:
        "logs/convert_workbook/{source}.log",
    wildcard_constraints:
        source="[^/]+",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, input, attempt: datasets.memory_mb(input, 20, attempt),
        runtime=20,
    params:
        settings=lambda wildcards: datasets.workbook_settings(SETTINGS, wildcards.source),
        contents=lambda wildcards: contents([source_path(SETTINGS, wildcards.source)]),
        code=fingerprint("convert_workbook"),
    script:
        "../scripts/convert_workbook.py"


rule read_dataset:
    """Read a dataset's files, resolve its genes, join its samples and normalise it."""
    input:
        unpack(lambda wildcards: datasets.read_inputs(SETTINGS, wildcards.dataset)),
    output:
        dataset="results/datasets/{dataset}.h5ad",
    log:
        "logs/read_dataset/{dataset}.log",
    wildcard_constraints:
        dataset="[^/]+",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, input, attempt: datasets.memory_mb(input, 8, attempt),
        runtime=60,
    params:
        settings=lambda wildcards: datasets.read_settings(SETTINGS, wildcards.dataset),
        contents=lambda wildcards: contents(*datasets.read_inputs(SETTINGS, wildcards.dataset).values()),
        code=lambda wildcards: datasets.read_code(SETTINGS, wildcards.dataset),
    script:
        "../scripts/read_dataset.py"
