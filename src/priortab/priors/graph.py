"""A typed knowledge graph, and its files."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.priors.drugs import drug_key


def _no_drugs() -> pd.DataFrame:
    return pd.DataFrame({"key": pd.Series(dtype=object), "node": pd.Series(dtype=np.int32)})


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes and the edges between them.

    nodes: `id` (the type, a colon and an identifier, as in "gene:TP53"), `type`, `name`.
    edges: `head` and `tail` (positions in `nodes`), `relation`, `source`, `directed`. An undirected pair
        appears once, with the lower position as its head.
    drug_names: `key` (the `drug_key` of a name, code or synonym) and `node` (a position in `nodes`).
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    drug_names: pd.DataFrame = field(default_factory=_no_drugs)

    @classmethod
    def load(cls, folder: str | Path) -> "Graph":
        return cls(*(pd.read_parquet(Path(folder, f"{name}.parquet")) for name in cls.__dataclass_fields__))

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name in self.__dataclass_fields__:
            getattr(self, name).to_parquet(Path(folder, f"{name}.parquet"), index=False)

    def find_genes(self, symbols: Iterable[str]) -> np.ndarray:
        """Find the position of each gene's node, or -1."""
        return pd.Index(self.nodes["id"]).get_indexer([f"gene:{symbol}" for symbol in symbols])

    def find_drugs(self, names: Iterable[str]) -> np.ndarray:
        """Find the position of each drug's node, or -1. Any known code, synonym, dose or salt finds it."""
        nodes = dict(zip(self.drug_names["key"], self.drug_names["node"], strict=True))
        return np.array([nodes.get(drug_key(name), -1) for name in names], dtype=np.intp)

    def summary(self) -> pd.DataFrame:
        """Count the edges of each kind from each source."""
        types = self.nodes["type"].to_numpy()
        kinds = self.edges.assign(head_type=types[self.edges["head"]], tail_type=types[self.edges["tail"]])
        return (
            kinds.groupby(["head_type", "relation", "tail_type", "source"]).size().reset_index(name="edges")
        )
