rule make_cohort:
    """Keep an experiment's labelled rows, and the features that its graph knows."""
    input:
        dataset=PLAN.dataset,
        graph=PLAN.cohort_graph,
    output:
        cohort=directory("results/experiments/{experiment}/cohort"),
        account="results/experiments/{experiment}/account.tsv",
    log:
        "logs/make_cohort/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 4),
        runtime=sized(10, 0.01),
    params:
        settings=PLAN.cohort_settings,
        code=fingerprint("make_cohort"),
    script:
        "../scripts/make_cohort.py"


rule split_cohort:
    """Save one repeat's splits, which all models share."""
    input:
        cohort="results/experiments/{experiment}/cohort",
    output:
        splits="results/experiments/{experiment}/splits/{repeat}.safetensors",
    log:
        "logs/split_cohort/{experiment}/{repeat}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 0.1),
        runtime=10,
    params:
        settings=PLAN.split_settings,
        code=fingerprint("split_cohort"),
    script:
        "../scripts/split_cohort.py"
