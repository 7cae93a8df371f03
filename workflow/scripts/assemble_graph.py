from pathlib import Path

from priortab.pipeline.job import job
from priortab.runtime.cache import copy_out
from priortab.stages.graphs import assemble_graph

with job(snakemake.log[0], snakemake.threads):
    graph = assemble_graph(snakemake.params.settings, snakemake.input.edge_tables, snakemake.input.synonyms)
    copy_out(graph, Path(snakemake.output.nodes).parent)
