from pathlib import Path

from priortab.pipeline.job import job
from priortab.runtime.cache import copy_out
from priortab.stages.graphs import evaluate_embedding

with job(snakemake.log[0], snakemake.threads):
    graph = Path(snakemake.input.graph[0]).parent
    copy_out(evaluate_embedding(graph, Path(snakemake.input.checkpoint)), graph)
