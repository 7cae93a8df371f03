from priortab.pipeline import datasets
from priortab.pipeline.sources import source_path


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
        code=fingerprint("convert_workbook"),
    script:
        "../scripts/convert_workbook.py"


rule read_dataset:
    """Read a dataset's files, resolve its genes and join its samples."""
    input:
        unpack(lambda wildcards: datasets.read_inputs(SETTINGS, wildcards.dataset)),
    output:
        dataset=temp("results/datasets/unnormalised/{dataset}.h5ad"),
    log:
        "logs/read_dataset/{dataset}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, input, attempt: datasets.memory_mb(input, 8, attempt),
        runtime=60,
    params:
        settings=lambda wildcards: datasets.read_settings(SETTINGS, wildcards.dataset),
        code=lambda wildcards: datasets.read_code(SETTINGS, wildcards.dataset),
    script:
        "../scripts/read_dataset.py"


rule normalise_dataset:
    """Apply TMM and the logarithm, and keep the reference for later samples."""
    input:
        dataset=rules.read_dataset.output.dataset,
    output:
        dataset="results/datasets/{dataset}.h5ad",
    log:
        "logs/normalise_dataset/{dataset}.log",
    wildcard_constraints:
        dataset="[^/]+",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, input, attempt: datasets.memory_mb(input, 2, attempt),
        runtime=30,
    params:
        code=fingerprint("normalise_dataset"),
    script:
        "../scripts/normalise_dataset.py"
