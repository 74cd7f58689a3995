"""The co-expression network: genes that are each among the other's k highest correlations."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from netassets.core.compiling import inner, kernel

_BLOCK = 1024  # genes on a side of one piece of the correlation matrix
_STRIP = 64  # genes standardised at a time
_NOBODY = np.iinfo(np.int64).min
_LAST = 0xFFFFFFFF


def coexpression_edges(X: Any, k: int = 84) -> np.ndarray:
    """Join two genes when each is among the other's `k` highest Pearson correlations (signed).

    The genes x genes matrix is never held. A constant gene has no edge. Of genes with equal
    correlations the first wins: by name in a DataFrame, otherwise by position.

    Parameters
    ----------
    X : array or DataFrame of shape (n_samples, n_genes), with nothing missing
    k : int, default=84, the value of Adnan 2020 for 12,750 genes

    Returns
    -------
    edges : sorted array of shape (n_edges, 2): column numbers, or gene names if `X` has them
    """
    if not isinstance(k, Integral) or k < 1:
        raise ValueError(f"k must be a whole number of at least 1, not {k!r}.")
    if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
        X = X.sort_index(axis=1)
        return X.columns.to_numpy(dtype=object)[coexpression_edges(X.to_numpy(), k)]
    return _mutual(_unit_rows(X), int(k))[0]


def choose_k(x: np.ndarray, target_edges: int | None) -> tuple[int, np.ndarray]:
    """The k whose network is nearest in size to `target_edges`, and that network.

    With no target, k is the share of the genes that Adnan 2020 used (84 of 12,750), and at least 10.
    """
    n_genes = x.shape[1]
    most = max(1, n_genes - 1)
    if target_edges is None:
        k = min(most, max(10, round(84 * n_genes / 12_750)))
        return k, coexpression_edges(x, k)
    rows = _unit_rows(x)
    # One pass answers for every k up to its limit. On tumours, k is about 7 times the edges per gene.
    limit = min(most, 16 + 12 * target_edges // n_genes)
    edges, joins_at = _mutual(rows, limit)
    while len(edges) < target_edges and limit < most:
        limit = min(most, 3 * limit)
        edges, joins_at = _mutual(rows, limit)
    sizes = np.cumsum(np.bincount(joins_at, minlength=limit + 1))[1:]
    k = int(np.argmin(np.abs(sizes - target_edges))) + 1
    return k, edges[joins_at <= k]


def _unit_rows(X: Any) -> np.ndarray:
    """Genes x samples, centred and of unit length, so that a dot product is Pearson's r. NaN if constant."""
    x = np.asarray(X)
    if x.ndim != 2 or len(x) < 2 or x.shape[1] < 1:
        raise ValueError(f"X must be samples x genes with at least 2 samples, not of shape {x.shape}.")
    rows = np.empty(x.shape[::-1], dtype=np.float32)
    for start in range(0, len(rows), _STRIP):
        block = np.array(x[:, start : start + _STRIP].T, dtype=np.float64, order="C")
        if not np.isfinite(block).all():
            raise ValueError("X holds missing or infinite values. Fill them first.")
        constant = np.ptp(block, axis=1) == 0
        block -= block.mean(axis=1, keepdims=True)
        length = np.where(constant, np.nan, np.linalg.norm(block, axis=1))
        rows[start : start + _STRIP] = block / length[:, None]
    return rows


def _mutual(rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges at this k, and for each the smallest k at which it is an edge."""
    k = max(1, min(k, len(rows) - 1))
    entries = _nearest(rows, k)
    # In place, each entry becomes its pair's number and then its rank. A mutual pair sorts side by side.
    for gene, row in enumerate(entries):
        row[:] = np.sort(row)[::-1]
        other = _LAST - (row & _LAST)
        pair = np.minimum(gene, other) * len(rows) + np.maximum(gene, other)
        row[:] = np.where(row == _NOBODY, -1, pair * k + np.arange(k))
    entries = entries.ravel()
    entries.sort()
    entries = entries[np.searchsorted(entries, 0) :]
    pairs = entries // k
    pair, rank = np.divmod(entries[1:][pairs[1:] == pairs[:-1]], k)
    return np.column_stack(np.divmod(pair, len(rows))).astype(np.int32), rank + 1


def _nearest(rows: np.ndarray, k: int) -> np.ndarray:
    """Each gene's k best entries. An entry packs a correlation above a reversed gene number."""
    heaps = np.full((len(rows), k), _NOBODY, dtype=np.int64)
    floors = np.full(len(rows), -np.inf, dtype=np.float32)
    # The matrix is symmetric: each piece on or above the diagonal serves its rows and its columns.
    for top in range(0, len(rows), _BLOCK):
        for left in range(top, len(rows), _BLOCK):
            _offer(rows[top : top + _BLOCK] @ rows[left : left + _BLOCK].T, top, left, heaps, floors)
    return heaps


@kernel
def _offer(piece: np.ndarray, top: int, left: int, heaps: np.ndarray, floors: np.ndarray) -> None:
    # floors[g] is just under the worst correlation in g's heap: one comparison turns most pairs away,
    # and every NaN.
    for row in range(piece.shape[0]):
        a = top + row
        for column in range(row + 1 if top == left else 0, piece.shape[1]):
            r, b = piece[row, column], left + column
            if r >= floors[a]:
                floors[a] = _push(heaps, a, b, r)
            if r >= floors[b]:
                floors[b] = _push(heaps, b, a, r)


@inner
def _push(heaps: np.ndarray, gene: int, neighbour: int, r: float) -> float:
    """Put a neighbour in place of the gene's worst, if it is better. Returns the gene's new floor."""
    entry = np.int64(r * 2.0**30) << 32 | (_LAST - neighbour)
    size, place = heaps.shape[1], 0
    if entry > heaps[gene, 0]:
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and heaps[gene, child + 1] < heaps[gene, child]:
                child += 1
            if heaps[gene, child] >= entry:
                break
            heaps[gene, place] = heaps[gene, child]
            place = child
        heaps[gene, place] = entry
    return ((heaps[gene, 0] >> 32) - 1) / 2.0**30
