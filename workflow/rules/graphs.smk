from priortab.stages.readings import assembly_settings, edge_readings, gene_set_reading, graph_readings
from priortab.stages.sources import source_path

EDGE_READINGS = edge_readings(SETTINGS)


rule read_edges:
    """Read one source's edges, with its genes as approved symbols. Graphs share the result."""
    input:
        unpack(lambda wildcards: EDGE_READINGS[wildcards.reading].inputs(SETTINGS)),
    output:
        edge_table=directory("results/edges/{reading}"),
    log:
        "logs/read_edges/{reading}.log",
    wildcard_constraints:
        reading="|".join(EDGE_READINGS),
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * attempt,
        runtime=30,
    params:
        settings=lambda wildcards: EDGE_READINGS[wildcards.reading].call,
        contents=lambda wildcards: contents(*EDGE_READINGS[wildcards.reading].inputs(SETTINGS).values()),
        code=lambda wildcards: fingerprint("read_edges", EDGE_READINGS[wildcards.reading].call.module),
    script:
        "../scripts/read_edges.py"


rule assemble_graph:
    """Join the sources into one typed graph, with one node for each gene, drug and disease."""
    input:
        edge_tables=lambda wildcards: [
            f"results/edges/{reading.key}" for reading in graph_readings(SETTINGS, wildcards.graph)
        ],
        synonyms=source_path(SETTINGS, "drug_synonyms"),
    output:
        nodes="results/graphs/{graph}/nodes.parquet",
        edges="results/graphs/{graph}/edges.parquet",
        drug_names="results/graphs/{graph}/drug_names.parquet",
        summary="results/graphs/{graph}/summary.tsv",
        account="results/graphs/{graph}/account.tsv",
    log:
        "logs/assemble_graph/{graph}.log",
    wildcard_constraints:
        graph="|".join(SETTINGS.graphs),
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 3000 * attempt,
        runtime=20,
    params:
        settings=lambda wildcards: assembly_settings(SETTINGS, wildcards.graph),
        contents=lambda wildcards: contents([source_path(SETTINGS, "drug_synonyms")]),
        code=fingerprint("assemble_graph"),
    script:
        "../scripts/assemble_graph.py"


rule read_gene_sets:
    """Write a collection of gene sets as one GMT file, with its genes as approved symbols."""
    input:
        unpack(lambda wildcards: gene_set_reading(SETTINGS, wildcards.gene_sets).inputs(SETTINGS)),
    output:
        gmt="results/gene_sets/{gene_sets}.gmt",
        account="results/gene_sets/{gene_sets}.account.tsv",
    log:
        "logs/read_gene_sets/{gene_sets}.log",
    wildcard_constraints:
        gene_sets="|".join(SETTINGS.gene_sets),
    conda:
        "../envs/priortab.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * attempt,
        runtime=10,
    params:
        settings=lambda wildcards: gene_set_reading(SETTINGS, wildcards.gene_sets).call,
        contents=lambda wildcards: contents(
            *gene_set_reading(SETTINGS, wildcards.gene_sets).inputs(SETTINGS).values()
        ),
        code=lambda wildcards: fingerprint(
            "read_gene_sets", gene_set_reading(SETTINGS, wildcards.gene_sets).call.module
        ),
    script:
        "../scripts/read_gene_sets.py"
