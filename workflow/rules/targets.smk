from priortab.stages import inputs

# Named targets. Each runs one stage, and what it needs, for the experiments of the run.


rule datasets:
    input:
        expand("results/datasets/{dataset}.h5ad", dataset=SETTINGS.used_datasets),


rule graphs:
    input:
        expand(rules.assemble_graph.output.summary, graph=SETTINGS.used_graphs),


rule embeddings:
    input:
        expand(rules.embed_graph.output.embedding, graph=SETTINGS.used_graphs),
        expand(rules.evaluate_embedding.output.quality, graph=SETTINGS.used_graphs),


rule splits:
    input:
        PLAN.everywhere(inputs.splits),


rule masks:
    input:
        PLAN.everywhere(lambda job: job.mask_files),


rule fits:
    input:
        PLAN.everywhere(inputs.fits),


rule scores:
    input:
        PLAN.tables("metrics"),


rule comparisons:
    input:
        PLAN.tables("comparison"),


rule importance:
    input:
        PLAN.tables("genes", "importance"),


rule enrichment:
    input:
        PLAN.tables("enrichment"),
        PLAN.everywhere(lambda job: [job.table("pathway_activity")] if job.config.enrichment else []),


rule studies:
    input:
        PLAN.everywhere(lambda job: [job.table(name) for name in job.config.studies.tables]),


rule bundles:
    input:
        PLAN.everywhere(lambda job: [job.bundle(model) for model in job.saved]),


rule predictions:
    input:
        expand(rules.predict.output.tables, prediction=new_cohorts.wanted(SETTINGS)),
