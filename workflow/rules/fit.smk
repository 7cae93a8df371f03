rule check_memory:
    """Estimate each model's memory on a new cohort, and refuse one that is too large before any is fitted."""
    input:
        cohort=rules.make_cohort.output.cohort,
    output:
        memory="results/experiments/{experiment}/memory.json",
    log:
        "logs/check_memory/{experiment}.log",
    priority: 1
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2000, 0.1),
        runtime=10,
    params:
        settings=NEEDS.memory_settings,
    script:
        "../scripts/check_memory.py"


rule fit:
    """Search, fit and predict held-out rows, for one variant and prior."""
    input:
        PLAN.inputs("fit"),
        memory=rules.check_memory.output.memory,
    output:
        **PLAN.outputs("fit"),
    log:
        "logs/fit/{experiment}/{variant}/{prior}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: NEEDS.threads
    resources:
        mem_mb=NEEDS.fit_memory,
        runtime=NEEDS.fit_minutes,
        limit_gb=NEEDS.limit_gb,
    params:
        job=PLAN.params("fit"),
    script:
        "../scripts/run_stage.py"


rule refit:
    """Fit a variant on all samples, and save it as a bundle."""
    input:
        PLAN.inputs("refit"),
        memory=rules.check_memory.output.memory,
    output:
        **PLAN.outputs("refit"),
    log:
        "logs/refit/{experiment}/{variant}.log",
    wildcard_constraints:
        variant=r"(?!(?:ensemble|signature)$)[\w-]+",
    conda:
        "../envs/priortab.yaml"
    threads: NEEDS.threads
    resources:
        mem_mb=NEEDS.fit_memory,
        runtime=NEEDS.fit_minutes,
        limit_gb=NEEDS.limit_gb,
    params:
        job=PLAN.params("refit"),
    script:
        "../scripts/run_stage.py"


rule weigh_ensemble:
    """Weigh the other models on each split's validation rows."""
    input:
        PLAN.inputs("weigh_ensemble"),
    output:
        **PLAN.outputs("weigh_ensemble"),
    log:
        "logs/weigh_ensemble/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 2),
        runtime=15,
    params:
        job=PLAN.params("weigh_ensemble"),
    script:
        "../scripts/run_stage.py"


rule bundle_ensemble:
    """Save the members' bundles together, with their average weights."""
    input:
        PLAN.inputs("bundle_ensemble"),
    output:
        **PLAN.outputs("bundle_ensemble"),
    log:
        "logs/bundle_ensemble/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 1),
        runtime=10,
    params:
        job=PLAN.params("bundle_ensemble"),
    script:
        "../scripts/run_stage.py"


rule ablate:
    """Refit a variant for a sweep, a removal of features, a UMAP or the top walk."""
    input:
        PLAN.inputs("ablate"),
        memory=rules.check_memory.output.memory,
    output:
        **PLAN.outputs("ablate"),
    log:
        "logs/ablate/{experiment}/{study}/{variant}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: NEEDS.threads
    resources:
        mem_mb=NEEDS.ablation_memory,
        runtime=NEEDS.ablation_minutes,
        limit_gb=NEEDS.limit_gb,
    params:
        job=PLAN.params("ablate"),
    script:
        "../scripts/run_stage.py"
