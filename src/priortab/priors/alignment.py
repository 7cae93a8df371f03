"""The part of a graph and its embedding that one experiment can use."""

import zlib

import numpy as np
from scipy import sparse

from priortab.data.arrays import FloatMatrix, indicator
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph


def align_graph(
    graph: Graph, embedding: Embedding, genes: list[str], drugs: list[str]
) -> dict[str, FloatMatrix]:
    """Return a Prior's `embedding`, `neighbours` and `drug_embedding`, for these genes and drugs in this order."""
    return {
        "embedding": gene_vectors(graph, embedding, genes),
        "neighbours": neighbours(graph, genes),
        "drug_embedding": embedding.standardised(graph.find_drugs(drugs)),
    }


def gene_vectors(graph: Graph, embedding: Embedding, genes: list[str]) -> np.ndarray:
    """Return a whitened vector for each gene. One with no node gets a random vector, drawn from its name.

    PLATO predicts a gene's weights from its vector, so genes that shared a vector of zeros would share their
    weights. A random one resembles no other gene's.
    """
    nodes = graph.find_genes(genes)
    vectors = embedding.standardised(nodes)
    if (has_node := nodes >= 0).any():
        vectors[has_node] = whitened(vectors[has_node])
    for position in np.flatnonzero(~has_node):
        rng = np.random.default_rng(zlib.crc32(genes[position].encode()))
        vectors[position] = rng.standard_normal(vectors.shape[1])
    return vectors


def neighbours(graph: Graph, genes: list[str]) -> sparse.csr_array:
    """Return the (genes, genes) adjacency matrix: 1 where an edge joins two of them, in either direction."""
    count = len(graph.nodes)
    edges = graph.edges[graph.edges["head"] != graph.edges["tail"]]
    joined = sparse.csr_array(
        (np.ones(len(edges), np.float32), (edges["head"], edges["tail"])), (count, count)
    )
    measured = indicator(graph.find_genes(genes), count)
    return sparse.csr_array(measured @ (joined + joined.T) @ measured.T != 0, dtype=np.uint8)


def whitened(vectors: np.ndarray) -> np.ndarray:
    """Give every direction about the same variance; otherwise a few would carry all of PLATO's first layer.

    The fewer the genes, the less is done, since whitening as few genes as dimensions would erase their likeness.
    """
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64) / len(vectors))
    variances += variances.mean() * len(axes) / len(vectors) + 1e-12
    vectors = vectors @ (axes / np.sqrt(variances) @ axes.T).astype(np.float32)
    return vectors / (np.sqrt(np.mean(vectors**2)) or 1.0)
