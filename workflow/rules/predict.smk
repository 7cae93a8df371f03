from priortab.pipeline import datasets
from priortab.pipeline import predictions as new_cohorts


rule predict:
    """Score a new cohort with a saved model and, if it has labels, measure how well the model does."""
    input:
        unpack(lambda wildcards: new_cohorts.inputs(SETTINGS.predictions[wildcards.prediction])),
    output:
        tables=directory(new_cohorts.OUTPUT),
    log:
        "logs/predict/{prediction}.log",
    wildcard_constraints:
        prediction=r"[\w-]+",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, input, attempt: datasets.memory_mb(input, 8, attempt),
        runtime=60,
    params:
        settings=lambda wildcards: new_cohorts.plain(SETTINGS.predictions[wildcards.prediction]),
        contents=lambda wildcards: contents(
            new_cohorts.inputs(SETTINGS.predictions[wildcards.prediction])["files"]
        ),
        code=lambda wildcards: new_cohorts.code(),
    script:
        "../scripts/predict.py"
