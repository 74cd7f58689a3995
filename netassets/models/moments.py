"""Sums over the training rows of a matrix, made without copying those rows."""

from typing import NamedTuple

import numpy as np

from netassets.core.compiling import kernel
from netassets.models.linear import reciprocal

BLOCK = 32  # samples at a time: two or four vector registers a gene, and every gene fits in the cache
TILE = 208  # genes turned at a time; not a power of two, whose strides would collide in the cache


class RegressionSums(NamedTuple):
    mean: np.ndarray
    squares: np.ndarray  # of each column about its mean, summed
    products: np.ndarray  # of each column with the centred target, summed


def moments(x: np.ndarray, rows: np.ndarray, target: np.ndarray) -> RegressionSums:
    """All that a regression of each column on `target`, one number a row, needs."""
    origin = x[rows[0]].astype(np.float64)
    total, squares, products = _sums(x, rows.astype(np.intp), target - target.mean(dtype=np.float64), origin)
    return RegressionSums(origin + total / len(rows), np.maximum(squares - total**2 / len(rows), 0), products)


def edge_correlations(x: np.ndarray, rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Pearson's r between the ends of each edge over these rows; 0 where an end is constant."""
    mean, squares, _ = moments(x, rows, np.zeros(len(rows)))
    return _edge_products(x, rows.astype(np.intp), mean, reciprocal(np.sqrt(squares)), edges, BLOCK)


@kernel
def _sums(x: np.ndarray, rows: np.ndarray, target: np.ndarray, origin: np.ndarray) -> np.ndarray:
    # Measuring from one sample's own values keeps the precision of a single pass, and makes the sums
    # of a constant column exactly zero.
    sums = np.zeros((3, x.shape[1]))
    total, squares, products = sums[0], sums[1], sums[2]
    # Four rows a pass, so that the sums are read and written a quarter as often.
    whole = len(rows) - len(rows) % 4
    for i in range(0, whole, 4):
        first, second, third, fourth = x[rows[i]], x[rows[i + 1]], x[rows[i + 2]], x[rows[i + 3]]
        wa, wb, wc, wd = target[i], target[i + 1], target[i + 2], target[i + 3]
        for column in range(len(first)):
            start = origin[column]
            a, b = first[column] - start, second[column] - start
            c, d = third[column] - start, fourth[column] - start
            total[column] = total[column] + a + b + c + d
            squares[column] = squares[column] + a * a + b * b + c * c + d * d
            products[column] = products[column] + a * wa + b * wb + c * wc + d * wd
    for i in range(whole, len(rows)):
        sample, weight = x[rows[i]], target[i]
        for column in range(len(sample)):
            value = sample[column] - origin[column]
            total[column] += value
            squares[column] += value * value
            products[column] += value * weight
    return sums


@kernel(fastmath={"reassoc", "contract"})
def _edge_products(
    x: np.ndarray, rows: np.ndarray, mean: np.ndarray, scale: np.ndarray, edges: np.ndarray, lanes: int
) -> np.ndarray:
    # A block of samples is standardised and turned gene-major, so that an edge reads two short runs
    # from the cache. A whole transposed copy would be read from memory once for every edge.
    # `lanes` is BLOCK. Given the constant, the compiler unrolls the sum and does not vectorise it.
    products = np.zeros(len(edges))
    block = np.zeros((x.shape[1], BLOCK), dtype=np.float32)
    tile = np.zeros((BLOCK, TILE), dtype=np.float32)
    for start in range(0, len(rows), BLOCK):
        filled = min(BLOCK, len(rows) - start)
        for low in range(0, x.shape[1], TILE):
            high = min(low + TILE, x.shape[1])
            means, scales = mean[low:high], scale[low:high]
            for lane in range(filled):
                sample = x[rows[start + lane], low:high]
                for gene in range(len(sample)):
                    tile[lane, gene] = (sample[gene] - means[gene]) * scales[gene]
            tile[filled:] = 0
            part = block[low:high]
            for gene in range(len(part)):
                for lane in range(BLOCK):
                    part[gene, lane] = tile[lane, gene]
        for edge in range(len(edges)):
            first, second = np.uintp(edges[edge, 0]), np.uintp(edges[edge, 1])
            total = np.float32(0)
            for lane in range(lanes):
                total += block[first, lane] * block[second, lane]
            products[edge] += total
    return products
