"""The graph around the top genes: the drugs that target them, and a subgraph for Cytoscape."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.analysis.importance import top_size
from priortab.data.cohort import Cohort
from priortab.data.features import shown_names
from priortab.priors.graph import Graph

TOP_GENES = 50  # of each list, but no more than a tenth of the features
SHARED_NEIGHBOURS, ATTENDED_NEIGHBOURS = 25, 3
# DrugBank's proteins that break a drug down or carry it are not its targets.
NOT_TARGETS = ("has_enzyme", "has_carrier", "has_transporter")
GENE_COLUMNS = ["listed_by", "rank", "direction", "effect", "fdr"]
DRUG_COLUMNS = ["gene", "drug", "relation", "source", "targets", "in_screen", *GENE_COLUMNS]


class Subgraph(NamedTuple):
    nodes: pd.DataFrame  # `id`, `name`, `type`, `role` and the GENE_COLUMNS
    edges: pd.DataFrame  # `head` and `tail` (IDs), `relation`, `source`, `directed`, and each end's attention

    def save(self, path: str | Path) -> None:
        """Write GraphML, which Cytoscape, Gephi and igraph open."""
        import networkx

        graph = networkx.MultiDiGraph()
        for node in _attributes(self.nodes):
            graph.add_node(node.pop("id"), **node)
        for number, edge in enumerate(_attributes(self.edges)):
            # Cytoscape takes an edge's type from `interaction`, and reserves `source` for its first node.
            edge["interaction"], edge["database"] = edge.pop("relation"), edge.pop("source")
            graph.add_edge(edge.pop("head"), edge.pop("tail"), key=f"e{number}", **edge)
        networkx.write_graphml(graph, path, named_key_ids=True)


def _attributes(table: pd.DataFrame) -> list[dict]:
    """Return the rows without their empty cells, and without the control characters that XML forbids."""
    rows = table.replace(r"[\x00-\x1f]", " ", regex=True).to_dict("records")
    return [{key: value for key, value in row.items() if pd.notna(value) and value != ""} for row in rows]


def top_genes(
    lists: Mapping[str, pd.Series], genes: pd.DataFrame, cohort: Cohort, graph: Graph
) -> pd.DataFrame:
    """Join the first features of each list. The index is the node; `name` and the GENE_COLUMNS describe it."""
    features = _features(cohort, graph).set_index("feature")
    count = min(TOP_GENES, top_size(len(features)))
    listed = pd.concat(features.loc[names.head(count)].assign(listed_by=by) for by, names in lists.items())
    listed = listed[listed["node"] >= 0].join(genes.set_index("feature")[GENE_COLUMNS[1:]])
    listed_by = listed.groupby("node")["listed_by"].agg(lambda names: ", ".join(dict.fromkeys(names)))
    best = listed.sort_values("rank", kind="stable").drop_duplicates("node").set_index("node")
    return best.assign(listed_by=listed_by, rank=best["rank"].astype("Int64"))[["name", *GENE_COLUMNS]]


def drug_targets(top: pd.DataFrame, cohort: Cohort, graph: Graph) -> pd.DataFrame:
    """List the drugs that target the `top` genes, the most selective first. `targets` counts all of a drug's."""
    edges = _drug_edges(graph)
    edges["targets"] = edges.groupby("drug_node")["node"].transform("nunique")
    table = edges.join(top, on="node", how="inner").rename(columns={"name": "gene"})
    table["drug"] = graph.nodes["name"].to_numpy()[table["drug_node"]]
    table["in_screen"] = table["drug_node"].isin(graph.find_drugs(cohort.drugs))
    return table.sort_values(["rank", "targets", "drug"], ignore_index=True)[DRUG_COLUMNS]


def subgraph(top: pd.DataFrame, cohort: Cohort, graph: Graph, attention: pd.DataFrame | None) -> Subgraph:
    """Select the `top` genes, their drugs, the nodes that join them and the neighbours that they attend to most."""
    genes, drugs, features = top.index.to_numpy(int), _drug_edges(graph), _features(cohort, graph)
    paid = _attention_by_node(attention, features)
    attended = paid[paid["head"].isin(genes)].groupby("head").head(ATTENDED_NEIGHBOURS)
    roles = {
        "top gene": genes,
        "drug": drugs.loc[drugs["node"].isin(genes), "drug_node"].to_numpy(int),
        "attended neighbour": attended["tail"].to_numpy(int),
        "shared neighbour": shared_neighbours(
            adjacency(graph.edges, len(graph.nodes)), genes, SHARED_NEIGHBOURS
        ),
    }
    role = pd.concat(pd.Series(name, nodes, object) for name, nodes in roles.items())
    role = role[~role.index.duplicated()]
    nodes = graph.nodes.iloc[role.index][["id", "name", "type"]].set_axis(role.index).assign(role=role)
    measured = features.drop_duplicates("node").set_index("node")["name"]
    nodes["name"] = measured.reindex(nodes.index).where(lambda names: names.notna(), nodes["name"])
    ends = graph.edges[["head", "tail"]]
    edges = graph.edges[ends.isin(role.index).all(axis=1) & ends.isin(genes).any(axis=1)]
    edges = edges[["head", "tail", "relation", "source", "directed"]]
    by_pair = paid.set_index(["head", "tail"])["attention"]
    edges = edges.join(by_pair.rename("head_attention"), on=["head", "tail"])
    edges = edges.join(by_pair.rename("tail_attention"), on=["tail", "head"])
    ids = graph.nodes["id"].to_numpy()
    edges = edges.assign(head=ids[edges["head"]], tail=ids[edges["tail"]])
    return Subgraph(nodes.join(top[GENE_COLUMNS]).reset_index(drop=True), edges.reset_index(drop=True))


def shared_neighbours(joined: sparse.csr_array, genes: np.ndarray, limit: int) -> np.ndarray:
    """Find the nodes that join two or more of the genes. Hubs such as "protein binding" come last."""
    count, degree = joined[genes].sum(axis=0), np.diff(joined.indptr)
    count[genes] = 0
    found = np.flatnonzero(count >= 2)
    specificity = (count[found] - 1) * np.log(len(degree) / degree[found] / len(genes))
    return found[np.argsort(-specificity, kind="stable")[:limit]]


def adjacency(edges: pd.DataFrame, nodes: int) -> sparse.csr_array:
    """Return (nodes, nodes), with 1 where an edge that is not negated joins two in either direction."""
    edges = _affirmed(edges)
    one_way = sparse.csr_array((np.ones(len(edges)), (edges["head"], edges["tail"])), (nodes, nodes))
    return sparse.csr_array(one_way + one_way.T != 0, dtype=np.int32)


def _affirmed(edges: pd.DataFrame) -> pd.DataFrame:
    negated = [name for name in edges["relation"].unique() if name.lower().startswith("not_")]
    return edges[~edges["relation"].isin(negated)]


def _features(cohort: Cohort, graph: Graph) -> pd.DataFrame:
    """Return each `feature` with its shown `name` and its `node`, or -1."""
    position, genes = cohort.genes
    return cohort.features[["feature"]].assign(
        name=shown_names(cohort.features), node=graph.find_genes(genes)[position]
    )


def _drug_edges(graph: Graph) -> pd.DataFrame:
    """Return each `drug_node` and the gene `node` that it acts on, whichever end a user's list has it at."""
    is_drug, is_gene = (graph.nodes["type"].eq(kind).to_numpy() for kind in ("drug", "gene"))
    edges = _affirmed(graph.edges[~graph.edges["relation"].isin(NOT_TARGETS)])
    ways = (
        edges[is_drug[edges[drug]] & is_gene[edges[gene]]].rename(columns={drug: "drug_node", gene: "node"})
        for drug, gene in (("head", "tail"), ("tail", "head"))
    )
    return pd.concat(ways, ignore_index=True)


def _attention_by_node(attention: pd.DataFrame | None, features: pd.DataFrame) -> pd.DataFrame:
    """Return the `attention` that the node `head` pays to `tail`, in the order of the table."""
    if attention is None:
        attention = pd.DataFrame(columns=["gene", "neighbour", "attention"])
    node = features.drop_duplicates("name").set_index("name")["node"]
    ends = {"head": attention["gene"].map(node), "tail": attention["neighbour"].map(node)}
    paid = pd.DataFrame(ends).astype(int).assign(attention=attention["attention"].astype(float))
    return paid.drop_duplicates(["head", "tail"])
