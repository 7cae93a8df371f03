"""A graph's embedding, as a folder in the user's cache."""

from pathlib import Path
from typing import Any

import pandas as pd

from priortab.config.priors import EmbeddingConfig
from priortab.data.export import write_tsv
from priortab.priors.graph import Graph
from priortab.stages.cache import cached
from priortab.stages.code import code_digest
from priortab.stages.hardware import device_for


def embed_graph(settings: dict[str, Any], graph: Path, gpus: int) -> Path:
    """embedding.safetensors and embedding_quality.tsv, for the graph in that folder."""

    def make(folder: Path) -> None:
        from priortab.priors.complex import embed

        embedding, quality = embed(Graph.load(graph), EmbeddingConfig(**settings), device_for(gpus))
        embedding.save(folder / "embedding.safetensors")
        write_tsv(pd.DataFrame([quality]), folder / "embedding_quality.tsv")

    files = [graph / "nodes.parquet", graph / "edges.parquet"]
    return cached("embeddings", files, [settings, code_digest(__name__)], make)
