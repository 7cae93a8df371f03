"""Equation 3d on the CPU: the attention network and its softmax, fused, forward and backward.

The network is score(j, k) = sum_h v_h relu(a_h x_j + b_h x_k + c_h); `network` is (hidden, 4), for a, b, c and v.
Every array over features or edges has one sample in each lane, so one pass over the edges serves them all.
"""

import numpy as np

from priortab.models.networks.kernels import AHEAD, kernel
from priortab.models.networks.lanes import absolute, exp, get, if_positive, maximum, prefetch, put, zero

TILE = 256  # items that are transposed at a time, within the first-level cache


@kernel
def attend(
    indptr: np.ndarray, column: np.ndarray, x: np.ndarray, network: np.ndarray, out: np.ndarray
) -> None:
    """Compute every edge's attention.

    relu(z) is taken as (z + |z|) / 2, which is faster. Of z, only b x_k does not cancel in the softmax.
    """
    of_row, slope = np.empty(len(network), x.dtype), 0.0
    for h in range(len(network)):
        slope += network[h, 1] * network[h, 3]
    for row in range(len(x)):
        start, stop = np.int64(indptr[row]), np.int64(indptr[row + 1])
        if stop - start == 1:
            put(out, start, 1)
            continue
        for h in range(len(network)):
            put(of_row, h, network[h, 0] * get(x, row) + network[h, 2])
        largest = zero(x) - np.inf
        for first in range(start, stop, 2):  # two edges at a time, so that neither waits for its own sum
            second = first + 1 if first + 1 < stop else first
            prefetch(x, column[first + AHEAD - 1])
            prefetch(x, column[first + AHEAD])
            prefetch(out, first + AHEAD - 1)
            prefetch(out, first + AHEAD)
            one, two = get(x, column[first]), get(x, column[second])
            score_one, score_two = slope * one, slope * two
            for h in range(len(network)):
                score_one += network[h, 3] * absolute(get(of_row, h) + network[h, 1] * one)
                score_two += network[h, 3] * absolute(get(of_row, h) + network[h, 1] * two)
            put(out, first, score_one)
            put(out, second, score_two)
            largest = maximum(maximum(score_one, score_two), largest)
        summed = zero(x)
        for edge in range(start, stop):
            put(out, edge, exp(0.5 * (get(out, edge) - largest)))
            summed += get(out, edge)
        scale = 1 / summed
        for edge in range(start, stop):
            put(out, edge, scale * get(out, edge))


@kernel
def attend_backward(
    indptr: np.ndarray,
    column: np.ndarray,
    x: np.ndarray,
    network: np.ndarray,
    attention: np.ndarray,
    by_edge: np.ndarray,
    by_row: np.ndarray,
    by_column: np.ndarray,
    sums: np.ndarray,
    by_x: np.ndarray,
) -> None:
    """Backpropagate the gradient of A_jk: by_edge[edge] + sum_r by_row[r, j] by_column[r, k]. Either may be empty.

    `sums`, (hidden, 3), gains the scores' gradients times x_j, x_k and 1, over the edges where each unit is on.
    `by_x` gains the gradient of x, unless it is empty.
    """
    features = len(x)
    other, by_score = np.empty(features, x.dtype), np.empty(features, x.dtype)
    for row in range(features):
        start, count = np.int64(indptr[row]), np.int64(indptr[row + 1] - indptr[row])
        if count == 1:
            continue
        x_row, mean = get(x, row), zero(x)
        for i in range(count):
            source, later = column[start + i], column[start + i + AHEAD]
            prefetch(x, later)
            put(other, i, get(x, source))
            incoming = get(by_edge, start + i) if len(by_edge) else zero(x)
            for r in range(len(by_row)):
                prefetch(by_column, r * features + later)
                incoming += get(by_row, r * features + row) * get(by_column, r * features + source)
            put(by_score, i, incoming)
            mean += incoming * get(attention, start + i)
        for i in range(count):
            put(by_score, i, get(attention, start + i) * (get(by_score, i) - mean))
        for h in range(len(network)):
            a, b, v = network[h, 0], network[h, 1], network[h, 3]
            base, plain, by_other = a * x_row + network[h, 2], zero(x), zero(x)
            prefetch(attention, start + count + h)
            for i in range(count):
                passed = if_positive(base + b * get(other, i), get(by_score, i))
                plain += passed
                by_other += passed * get(other, i)
            put(sums, 3 * h, get(sums, 3 * h) + plain * x_row)
            put(sums, 3 * h + 1, get(sums, 3 * h + 1) + by_other)
            put(sums, 3 * h + 2, get(sums, 3 * h + 2) + plain)
            if len(by_x):
                put(by_x, row, get(by_x, row) + v * a * plain)
                for i in range(count):
                    passed = if_positive(base + b * get(other, i), get(by_score, i))
                    put(by_x, column[start + i], get(by_x, column[start + i]) + v * b * passed)


@kernel
def spread(
    indptr: np.ndarray, column: np.ndarray, attention: np.ndarray, x: np.ndarray, beta: float, out: np.ndarray
) -> None:
    """Compute out = S'x: each feature hands a share beta of its value to the neighbours that it attends to."""
    for row in range(len(x)):
        put(out, row, (1 - beta) * get(x, row))
    for row in range(len(x)):
        share = beta * get(x, row)
        for edge in range(indptr[row], indptr[row + 1]):
            put(out, column[edge], get(out, column[edge]) + get(attention, edge) * share)


@kernel
def gather(
    indptr: np.ndarray, column: np.ndarray, attention: np.ndarray, x: np.ndarray, beta: float, out: np.ndarray
) -> None:
    """Compute out = S x, which is `spread`'s backward pass."""
    for row in range(len(x)):
        found = zero(x)
        for edge in range(indptr[row], indptr[row + 1]):
            found += get(attention, edge) * get(x, column[edge])
        put(out, row, beta * found + (1 - beta) * get(x, row))


@kernel
def pack(values: np.ndarray, out: np.ndarray) -> None:
    """Transpose (samples, items) to (items, lanes), with 0 in the lanes left over."""
    for start in range(0, len(out), TILE):
        tile = out[start : start + TILE]
        tile[:] = 0
        for lane in range(len(values)):
            row = values[lane, start : start + TILE]
            for item in range(len(row)):
                tile[item, lane] = row[item]


@kernel
def unpack(packed: np.ndarray, out: np.ndarray) -> None:
    for start in range(0, len(packed), TILE):
        tile = packed[start : start + TILE]
        for lane in range(len(out)):
            row = out[lane, start : start + TILE]
            for item in range(len(row)):
                row[item] = tile[item, lane]
