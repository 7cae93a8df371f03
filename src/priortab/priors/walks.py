"""Masks for features with no prior: node2vec walks on the graph of their correlations."""

import numpy as np
from scipy import sparse

from priortab.config.masks import WalksMask
from priortab.data.arrays import FloatMatrix
from priortab.data.profiles import Profiles, moments

BLOCK = 1024
MAX_VALUES = 2**27


def walk_mask(
    matrix: FloatMatrix, samples: np.ndarray, config: WalksMask, rng: np.random.Generator
) -> sparse.csr_array:
    """Build the (features, distinct walks) membership from the training `samples` alone."""
    graph = feature_graph(matrix, samples, config.threshold, rng)
    walks = np.sort(walk(graph, np.arange(graph.shape[0]).repeat(config.walks), config, rng), axis=1)
    # Blank out revisits, so that walks over the same features become one unit.
    walks[:, 1:][walks[:, 1:] == walks[:, :-1]] = -1
    walks = _distinct_rows(np.sort(walks, axis=1))
    unit, place = np.nonzero(walks >= 0)
    return sparse.csr_array(
        (np.ones(len(unit), np.uint8), (walks[unit, place], unit)), (graph.shape[0], len(walks))
    )


def _distinct_rows(rows: np.ndarray) -> np.ndarray:
    """Return what `np.unique` does along axis 0, which compares rows far more slowly."""
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]]


def feature_graph(
    matrix: FloatMatrix, samples: np.ndarray, threshold: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Join features whose standardised values have |cosine| > threshold. Half the pairs are computed, in blocks."""
    count = matrix.shape[1]
    if len(samples) * count > MAX_VALUES:
        samples = np.sort(rng.choice(samples, MAX_VALUES // count, replace=False))
    values = np.ascontiguousarray(Profiles(matrix, np.arange(count), *moments(matrix, samples))[samples].T)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
    rows, columns = [], []
    for start in range(0, count, BLOCK):
        for other in range(start, count, BLOCK):
            cosine = values[start : start + BLOCK] @ values[other : other + BLOCK].T
            row, column = np.divmod(np.flatnonzero(np.abs(cosine, out=cosine) > threshold), cosine.shape[1])
            above = row + start < column + other
            rows.append((row[above] + start).astype(np.int32))
            columns.append((column[above] + other).astype(np.int32))
    pairs = np.concatenate(rows), np.concatenate(columns)
    upper = sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), (count, count))
    return sparse.csr_array(upper + upper.T)


def walk(
    graph: sparse.csr_array, starts: np.ndarray, config: WalksMask, rng: np.random.Generator
) -> np.ndarray:
    """Draw (starts, steps + 1) second-order walks by rejection. One from an isolated node stays there."""
    degree = np.diff(graph.indptr)
    walks = starts[:, None].repeat(config.steps + 1, axis=1)
    largest = max(1 / config.p, 1, 1 / config.q)
    for step in range(1, config.steps + 1):
        waiting = np.flatnonzero(degree[starts] > 0)
        while len(waiting):
            here = walks[waiting, step - 1]
            walks[waiting, step] = proposed = graph.indices[graph.indptr[here] + rng.integers(degree[here])]
            if step == 1 or config.p == config.q == 1:
                break
            before = walks[waiting, step - 2]
            weight = np.where(
                proposed == before, 1 / config.p, np.where(graph[before, proposed], 1, 1 / config.q)
            )
            waiting = waiting[rng.random(len(waiting)) * largest >= weight]
    return walks
