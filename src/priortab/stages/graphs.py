"""From sources to a graph. Each step gives a folder in the user's cache."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.export import TEXT_COLUMNS, read_tsv, write_tsv
from priortab.priors.edge_table import EdgeTable
from priortab.runtime.cache import cached
from priortab.runtime.code import code_digest
from priortab.stages.reading import cached_reading


def read_edges(settings: dict[str, Any], nomenclature: Sequence[str], files: Sequence[str]) -> Path:
    """One source's edges, with its genes as approved symbols."""
    return cached_reading("edges", settings, nomenclature, files, EdgeTable.save)


def assemble_graph(settings: dict[str, Any], edges: Sequence[str | Path], synonyms: str) -> Path:
    """The graph's Parquet files, summary.tsv and account.tsv, from the folders of `read_edges`."""

    def make(folder: Path) -> None:
        from priortab.priors.assembly import assemble, read_synonyms

        parts = dict(zip(settings["labels"], map(EdgeTable.load, edges), strict=True))
        graph, account = assemble(
            parts, read_synonyms(synonyms), settings["node_types"], settings["left_out"]
        )
        graph.save(folder)
        write_tsv(graph.summary(), folder / "summary.tsv")
        write_tsv(account.table(), folder / "account.tsv")

    return cached("graphs", [*edges, synonyms], [settings, code_digest(__name__)], make)


def graph_table(folder: Path, name: str) -> pd.DataFrame:
    """One of the tables of a graph or of its embedding."""
    if name in ("nodes", "edges"):
        return pd.read_parquet(folder / f"{name}.parquet")
    return read_tsv(folder / f"{name}.tsv", TEXT_COLUMNS)
