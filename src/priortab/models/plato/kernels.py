"""Equation 3d on the CPU: the attention network and its softmax, fused, forward and backward.

The network is score(j, k) = sum_h v_h relu(a_h x_j + b_h x_k + c_h); `network` stacks a, b, c and v as (4, hidden).
Edges are taken a chunk at a time, so that they fill the vector lanes and stay in the first-level cache.
"""

import numpy as np

from priortab.models.networks.kernels import kernel

CHUNK = 1024


@kernel
def score_edges(
    row: np.ndarray, column: np.ndarray, x: np.ndarray, network: np.ndarray, out: np.ndarray
) -> None:
    zero = x.dtype.type(0)
    own, other, total = np.empty(CHUNK, x.dtype), np.empty(CHUNK, x.dtype), np.empty(CHUNK, x.dtype)
    for start in range(0, len(row), CHUNK):
        size = min(CHUNK, len(row) - start)
        for i in range(size):
            own[i], other[i], total[i] = x[row[start + i]], x[column[start + i]], zero
        for h in range(network.shape[1]):
            a, b, c, v = network[0, h], network[1, h], network[2, h], network[3, h]
            for i in range(size):
                z = a * own[i] + b * other[i] + c
                total[i] += v * (z if z > zero else zero)
        for i in range(size):
            out[start + i] = total[i]


@kernel
def subtract_row_maximum(indptr: np.ndarray, scores: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        largest = scores[indptr[row]]
        for edge in range(indptr[row], indptr[row + 1]):
            largest = max(largest, scores[edge])
        for edge in range(indptr[row], indptr[row + 1]):
            scores[edge] -= largest


@kernel
def normalise_rows(indptr: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        total = weights.dtype.type(0)
        for edge in range(indptr[row], indptr[row + 1]):
            total += weights[edge]
        for edge in range(indptr[row], indptr[row + 1]):
            weights[edge] /= total


@kernel
def softmax_backward(
    indptr: np.ndarray, attention: np.ndarray, gradient: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(indptr) - 1):
        mean = attention.dtype.type(0)
        for edge in range(indptr[row], indptr[row + 1]):
            mean += attention[edge] * gradient[edge]
        for edge in range(indptr[row], indptr[row + 1]):
            out[edge] = attention[edge] * (gradient[edge] - mean)


@kernel
def score_edges_backward(
    row: np.ndarray,
    column: np.ndarray,
    x: np.ndarray,
    network: np.ndarray,
    gradient: np.ndarray,
    network_gradient: np.ndarray,
    x_gradient: np.ndarray,
) -> None:
    """Adds to both gradients, recomputing the hidden layer. An empty `x_gradient` is not wanted."""
    zero = x.dtype.type(0)
    own, other, incoming = np.empty(CHUNK, x.dtype), np.empty(CHUNK, x.dtype), np.empty(CHUNK, x.dtype)
    for start in range(0, len(row), CHUNK):
        size = min(CHUNK, len(row) - start)
        for i in range(size):
            own[i], other[i], incoming[i] = x[row[start + i]], x[column[start + i]], gradient[start + i]
        for h in range(network.shape[1]):
            a, b, c, v = network[0, h], network[1, h], network[2, h], network[3, h]
            by_own, by_other, plain = zero, zero, zero
            for i in range(size):
                passed = incoming[i] if a * own[i] + b * other[i] + c > zero else zero
                by_own += passed * own[i]
                by_other += passed * other[i]
                plain += passed
            network_gradient[0, h] += v * by_own
            network_gradient[1, h] += v * by_other
            network_gradient[2, h] += v * plain
            network_gradient[3, h] += a * by_own + b * by_other + c * plain
            if len(x_gradient):
                for i in range(size):
                    if a * own[i] + b * other[i] + c > zero:
                        x_gradient[row[start + i]] += incoming[i] * v * a
                        x_gradient[column[start + i]] += incoming[i] * v * b


@kernel
def spread(
    indptr: np.ndarray, column: np.ndarray, attention: np.ndarray, x: np.ndarray, out: np.ndarray
) -> None:
    """Adds A'x: each feature hands its value to the neighbours that it attends to."""
    for row in range(len(x)):
        value = x[row]
        for edge in range(indptr[row], indptr[row + 1]):
            out[column[edge]] += attention[edge] * value


@kernel
def spread_backward(
    indptr: np.ndarray,
    column: np.ndarray,
    attention: np.ndarray,
    x: np.ndarray,
    gradient: np.ndarray,
    attention_gradient: np.ndarray,
    x_gradient: np.ndarray,
) -> None:
    for row in range(len(x)):
        value, total = x[row], x.dtype.type(0)
        for edge in range(indptr[row], indptr[row + 1]):
            incoming = gradient[column[edge]]
            attention_gradient[edge] = incoming * value
            total += incoming * attention[edge]
        x_gradient[row] = total
