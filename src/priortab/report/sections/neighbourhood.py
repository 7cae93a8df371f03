"""The top genes' edges to each other, and the neighbours that they share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priortab.analysis.importance import TOP
from priortab.analysis.insides.subgraph import adjacency, shared_neighbours
from priortab.report import drawing
from priortab.report.blocks import Block, Table, Text
from priortab.report.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, short
from priortab.report.gene_words import why_unconfirmed
from priortab.report.results import Experiment

GENES, NEIGHBOURS = 25, 12
KINDS = {"gene": (BLUE, "o"), "drug": (ORANGE, "D"), "disease": (PURPLE, "^"), "phenotype": (PURPLE, "v")}
TERM = (GREEN, "s")


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (graph := experiment.protocol["graph"]) or why_unconfirmed(experiment):
        return
    top = experiment.genes.head(TOP)
    top = top.assign(node="gene:" + top.get("human_gene", top["gene"])).drop_duplicates("node")
    nodes = experiment.graph_table(graph, "nodes")
    joined = adjacency(experiment.graph_table(graph, "edges"), len(nodes))
    genes = pd.Index(nodes["id"]).get_indexer(top["node"])
    nodes = nodes.assign(name=nodes["id"].map(top.set_index("node")["gene"]).fillna(nodes["name"]))
    genes = genes[genes >= 0][:GENES]
    shared, among = (
        shared_neighbours(joined, genes, NEIGHBOURS),
        np.argwhere(np.triu(joined[genes][:, genes].toarray(), 1)),
    )
    if not len(shared) and not len(among):
        yield Text(f"In graph {graph}, the top genes are not joined and share no neighbour.")
        return
    links = joined[shared][:, genes].toarray() > 0
    axes = drawing.new_axes(drawing.FULL, 0.4 + 0.19 * max(len(genes), len(shared), 6))
    _draw(axes, nodes.iloc[genes], nodes.iloc[shared], among, links)
    arcs = "an arc is an edge between two" if len(among) else "no edge joins two of them"
    note = (
        f"Left, the top {len(genes)} genes in order; in graph {graph}, {arcs}. Right, the nodes that join two or "
        "more of them most specifically. This is a map, not a test: any list of genes shares some neighbours."
    )
    yield drawing.finish(axes, "neighbourhood", "What joins the top genes", note)
    if len(shared):
        names = nodes["name"].to_numpy()
        frame = pd.DataFrame(
            {
                "Neighbour": names[shared],
                "Type": nodes["type"].iloc[shared].str.replace("_", " ").to_numpy(),
                "Its neighbours in all": np.diff(joined.indptr)[shared],
                "Top genes that it joins": [", ".join(names[genes[row]]) for row in links],
            }
        )
        yield Table("neighbours", "Shared neighbours", frame, folded=True)


def _draw(
    axes: Axes, genes: pd.DataFrame, shared: pd.DataFrame, among: np.ndarray, links: np.ndarray
) -> None:
    """Draw the genes in one column and their neighbours in another, so that no label covers another."""
    turn, last = np.linspace(0, np.pi, 24), max(len(genes) - 1, 1)
    for one, other in among:
        reach = 0.03 + 0.15 * (other - one) / last
        heights = (one + other) / 2 + (other - one) / 2 * np.cos(turn)
        axes.plot(-0.02 - reach * np.sin(turn), heights, color=BLUE, linewidth=1, alpha=0.7)
    for row, name in enumerate(genes["name"]):
        axes.text(0.05, row, short(name, 14), ha="center", va="center", fontweight="bold")
    order = np.argsort([np.flatnonzero(row).mean() for row in links])
    ease = (1 - np.cos(turn)) / 2
    for height, index in zip(np.linspace(0, last, len(order) + 2)[1:-1], order, strict=True):
        node = shared.iloc[index]
        colour, marker = KINDS.get(node["type"], TERM)
        for row in np.flatnonzero(links[index]).tolist():
            axes.plot(
                0.12 + 0.3 * turn / np.pi, row + (height - row) * ease, color=colour, linewidth=0.8, alpha=0.5
            )
        axes.plot(0.42, height, marker, color=colour, ms=7, mec="white")
        label = axes.text(0.44, height, short(node["name"], 56), va="center")
        kind = node["type"].replace("_", " ")
        axes.annotate(kind, (1, 0.5), (5, 0), label, "offset points", va="center", color=GREY, fontsize=7.5)
    axes.set(xlim=(-0.21, 1.12), ylim=(last + 0.7, -0.7))
    axes.set_axis_off()
