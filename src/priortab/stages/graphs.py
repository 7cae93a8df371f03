"""From edges to a graph and its embedding. Each step returns a folder in the user's cache."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from priortab.config.priors import EmbeddingConfig
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.export import TEXT_COLUMNS, read_tsv, write_tsv
from priortab.priors.edge_table import EdgeTable
from priortab.priors.graph import Graph
from priortab.runtime.cache import cached
from priortab.runtime.code import code_digest

EMBEDDING = "embedding.safetensors"
CHECKPOINT = "checkpoint.safetensors"


class AssemblySettings(NamedTuple):
    labels: list[str]  # of the sources, in the order of their edges
    node_types: Sequence[str] | None
    left_out: dict[str, str]  # the sources that the graph lacks, and why


def assemble_graph(settings: AssemblySettings, edges: Sequence[str | Path], synonyms: str) -> Path:
    """Join the folders of `read_edges` into the graph's Parquet files, summary.tsv and account.tsv."""

    def make(folder: Path) -> None:
        from priortab.priors.assembly import assemble, read_synonyms

        parts = dict(zip(settings.labels, map(EdgeTable.load, edges), strict=True))
        graph, account = assemble(parts, read_synonyms(synonyms), settings.node_types, settings.left_out)
        graph.save(folder)
        write_tsv(graph.summary(), folder / "summary.tsv")
        write_tsv(account.table(), folder / "account.tsv")

    return cached("graphs", [*edges, synonyms], [settings, code_digest(f"{__name__}:assemble_graph")], make)


def embed_graph(config: EmbeddingConfig, graph: Path, device: Callable[[], str]) -> Path:
    """Learn the EMBEDDING and its CHECKPOINT for the graph in that folder. `device` is asked only to train."""

    def make(folder: Path) -> None:
        if config.model:
            from priortab.priors.pykeen_models import embed
        else:
            from priortab.priors.complex import embed

        embedding, checkpoint = embed(Graph.load(graph), config, device())
        embedding.save(folder / EMBEDDING)
        save_arrays(folder / CHECKPOINT, checkpoint)

    files = [graph / "nodes.parquet", graph / "edges.parquet"]
    return cached("embeddings", files, [config.plain(), code_digest(f"{__name__}:embed_graph")], make)


def evaluate_embedding(graph: Path, checkpoint: Path) -> Path:
    """Write embedding_quality.tsv. It is a step of its own, so that a fault here loses no training."""

    def make(folder: Path) -> None:
        state = load_arrays(checkpoint)
        if "pykeen" in state:
            from priortab.priors.pykeen_models import quality
        else:
            from priortab.priors.complex import quality

        scores = quality(Graph.load(graph), state)
        write_tsv(pd.DataFrame([scores]), folder / "embedding_quality.tsv")

    code = code_digest(f"{__name__}:evaluate_embedding")
    return cached("embedding_quality", [graph / "edges.parquet", checkpoint], code, make)


def graph_table(folder: Path, name: str) -> pd.DataFrame:
    """Read one of the tables of a graph or of its embedding."""
    if name in ("nodes", "edges"):
        return pd.read_parquet(folder / f"{name}.parquet")
    return read_tsv(folder / f"{name}.tsv", TEXT_COLUMNS)
