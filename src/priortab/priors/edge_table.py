"""What one source adds to a graph, before it is joined with the others."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from priortab.data.export import read_tsv, write_tsv
from priortab.io.account import ProcessingLog

# `same_as` gives the ID that replaces a node's own. The kinds after it tell which drugs are one drug.
Fact = Literal[
    "name", "same_as", "declared_synonym", "synonym", "drugbank", "inchikey", "pubchem", "pubchem_parent"
]


def _no_edges() -> pd.DataFrame:
    return pd.DataFrame(columns=["head", "relation", "tail", "directed"]).astype({"directed": bool})


@dataclass
class EdgeTable:
    """Edges between node IDs, and facts about those nodes.

    A node ID is a type, a colon and an identifier. A drug's identifier has meaning only within its source.
    Series are aligned by position, and a row with a missing end or value is skipped.
    """

    edges: pd.DataFrame = field(default_factory=_no_edges)
    facts: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["node", "kind", "value"]))
    account: ProcessingLog = field(default_factory=ProcessingLog)

    def link(
        self, heads: pd.Series, relation: str | pd.Series, tails: pd.Series, directed: bool | pd.Series = True
    ) -> None:
        self.edges = _extended(self.edges, head=heads, relation=relation, tail=tails, directed=directed)

    def describe(self, nodes: pd.Series, kind: Fact, values: pd.Series) -> None:
        self.facts = _extended(self.facts, node=nodes, kind=kind, value=values)

    def genes(self, written: pd.Series, symbols: pd.Series) -> pd.Series:
        """Return node IDs for `symbols`. Identifiers that gave no symbol are recorded as they were `written`."""
        unresolved = written[symbols.isna().to_numpy()].dropna()
        self.account.note("gene identifiers", "dropped", sorted(set(unresolved)), "no one approved gene fits")
        return "gene:" + symbols.astype(object)

    def keep(self, rows: pd.DataFrame, wanted: pd.Series, reason: str) -> pd.DataFrame:
        """Select the `wanted` rows, and count the others under `reason`."""
        self.account.note("rows", "dropped", int((~wanted).sum()), reason)
        return rows[wanted]

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.edges.to_parquet(Path(folder, "edges.parquet"), index=False)
        self.facts.to_parquet(Path(folder, "facts.parquet"), index=False)
        write_tsv(self.account.table(), Path(folder, "account.tsv"))

    @classmethod
    def load(cls, folder: str | Path) -> "EdgeTable":
        account = ProcessingLog.from_table(read_tsv(Path(folder, "account.tsv"), text=("reason", "names")))
        edges, facts = (pd.read_parquet(Path(folder, f"{name}.parquet")) for name in ("edges", "facts"))
        return cls(edges, facts, account)


def _extended(table: pd.DataFrame, **columns: str | bool | pd.Series) -> pd.DataFrame:
    plain = {name: one.to_numpy() if isinstance(one, pd.Series) else one for name, one in columns.items()}
    rows = pd.DataFrame(plain).dropna().drop_duplicates().astype(table.dtypes)
    return pd.concat([table, rows], ignore_index=True)
