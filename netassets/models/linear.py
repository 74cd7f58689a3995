"""Linear algebra on edge features without their table, and the fitted linear model.

With B the genes x edges incidence matrix, the edge table is x B. `edges` is None where the
features are the columns of x themselves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from netassets.core.blocks import blocks
from netassets.core.dataset import Memo
from netassets.core.storable import stored_as

PANEL = 256  # samples held in float64 at once
SAMPLE_BLOCK = 128
EDGE_BLOCK = 256  # the gathered rows stay in cache
# An edge whose genes cancel to this share of their own variance holds only rounding error.
CANCELLED = 1e-10


@stored_as("linear")
@dataclass(frozen=True, eq=False)
class LinearModel:
    """A weighted sum of genes. A model on edges takes this form too: an edge's weight goes to both ends."""

    genes: np.ndarray
    weights: np.ndarray
    intercept: float

    @classmethod
    def of(cls, coefficients: np.ndarray, intercept: float, edges: np.ndarray | None) -> "LinearModel":
        """The model with one coefficient a feature."""
        weights = coefficients if edges is None else np.bincount(edges.ravel(), np.repeat(coefficients, 2))
        genes = np.flatnonzero(weights)
        return cls(genes.astype(np.int32), weights[genes], float(intercept))

    def decision(self, x: np.ndarray) -> np.ndarray:
        return np.einsum("ij,j->i", x.take(self.genes, axis=1), self.weights) + self.intercept

    def genes_read(self) -> np.ndarray:
        return self.genes


def per_feature(per_gene: np.ndarray, edges: np.ndarray | None) -> np.ndarray:
    """A linear statistic of each feature, such as a mean, from that of each gene (the first axis)."""
    if edges is None:
        return per_gene
    return per_gene.take(edges[:, 0], axis=0) + per_gene.take(edges[:, 1], axis=0)


def by_gene_of(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows as genes x samples, in one copy."""
    by_gene = np.empty((x.shape[1], len(rows)), x.dtype)
    for block in blocks(len(rows), SAMPLE_BLOCK):
        by_gene.T[block] = x[rows[block]]
    return by_gene


def centre(values: np.ndarray) -> np.ndarray:
    """Subtract each column's mean in place, and return the means. A constant column becomes exactly 0."""
    first = values[0].copy()
    values -= first
    rest = values.mean(axis=0)
    values -= rest
    return first + rest


def sums_of_squares(centred: np.ndarray, edges: np.ndarray | None) -> np.ndarray:
    """Each feature's sum of squares over the rows of a samples x genes matrix; 0 for a constant one."""
    of_genes = np.einsum("ij,ij->j", centred, centred)
    if edges is None:
        return of_genes
    of_edges = np.zeros(len(edges))
    for rows in blocks(len(centred), 2 * SAMPLE_BLOCK):
        by_gene = np.ascontiguousarray(centred[rows].T)
        for block in blocks(len(edges), EDGE_BLOCK):
            values = per_feature(by_gene, edges[block])
            of_edges[block] += np.vecdot(values, values)
    return np.where(of_edges > CANCELLED * per_feature(of_genes, edges), of_edges, 0.0)


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 for 0: a constant feature is given no weight."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


class InnerProduct:
    """The inner product of two samples' features, u B diag(weights) Bᵀ v, from their genes u and v."""

    def __init__(self, edges: np.ndarray | None, weights: np.ndarray, n_genes: int) -> None:
        self._weights = weights
        self._matrix = None
        if edges is not None:
            starts = np.arange(0, edges.size + 1, 2)
            ends = sparse.csr_array((np.ones(edges.size), edges.ravel(), starts), (len(edges), n_genes))
            self._matrix = (ends.T @ ends.multiply(weights[:, None])).tocsr()

    def weigh(self, samples: np.ndarray) -> np.ndarray:
        """Genes x samples, such that `others @ weigh(samples)` holds the inner products."""
        return (samples * self._weights).T if self._matrix is None else self._matrix @ samples.T

    def gram(self, samples: np.ndarray) -> np.ndarray:
        """All pairs of samples' inner products, in float64. One triangle is computed, block by block."""
        gram, panels = np.empty((len(samples), len(samples))), blocks(len(samples), PANEL)
        for last, columns in enumerate(panels, 1):
            weighed = self.weigh(samples[columns].astype(np.float64, copy=False))
            for rows in panels[:last]:
                products = samples[rows].astype(np.float64, copy=False) @ weighed
                gram[rows, columns], gram[columns, rows] = products, products.T
        return gram


def shared_gram(x: np.ndarray, edges: np.ndarray | None, memo: Memo) -> np.ndarray:
    """The Gram matrix of the features of all of x. `memo` belongs to this x and these edges, and keeps it.

    An entry depends on its two samples alone, so the part that a fold reads owes nothing to the test samples.
    """

    def from_scratch() -> np.ndarray:
        return InnerProduct(edges, np.ones(x.shape[1] if edges is None else len(edges)), x.shape[1]).gram(x)

    recipe = memo(("gram recipe", edges is None), lambda: from_scratch)
    return memo(("gram", edges is None), recipe)


def derive_gram(memo: Memo, edges: np.ndarray | None, recipe: Callable[[], np.ndarray]) -> None:
    """Give `shared_gram` a shorter way to its matrix, should it be asked for it with this memo."""
    memo(("gram recipe", edges is None), lambda: recipe)


def z_scores(x: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Genes x rows in float32, each gene's mean, and its 1 / standard deviation (0 if it is constant)."""
    by_gene = np.empty((x.shape[1], len(rows)), dtype=np.float32)
    means, scales = np.empty((2, x.shape[1]))
    for block in blocks(x.shape[1], SAMPLE_BLOCK):
        centred = x[rows, block].astype(np.float64, copy=False)
        means[block] = centre(centred)
        scales[block] = reciprocal(np.sqrt(sums_of_squares(centred, None) / len(rows)))
        by_gene[block] = (centred * scales[block]).T
    return by_gene, means, scales
