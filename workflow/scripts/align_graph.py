from pathlib import Path

from priortab.data.arrays import save_arrays
from priortab.data.cohort import Cohort
from priortab.pipeline.job import job
from priortab.priors.alignment import align_graph
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph

with job(snakemake.log[0], snakemake.threads):
    cohort = Cohort.load(snakemake.input.cohort, with_matrix=False)
    graph, embedding = (
        Graph.load(Path(snakemake.input.graph[0]).parent),
        Embedding.load(snakemake.input.embedding),
    )
    save_arrays(snakemake.output.prior, align_graph(graph, embedding, cohort.genes[1], cohort.drugs))
