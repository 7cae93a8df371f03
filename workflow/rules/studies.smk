from priortab.pipeline.studies import StudyPlan

STUDY_PLAN = StudyPlan(PLAN, NEEDS)


rule sweep_simulation:
    """Refit a variant as the simulation's settings vary, and score its importances against the truth."""
    input:
        unpack(PLAN.fit_inputs),
    output:
        part=directory("results/experiments/{experiment}/studies/parts/{study,sweep}/{variant}/{part}"),
    log:
        "logs/sweep_simulation/{experiment}/{study}/{variant}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: lambda wildcards: PLAN.config(wildcards).threads
    resources:
        mem_mb=STUDY_PLAN.memory,
        runtime=STUDY_PLAN.minutes,
        gpu=NEEDS.fit_gpus,
        limit_gb=SETTINGS.max_memory_gb,
    params:
        settings=STUDY_PLAN.settings,
        code=STUDY_PLAN.code,
    script:
        "../scripts/sweep_simulation.py"


rule remove_features:
    """Retrain a variant without its most, and its least, important features."""
    input:
        unpack(PLAN.fit_inputs),
    output:
        part=directory("results/experiments/{experiment}/studies/parts/{study,removal}/{variant}/{part}"),
    log:
        "logs/remove_features/{experiment}/{study}/{variant}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: lambda wildcards: PLAN.config(wildcards).threads
    resources:
        mem_mb=STUDY_PLAN.memory,
        runtime=STUDY_PLAN.minutes,
        gpu=NEEDS.fit_gpus,
        limit_gb=SETTINGS.max_memory_gb,
    params:
        settings=STUDY_PLAN.settings,
        code=STUDY_PLAN.code,
    script:
        "../scripts/remove_features.py"


rule project_samples:
    """Map a network's representation of held-out samples to two dimensions."""
    input:
        unpack(PLAN.fit_inputs),
    output:
        part=directory("results/experiments/{experiment}/studies/parts/{study,umap}/{variant}/{part}"),
    log:
        "logs/project_samples/{experiment}/{study}/{variant}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: lambda wildcards: PLAN.config(wildcards).threads
    resources:
        mem_mb=STUDY_PLAN.memory,
        runtime=STUDY_PLAN.minutes,
        gpu=NEEDS.fit_gpus,
        limit_gb=SETTINGS.max_memory_gb,
    params:
        settings=STUDY_PLAN.settings,
        code=STUDY_PLAN.code,
    script:
        "../scripts/project_samples.py"


rule ablate_top_walk:
    """Find the walk that sTabNet weighs most, and retrain without its features."""
    input:
        unpack(PLAN.fit_inputs),
    output:
        part=directory("results/experiments/{experiment}/studies/parts/{study,top_walk}/{variant}/{part}"),
    log:
        "logs/ablate_top_walk/{experiment}/{study}/{variant}/{part}.log",
    conda:
        "../envs/priortab.yaml"
    threads: lambda wildcards: PLAN.config(wildcards).threads
    resources:
        mem_mb=STUDY_PLAN.memory,
        runtime=STUDY_PLAN.minutes,
        gpu=NEEDS.fit_gpus,
        limit_gb=SETTINGS.max_memory_gb,
    params:
        settings=STUDY_PLAN.settings,
        code=STUDY_PLAN.code,
    script:
        "../scripts/ablate_top_walk.py"


rule gather_rankings:
    """Join the parts of a sweep or a removal, and measure how far its rankings agree."""
    input:
        parts=STUDY_PLAN.parts,
    output:
        scores="results/experiments/{experiment}/studies/{study}.tsv",
        importance="results/experiments/{experiment}/studies/{study}_importance.tsv",
        agreement="results/experiments/{experiment}/studies/{study}_agreement.tsv",
    log:
        "logs/gather_rankings/{experiment}/{study}.log",
    wildcard_constraints:
        study="sweep|removal",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 40),
        runtime=15,
    params:
        code=fingerprint("gather_study"),
    script:
        "../scripts/gather_study.py"


rule gather_projections:
    """Join the networks' maps."""
    input:
        parts=STUDY_PLAN.parts,
    output:
        points="results/experiments/{experiment}/studies/{study}.tsv",
    log:
        "logs/gather_projections/{experiment}/{study}.log",
    wildcard_constraints:
        study="umap",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 40),
        runtime=15,
    params:
        code=fingerprint("gather_study"),
    script:
        "../scripts/gather_study.py"


rule gather_top_walks:
    """Join the splits' top walks, their scores and their feature graphs."""
    input:
        parts=STUDY_PLAN.parts,
    output:
        features="results/experiments/{experiment}/studies/{study}.tsv",
        scores="results/experiments/{experiment}/studies/{study}_removal.tsv",
        graph="results/experiments/{experiment}/studies/{study}_graph.tsv",
    log:
        "logs/gather_top_walks/{experiment}/{study}.log",
    wildcard_constraints:
        study="top_walk",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 40),
        runtime=15,
    params:
        code=fingerprint("gather_study"),
    script:
        "../scripts/gather_study.py"
