from priortab.models.registry import MODELS


rule rank_genes:
    """Compare each gene with the outcome: its rank, direction, effect, stability and false discovery rate."""
    input:
        cohort="results/experiments/{experiment}/cohort",
    output:
        genes="results/experiments/{experiment}/genes.tsv",
        gene_tests="results/experiments/{experiment}/gene_tests.tsv",
        top_gene_values="results/experiments/{experiment}/top_gene_values.tsv",
        treatment_genes="results/experiments/{experiment}/treatment_genes.tsv",
    log:
        "logs/rank_genes/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2000, 4),
        runtime=sized(15, 0.02),
    params:
        code=fingerprint("rank_genes"),
    script:
        "../scripts/rank_genes.py"


rule fit_signature:
    """Cross-validate panels of several sizes, and save the chosen one as a table and a bundle."""
    input:
        cohort="results/experiments/{experiment}/cohort",
        splits=PLAN.all_splits,
        dataset=PLAN.dataset,
        nomenclature=PLAN.nomenclature,
    output:
        signature="results/experiments/{experiment}/signature.tsv",
        signature_scores="results/experiments/{experiment}/signature_scores.tsv",
        bundle=directory("results/experiments/{experiment}/models/signature"),
    log:
        "logs/fit_signature/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(2000, 4),
        runtime=sized(15, 0.02),
    params:
        settings=PLAN.signature_settings,
        about=PLAN.about_training,
        code=fingerprint("fit_signature", MODELS["ridge"].module),
    script:
        "../scripts/fit_signature.py"


rule rank_features:
    """Rank features and gene sets by each model's own importances."""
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
        cohort="results/experiments/{experiment}/cohort",
        genes=rules.rank_genes.output.genes,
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
