from functools import partial
from pathlib import Path

from priortab.config.priors import EmbeddingConfig
from priortab.pipeline.job import job, job_device
from priortab.runtime.cache import copy_out
from priortab.stages.graphs import embed_graph

with job(snakemake.log[0], snakemake.threads):
    graph = Path(snakemake.input.graph[0]).parent
    device = partial(job_device, snakemake.resources, "torch")
    copy_out(embed_graph(EmbeddingConfig(**snakemake.params.settings), graph, device), graph)
