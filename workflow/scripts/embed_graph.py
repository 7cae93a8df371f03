from pathlib import Path

import pandas as pd

from priortab.config.priors import EmbeddingConfig
from priortab.data.export import write_tsv
from priortab.pipeline.hardware import device_for
from priortab.pipeline.job import job
from priortab.priors.complex import embed
from priortab.priors.graph import Graph

with job(snakemake.log[0], snakemake.threads):
    graph, config = (
        Graph.load(Path(snakemake.input.graph[0]).parent),
        EmbeddingConfig(**snakemake.params.settings),
    )
    embedding, quality = embed(graph, config, device_for(snakemake.resources.gpu))
    embedding.save(snakemake.output.embedding)
    write_tsv(pd.DataFrame([quality]), snakemake.output.quality)
