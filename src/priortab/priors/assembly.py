"""Joining the edge tables of several sources into one graph."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.priors.drug_identity import Drugs, identify
from priortab.priors.edge_table import EdgeTable
from priortab.priors.graph import Graph


def read_synonyms(path: str | Path) -> pd.DataFrame:
    """Read the table of drug synonyms, with a row for each `drug` and `synonym`."""
    table = pd.read_csv(path, sep="\t", comment="#", dtype=str, na_filter=False)
    if not {"drug", "synonyms"} <= set(table):
        raise InputError(f'{path} needs the tab-separated columns "drug" and "synonyms"; mend its header')
    table = table.assign(synonym=table["synonyms"].str.split("|")).explode("synonym")
    return table[table["synonym"] != ""]


def assemble(
    parts: dict[str, EdgeTable],
    synonyms: pd.DataFrame,
    node_types: Collection[str] | None = None,
    left_out: Mapping[str, str] | None = None,
) -> tuple[Graph, ProcessingLog]:
    """Join `parts`, by source, into one graph. An edge that several sources give is credited to the first.

    `left_out` says why each other source that was asked for is not among them.
    """
    account = ProcessingLog()
    account.note("sources", "read", list(parts))
    for source, reason in (left_out or {}).items():
        account.note("sources", "dropped", [source], reason)
    for source, part in parts.items():
        for what, action, count, reason, names in part.account.entries:
            account.entries.append((what, action, count, f"{source}: {reason}", names))
    facts = pd.concat([part.facts.assign(source=source) for source, part in parts.items()])
    written = {source: _ends(part.edges) for source, part in parts.items()}
    records = [(source, node) for source, ids in written.items() for node in ids if node.startswith("drug:")]
    drugs = identify(records, facts[facts["node"].str.startswith("drug:")], synonyms, account)

    same = _unambiguous(facts[facts["kind"] == "same_as"])
    renamed = {
        source: {node: drugs.node_of_record.get((source, node)) or same.get(node, node) for node in ids}
        for source, ids in written.items()
    }
    ids = pd.Index(sorted({node for nodes in renamed.values() for node in nodes.values()}), dtype=object)
    edges = pd.concat(
        [_numbered(part.edges, renamed[source], ids).assign(source=source) for source, part in parts.items()],
        ignore_index=True,
    )
    nodes = _nodes(ids, facts, same, drugs)
    if node_types is not None:
        wanted = nodes["type"].isin(node_types).to_numpy()
        inside = wanted[edges["head"]] & wanted[edges["tail"]]
        account.note("edges", "dropped", int((~inside).sum()), "an end is not among `node_types`")
        edges = edges[inside]
    edges = _distinct(edges, account)
    if edges.empty:
        raise InputError(f"no edge is left from {listing(parts)}; check the graph's files and `node_types`")
    graph = _without_lone_nodes(nodes, edges, drugs)
    _count(graph, account)
    return graph, account


def _ends(edges: pd.DataFrame) -> list[str]:
    return sorted({*edges["head"].unique(), *edges["tail"].unique()})


def _unambiguous(facts: pd.DataFrame) -> dict[str, str]:
    pairs = facts[["node", "value"]].drop_duplicates().drop_duplicates("node", keep=False)
    return dict(pairs.to_numpy())


def _numbered(edges: pd.DataFrame, renamed: dict[str, str], ids: pd.Index) -> pd.DataFrame:
    positions = dict(zip(renamed, ids.get_indexer(list(renamed.values())), strict=True))
    return edges.assign(**{end: edges[end].map(positions).astype(np.int32) for end in ("head", "tail")})


def _nodes(ids: pd.Index, facts: pd.DataFrame, same: dict[str, str], drugs: Drugs) -> pd.DataFrame:
    """Tabulate the nodes. Each takes its own name, or else that of a node merged into it, or else its identifier."""
    named = facts[(facts["kind"] == "name") & ~facts["node"].str.startswith("drug:")].drop_duplicates("node")
    stated = dict(named[["node", "value"]].to_numpy())
    names = {same[node]: name for node, name in stated.items() if node in same} | stated | drugs.names
    rows = [(node, kind, names.get(node, rest)) for node in ids for kind, rest in [node.split(":", 1)]]
    return pd.DataFrame(rows, columns=["id", "type", "name"])


def _distinct(edges: pd.DataFrame, account: ProcessingLog) -> pd.DataFrame:
    loops = edges["head"] == edges["tail"]
    account.note("edges", "dropped", int(loops.sum()), "they join a node to itself")
    edges = edges[~loops].sort_values("directed", ascending=False, kind="stable")
    low, high = np.minimum(edges["head"], edges["tail"]), np.maximum(edges["head"], edges["tail"])
    # Directed edges come first, so an undirected edge also yields to a directed one between the same nodes.
    pair_seen = pd.DataFrame({"low": low, "high": high, "relation": edges["relation"]}).duplicated()
    directed = edges["directed"]
    repeated = edges.duplicated(["head", "tail", "relation"]).where(directed, pair_seen)
    account.note("edges", "merged", int(repeated.sum()), "given both ways, or more than once")
    edges = edges.assign(head=edges["head"].where(directed, low), tail=edges["tail"].where(directed, high))
    return edges[~repeated]


def _without_lone_nodes(nodes: pd.DataFrame, edges: pd.DataFrame, drugs: Drugs) -> Graph:
    used = np.union1d(edges["head"], edges["tail"])
    nodes = nodes.iloc[used].reset_index(drop=True)
    edges = edges.assign(
        **{end: np.searchsorted(used, edges[end]).astype(np.int32) for end in ("head", "tail")}
    )
    edges = edges.sort_values(["relation", "head", "tail"], ignore_index=True)
    keys = pd.Series(drugs.node_of_key, dtype=object).sort_index()
    names = pd.DataFrame(
        {"key": keys.index, "node": pd.Index(nodes["id"]).get_indexer(keys).astype(np.int32)}
    )
    return Graph(
        nodes,
        edges[["head", "tail", "relation", "source", "directed"]],
        names[names["node"] >= 0].reset_index(drop=True),
    )


def _count(graph: Graph, account: ProcessingLog) -> None:
    types = graph.nodes["type"]
    account.note("nodes", "kept", len(types))
    account.note("edges", "kept", len(graph.edges))
    for kind, count in types.value_counts().sort_index().items():
        account.note(f"{kind} nodes", "kept", int(count))
    for source, edges in graph.edges.groupby("source"):
        touched = types.iloc[np.union1d(edges["head"], edges["tail"])]
        for kind, count in touched.value_counts().sort_index().items():
            account.note(f"{kind} nodes", "read", int(count), f"{source}: joined by its edges")
