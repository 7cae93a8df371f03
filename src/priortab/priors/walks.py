"""Masks for features with no prior: node2vec walks on the graph of their correlations."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from priortab.config.masks import WalksMask
from priortab.data.arrays import FloatMatrix
from priortab.data.profiles import Profiles, blocks, moments

BLOCK = 512
MAX_VALUES = 2**27
# All pairs of up to 32,768 features are compared. More are cut into groups that have as many pairs in all.
MAX_PAIRS, MIN_GROUP = 2**30, 2048


def walk_mask(
    matrix: FloatMatrix, samples: np.ndarray, config: WalksMask, rng: np.random.Generator
) -> sparse.csr_array:
    """Build the (features, distinct walks) membership from the training `samples` alone."""
    parts = [
        group[walk(graph, np.arange(len(group)).repeat(config.walks), config, rng)]
        for group, graph in _group_graphs(matrix, samples, config.threshold, rng)
    ]
    walks = np.sort(np.vstack(parts), axis=1)
    # Blank out revisits, so that walks over the same features become one unit.
    walks[:, 1:][walks[:, 1:] == walks[:, :-1]] = -1
    walks = _distinct_rows(np.sort(walks, axis=1))
    features, starts = walks[walks >= 0], np.r_[0, np.cumsum((walks >= 0).sum(axis=1))].astype(np.int32)
    entries = np.ones(len(features), np.uint8), features, starts
    return sparse.csc_array(entries, (matrix.shape[1], len(walks))).tocsr()


def _distinct_rows(rows: np.ndarray) -> np.ndarray:
    """Return what `np.unique` does along axis 0, which compares rows far more slowly."""
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]]


def feature_graph(
    matrix: FloatMatrix, samples: np.ndarray, threshold: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Join features whose standardised values have |cosine| > threshold; among very many, only within groups."""
    groups, graphs = zip(*_group_graphs(matrix, samples, threshold, rng), strict=True)
    places = np.argsort(np.concatenate(groups))
    return sparse.csr_array(sparse.block_diag(graphs, format="csr"))[places][:, places]


def _group_graphs(
    matrix: FloatMatrix, samples: np.ndarray, threshold: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, sparse.csr_array]]:
    """Yield each group of features with its graph, one at a time, as the edges of all may not fit in memory."""
    count = matrix.shape[1]
    if len(samples) * count > MAX_VALUES:
        samples = np.sort(rng.choice(samples, MAX_VALUES // count, replace=False))
    values = np.ascontiguousarray(Profiles(matrix, np.arange(count), *moments(matrix, samples))[samples].T)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
    for group in _similar_groups(values, rng):
        yield group, _join(values[group], threshold)


def _similar_groups(values: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Cut the rows into equal groups, in the order of the random row that each is most correlated with."""
    count = -(-len(values) // max(MAX_PAIRS // len(values), MIN_GROUP))
    if count == 1:
        return [np.arange(len(values), dtype=np.int32)]
    pivots = values[rng.choice(len(values), count, replace=False)]
    nearest = [np.abs(values[block] @ pivots.T).argmax(axis=1) for block in blocks(len(values), count)]
    return np.array_split(np.argsort(np.concatenate(nearest), kind="stable").astype(np.int32), count)


def _join(values: np.ndarray, threshold: float) -> sparse.csr_array:
    """Join the rows whose |product| > threshold. Half the pairs are computed, in blocks."""
    count, rows, columns = len(values), [], []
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
