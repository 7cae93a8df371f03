rule rank_features:
    """Rank features and gene sets by their excess over fits to shuffled labels."""
    input:
        cohort="results/experiments/{experiment}/cohort",
        fits=PLAN.ranked_fits,
        units=lambda wildcards: PLAN.named_units(wildcards).values(),
    output:
        features="results/experiments/{experiment}/importance.tsv",
        gene_sets="results/experiments/{experiment}/gene_set_importance.tsv",
    log:
        "logs/rank_features/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1000, 2),
        runtime=10,
    params:
        settings=PLAN.named_units,
        code=fingerprint("rank_features"),
    script:
        "../scripts/rank_features.py"


rule enrich:
    """Test which gene sets hold more of the top genes than chance would give."""
    input:
        importance=rules.rank_features.output.features,
        comparison=rules.compare.output.comparison,
        libraries=PLAN.libraries,
    output:
        enrichment="results/experiments/{experiment}/enrichment.tsv",
        libraries="results/experiments/{experiment}/enrichment_libraries.tsv",
    log:
        "logs/enrich/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 10),
        runtime=15,
    params:
        code=fingerprint("enrich"),
    script:
        "../scripts/enrich.py"
