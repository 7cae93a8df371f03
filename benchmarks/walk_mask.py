"""A walk mask for 20,000 features x 500 samples, beside the full cosine matrix and walks on networkx."""

import random

import networkx as nx
import numpy as np

from measuring import peak_mb, seconds
from priortab.config.masks import WalksMask
from priortab.priors.walks import feature_graph, walk_mask

FEATURES, SAMPLES, MODULE = 20_000, 500, 200
CONFIG = WalksMask(p=0.5, q=2.0)


def measure() -> dict:
    """Features come in co-expressed modules, with loadings that give each about 60 neighbours."""
    rng, samples = np.random.default_rng(0), np.arange(SAMPLES)
    shared = rng.standard_normal((SAMPLES, FEATURES // MODULE), np.float32).repeat(MODULE, axis=1)
    matrix = shared * rng.uniform(0.3, 1.5, FEATURES).astype(np.float32)
    matrix += rng.standard_normal(matrix.shape, np.float32)
    ours, peak = seconds(lambda: walk_mask(matrix, samples, CONFIG, rng), repeats=2), peak_mb()
    graph = nx.empty_graph(FEATURES)
    baseline = seconds(lambda: plain_walks(matrix, graph))
    # Single precision may decide a pair at the threshold the other way.
    differing = (nx.to_scipy_sparse_array(graph, dtype=bool) != feature_graph(matrix, samples, 0.5, rng)).nnz
    if differing > 1e-3 * graph.number_of_edges():
        raise RuntimeError(f"the two feature graphs differ in {differing} entries")
    return {"ours": ours, "baseline": baseline, "peak_mb": peak}


def plain_walks(matrix: np.ndarray, graph: nx.Graph) -> set[frozenset[int]]:
    pairs = np.nonzero(np.triu(np.abs(np.corrcoef(matrix.T)) > CONFIG.threshold, 1))
    graph.add_edges_from(zip(pairs[0].tolist(), pairs[1].tolist(), strict=True))
    draw, walks = random.Random(0), set()
    for start in list(graph) * CONFIG.walks:
        walk = [start]
        while len(walk) <= CONFIG.steps and (options := list(graph[walk[-1]])):
            weights = None
            if len(walk) > 1:
                back, near = walk[-2], graph[walk[-2]]
                weights = [
                    1 / CONFIG.p if each == back else 1 if each in near else 1 / CONFIG.q for each in options
                ]
            walk += draw.choices(options, weights)
        walks.add(frozenset(walk))
    return walks
