from priortab.stages.registry import ANALYSES

# Each stage in src/priortab/stages/analyses/ is a rule: score, compare, rank_genes, enrich and the others.
for stage in ANALYSES:

    rule:
        name:
            stage.name
        input:
            PLAN.inputs(stage.name),
        output:
            **PLAN.outputs(stage.name),
        log:
            f"logs/{stage.name}/{{experiment}}.log",
        conda:
            "../envs/priortab.yaml"
        resources:
            mem_mb=sized(*stage.memory_mb),
            runtime=sized(*stage.minutes),
        params:
            job=PLAN.params(stage.name),
        script:
            "../scripts/run_stage.py"
