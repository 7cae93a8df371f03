"""The part of a graph and its embedding that one experiment can use."""

import numpy as np
from scipy import sparse

from priortab.data.arrays import Matrix, indicator
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph


def align_graph(graph: Graph, embedding: Embedding, genes: list[str], drugs: list[str]) -> dict[str, Matrix]:
    """A Prior's `embedding`, `neighbours` and `drug_embedding`, for these genes and drugs in this order."""
    nodes, count = graph.find_genes(genes), len(graph.nodes)
    edges = graph.edges[graph.edges["head"] != graph.edges["tail"]]
    joined = sparse.csr_array(
        (np.ones(len(edges), np.float32), (edges["head"], edges["tail"])), (count, count)
    )
    measured = indicator(nodes, count)
    return {
        "embedding": embedding.standardised(nodes),
        "neighbours": sparse.csr_array(measured @ (joined + joined.T) @ measured.T != 0, dtype=np.uint8),
        "drug_embedding": embedding.standardised(graph.find_drugs(drugs)),
    }
