rule score:
    """Write every held-out prediction, score each split, and measure the decisions that follow."""
    input:
        cohort="results/experiments/{experiment}/cohort",
        splits=PLAN.all_splits,
        fits=PLAN.all_fits,
    output:
        metrics="results/experiments/{experiment}/metrics.tsv",
        predictions="results/experiments/{experiment}/predictions.tsv",
        treatments="results/experiments/{experiment}/treatments.tsv",
        settings="results/experiments/{experiment}/settings.tsv",
        calls="results/experiments/{experiment}/calls.tsv",
        survival="results/experiments/{experiment}/survival.tsv",
        hazard_ratios="results/experiments/{experiment}/hazard_ratios.tsv",
        picks="results/experiments/{experiment}/picks.tsv",
        selective_treatments="results/experiments/{experiment}/selective_treatments.tsv",
        mistakes="results/experiments/{experiment}/mistakes.tsv",
    log:
        "logs/score/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 20),
        runtime=sized(10, 0.1),
    params:
        settings=PLAN.score_settings,
        code=fingerprint("score"),
    script:
        "../scripts/score.py"


rule compare:
    """Test for signal, and judge each model against the others and against its controls."""
    input:
        unpack(PLAN.judged_priors),
        cohort="results/experiments/{experiment}/cohort",
        splits=PLAN.all_splits,
        fits=PLAN.all_fits,
        metrics=rules.score.output.metrics,
    output:
        comparison="results/experiments/{experiment}/comparison.tsv",
        intervals="results/experiments/{experiment}/intervals.tsv",
        signal="results/experiments/{experiment}/signal.tsv",
        priors="results/experiments/{experiment}/priors.tsv",
        learning_curve="results/experiments/{experiment}/learning_curve.tsv",
        summary="results/experiments/{experiment}/summary.json",
    log:
        "logs/compare/{experiment}.log",
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=sized(1500, 20),
        runtime=sized(10, 0.1),
    params:
        settings=PLAN.comparison_settings,
        code=fingerprint("compare"),
    script:
        "../scripts/compare.py"
