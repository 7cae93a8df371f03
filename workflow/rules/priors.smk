rule embed_graph:
    """Learn a vector for every node, by our ComplEx or a PyKEEN model."""
    input:
        graph=rules.assemble_graph.output[:3],
    output:
        embedding="results/graphs/{graph}/embedding.safetensors",
        checkpoint="results/graphs/{graph}/checkpoint.safetensors",
    log:
        "logs/embed_graph/{graph}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2500, 150),
        runtime=sized(20, 5),
        gpu=NEEDS.embedding_gpus,
    params:
        settings=lambda wildcards: SETTINGS.graphs[wildcards.graph].embedding.plain(),
        code=fingerprint("embed_graph"),
    script:
        "../scripts/embed_graph.py"


rule evaluate_embedding:
    """Rank the held-out edges by the vectors from before they were learned."""
    input:
        graph=rules.assemble_graph.output[:3],
        checkpoint=rules.embed_graph.output.checkpoint,
    output:
        quality="results/graphs/{graph}/embedding_quality.tsv",
    log:
        "logs/evaluate_embedding/{graph}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2500, 20),
        runtime=20,
    params:
        code=fingerprint("evaluate_embedding"),
    script:
        "../scripts/evaluate_embedding.py"


rule align_graph:
    """Take from a graph the vectors and neighbours of an experiment's genes and drugs."""
    input:
        PLAN.inputs("align_graph"),
    output:
        **PLAN.outputs("align_graph"),
    log:
        "logs/align_graph/{experiment}/{graph}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 2),
        runtime=10,
    params:
        job=PLAN.params("align_graph"),
    script:
        "../scripts/run_stage.py"


rule make_mask:
    """Wire an experiment's genes to one unit for each gene set."""
    input:
        PLAN.inputs("make_mask"),
    output:
        **PLAN.outputs("make_mask"),
    log:
        "logs/make_mask/{experiment}/{mask}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 0.1),
        runtime=10,
    params:
        job=PLAN.params("make_mask"),
    script:
        "../scripts/run_stage.py"


rule walk_masks:
    """Wire features to random walks on their correlations, from each split's training rows."""
    input:
        PLAN.inputs("walk_masks"),
    output:
        **PLAN.outputs("walk_masks"),
    log:
        "logs/walk_masks/{experiment}/{mask}/{repeat}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(3000, 2),
        runtime=sized(20, 0.05),
    params:
        job=PLAN.params("walk_masks"),
    script:
        "../scripts/run_stage.py"


rule make_reference:
    """Line up what an earlier study found with an experiment's features, unless they share samples."""
    input:
        PLAN.inputs("make_reference"),
    output:
        **PLAN.outputs("make_reference"),
    log:
        "logs/make_reference/{experiment}/{reference}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2000, 8),
        runtime=sized(15, 0.1),
    params:
        job=PLAN.params("make_reference"),
    script:
        "../scripts/run_stage.py"
