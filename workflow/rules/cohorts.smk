rule make_cohort:
    """Keep an experiment's labelled rows, and the features that its graph knows."""
    input:
        PLAN.inputs("make_cohort"),
    output:
        **PLAN.outputs("make_cohort"),
    log:
        "logs/make_cohort/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 4),
        runtime=sized(10, 0.01),
    params:
        job=PLAN.params("make_cohort"),
    script:
        "../scripts/run_stage.py"


rule split_cohort:
    """Save one repeat's splits, which all models share."""
    input:
        PLAN.inputs("split_cohort"),
    output:
        **PLAN.outputs("split_cohort"),
    log:
        "logs/split_cohort/{experiment}/{repeat}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 0.1),
        runtime=10,
    params:
        job=PLAN.params("split_cohort"),
    script:
        "../scripts/run_stage.py"
