"""A graph's embedding, as a folder in the user's cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.config.priors import EmbeddingConfig
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.export import write_tsv
from priortab.priors.graph import Graph
from priortab.runtime.cache import cached
from priortab.runtime.code import code_digest

CHECKPOINT = "checkpoint.safetensors"


def embed_graph(settings: dict[str, Any], graph: Path, device: Callable[[], str]) -> Path:
    """embedding.safetensors and its checkpoint, for the graph in that folder. `device` is asked only to train."""

    def make(folder: Path) -> None:
        from priortab.priors.complex import embed

        embedding, checkpoint = embed(Graph.load(graph), EmbeddingConfig(**settings), device())
        embedding.save(folder / "embedding.safetensors")
        save_arrays(folder / CHECKPOINT, checkpoint)

    files = [graph / "nodes.parquet", graph / "edges.parquet"]
    return cached("embeddings", files, [settings, code_digest(__name__)], make)


def evaluate_embedding(graph: Path, checkpoint: Path) -> Path:
    """embedding_quality.tsv. It is a step of its own, so that a fault here loses no training."""

    def make(folder: Path) -> None:
        from priortab.priors.complex import quality

        scores = quality(Graph.load(graph), load_arrays(checkpoint))
        write_tsv(pd.DataFrame([scores]), folder / "embedding_quality.tsv")

    return cached("embedding_quality", [graph / "edges.parquet", checkpoint], code_digest(__name__), make)
